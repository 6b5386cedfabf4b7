import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { startCli } from '../support/daemon.ts';
import { tempDir } from '../support/temp.ts';
import { PLATFORMS, peopleOf, serve } from './kit.ts';

it.each(PLATFORMS)('a hook’s card on %s says what a long line does, and which part asked', async (_, start) => {
  const fake = await start();
  onTestFinished(() => fake.close());
  const settings = { rules: [{ does: ['read', 'build'], action: 'allow' }] };
  const { clientEnv } = await serve([fake], { settings });
  const cwd = join(realpathSync(tempDir()), 'shop');
  mkdirSync(join(cwd, 'uploads'), { recursive: true });
  for (const name of ['a', 'b']) writeFileSync(join(cwd, 'uploads', name), name);
  writeFileSync(join(cwd, 'package.json'), '{"scripts":{"test":"vitest run"}}');

  const command = 'ls -la && rm -rf uploads && npm run test && cat package.json | head -20';
  const use = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command }, tool_use_id: 'c1' };
  const hook = startCli(['hook', 'codex'], { env: { ...clientEnv, HOME: tempDir() }, cwd });
  hook.child.stdin.end(JSON.stringify({ ...use, session_id: 's1', turn_id: 't1', cwd }));

  const { text } = await peopleOf(fake).card();
  expect(text).toMatch(/^🔐 Delete 2 files, and more\?\n📁 \S+shop\n/);
  for (const part of ['This part asks: rm -rf uploads', 'Asks because it destroys', 'leave the sandbox', command]) {
    expect(text).toContain(part);
  }
  expect(text).not.toMatch(/Agent default|Tool Bash|tasks|•/);
});
