import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { replay } from '../../src/cli/commands/replay.ts';
import { tempDir } from '../support/temp.ts';

const RULES = 'rules:\n  - { does: [read, query, build, commit], action: allow }\n';
const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
const jsonl = (rows) => rows.map((row) => (typeof row === 'string' ? row : JSON.stringify(row))).join('\r\n');
const used = ([name, input], index) => ({
  type: 'assistant',
  cwd: '/home/dev/shop',
  message: { content: [{ type: 'tool_use', id: `toolu_${index}`, name, input }] },
});
const bash = (command) => ['Bash', { command }];
const item = (payload) => ({ type: 'response_item', payload });

function machine(files) {
  const home = tempDir({ 'countersign.yaml': RULES, ...files });
  for (const name of ['CLAUDE_CONFIG_DIR', 'CODEX_HOME']) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', home);
  vi.stubEnv('COUNTERSIGN_CONFIG', join(home, 'countersign.yaml'));
  async function print(options = {}, paths = []) {
    const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
    await replay(paths, options);
    return write.mock.calls.at(-1)[0];
  }
  return { home, print, report: async () => JSON.parse(await print({ json: true })) };
}

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

it('counts each call once, with and without grants, and goes on after a bad line', async () => {
  const calls = [
    bash('ls'),
    ['Read', { file_path: 'a.ts' }],
    ['TodoWrite', {}],
    bash('shopctl status'),
    bash('shopctl status'),
  ];
  const session = jsonl(calls.map(used));
  const { report } = machine({
    '.claude/projects/shop/a.jsonl': `\uFEFF${session}\n{"type":"assis`,
    '.claude/projects/shop/resumed.jsonl': session,
    '.codex/sessions/2027/01/02/rollout.jsonl': jsonl([
      { type: 'session_meta', payload: { cwd: '/home/dev/shop' } },
      item({ type: 'function_call', name: 'exec_command', arguments: '{"cmd":"git push","workdir":"web"}' }),
      item({ type: 'function_call', name: 'shell', arguments: '{"command":["bash","-lc","git status"]}' }),
      item({
        type: 'custom_tool_call',
        name: 'apply_patch',
        input: '*** Begin Patch\n*** Add File: a\n+x\n*** End Patch',
      }),
    ]),
  });
  expect(await report()).toMatchObject({
    calls: 8,
    unreadable: 1,
    cards: 3,
    cardsPer100: 37.5,
    withoutGrants: { cards: 4 },
  });
});

it('prints rules that quiet their calls when pasted, none for what is grave, and no secret', async () => {
  const quiet = [
    bash('shopctl status'),
    ['WebFetch', { url: 'https://docs.test/a' }],
    ['Write', { file_path: 'a.ts', content: '' }],
  ];
  const grave = ['git push', 'rm -r data', 'cat .env', 'python3 -c "1"', 'sudo ls', `ssh ${TOKEN}`].map(bash);
  const { home, print, report } = machine({ '.claude/projects/shop/a.jsonl': jsonl([...quiet, ...grave].map(used)) });
  const printed = await print();
  expect(printed).not.toContain(TOKEN);
  expect(printed).toMatch(/1 {2}publish +git push/);
  writeFileSync(join(home, 'countersign.yaml'), RULES + printed.match(/^ {2}- .*$/gm).join('\n'));
  expect(await report()).toMatchObject({ withoutGrants: { cards: grave.length }, suggestions: [] });
});

it('says so when there is nothing to judge', async () => {
  const { print } = machine({});
  await expect(print()).rejects.toThrow('Found no tool call');
  await expect(print({}, ['/no/such.jsonl'])).rejects.toThrow('no file or folder');
});
