#!/usr/bin/env node
import { join } from 'node:path';
import { loadCompiled } from './compiled.ts';

/** A hook runs before every tool call of an agent. It is answered from one bundled file, and loads nothing else. */
function startHook(name: string | undefined, args: string[]): boolean {
  const { exports: bundle, keep } = loadCompiled<typeof import('./hook-bundle.ts')>(join(__dirname, 'hook.cjs'));
  const agent = bundle.AGENTS.find((known) => known.name === name);
  if (!agent || args.includes('--help') || args.includes('-h')) return false;
  bundle.loadPreviewsWith(() => import('../integrations/preview/index.js'));
  void bundle.hook(agent.name, args, () => process.once('exit', keep));
  return true;
}

const [command, name, ...args] = process.argv.slice(2);
if (command !== 'hook' || !startHook(name, args)) void import('./main.js').then(({ main }) => main(process.argv));
