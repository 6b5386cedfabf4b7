#!/usr/bin/env node
import { join } from 'node:path';
import { loadCompiled } from './compiled.ts';

type Previews = typeof import('../integrations/preview/index.ts');
let previews: Previews | undefined;

async function loadPreviews(): Promise<Previews> {
  if (previews) return previews;
  const { exports, keep } = loadCompiled<Previews>(join(__dirname, 'preview.cjs'));
  process.once('exit', keep);
  previews = exports;
  return previews;
}

/** A hook runs before every tool call of an agent. It is answered from one bundled file, and loads nothing else. */
function startHook(name = '', args: string[]): boolean {
  // Each agent runs other functions of the bundle, and so has bytecode of its own.
  const { exports: bundle, keep } = loadCompiled<typeof import('./hook-bundle.ts')>(join(__dirname, 'hook.cjs'), name);
  const agent = bundle.AGENTS.find((known) => known.name === name);
  if (!agent || args.includes('--help') || args.includes('-h')) return false;
  bundle.loadPreviewsWith(loadPreviews);
  void bundle.hook(agent.name, args, () => process.once('exit', keep));
  return true;
}

/** Not from saved bytecode, since it imports most of its commands. */
function startMain(): void {
  const bundle: typeof import('./main-bundle.ts') = require('./main.cjs');
  bundle.loadPreviewsWith(loadPreviews);
  void bundle.main(process.argv);
}

const [command, name, ...args] = process.argv.slice(2);
if (command !== 'hook' || !startHook(name, args)) startMain();
