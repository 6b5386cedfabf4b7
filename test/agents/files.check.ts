import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { startCli } from '../support/daemon.ts';
import { claudeCode, codex, copilot, gemini } from './support/agents.ts';
import { setUpDesk } from './support/desk.ts';

const stored = async (desk) => (await desk.daemon.api('GET', '/v1/approvals')).body.items;
const replayed = async ({ home }) => JSON.parse((await startCli(['replay', '--json'], { cwd: home }).exited).stdout);

it.each([
  [claudeCode.name, claudeCode, 'Read', 'file_path'],
  [gemini.name, gemini, 'read_file', 'file_path'],
  [copilot.name, copilot, 'view', 'path'],
])('%s reads a file without a record, and a secret only after a tap', async (_, agent, tool, path) => {
  const script = [];
  const desk = await setUpDesk(agent, script);
  writeFileSync(join(desk.project, '.netrc'), 'COLOUR=teal\n');
  script.push(
    ...['README.md', '.netrc'].map((file) => ({ tool, input: { [path]: join(desk.project, file) } })),
    'All done.',
  );
  const output = desk.headless();
  await desk.answer('Deny', '.netrc');
  expect(await output).toContain('All done.');
  expect(await desk.heard(2)).toContain('A shop.');
  expect(await desk.heard(2)).not.toContain('teal');
  expect(await stored(desk)).toHaveLength(1);
  if (agent === claudeCode) expect(await replayed(desk)).toMatchObject({ calls: 2, cards: 1, unreadable: 0 });
});

it('Codex needs one card for a patch in a shell line, and keeps its project in any folder', async () => {
  const script = [
    codex.shell("cd web && apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a.txt\n+milk\n*** End Patch\nEOF"),
  ];
  const desk = await setUpDesk(codex, script);
  mkdirSync(join(desk.project, 'web'));
  script.push({ tool: 'exec_command', input: { cmd: 'rm nothing', workdir: join(desk.project, '..') } }, 'All done.');
  const output = desk.headless();
  await desk.answer('Approve', 'milk');
  await desk.answer('Deny', 'rm nothing');
  expect(await output).toContain('All done.');
  expect(desk.read('web/a.txt')).toBe('milk\n');
  expect(await stored(desk)).toHaveLength(2);
  expect(desk.chat.messages.findLast(({ text }) => text.includes('rm nothing')).text).toContain('Codex in shop');
  expect(await replayed(desk)).toMatchObject({ calls: 2, cards: 2, unreadable: 0 });
});
