// The longest time for which requests of the largest legal size hold the daemon's event loop, from their first byte to
// their place in the history.

import { setTimeout } from 'node:timers/promises';
import { type AskRequest, connect } from 'countersign/client';
import { startFakeTelegram } from '../test/support/fake-telegram/index.ts';
import { startDaemon } from './daemon.ts';
import { printTable } from './support.ts';

const SIZE = 4_000_000;
const fill = (piece: (n: number) => string, size = SIZE): string => {
  const pieces: string[] = [];
  for (let length = 0; length < size; length += JSON.stringify(pieces.at(-1)).length - 2)
    pieces.push(piece(pieces.length));
  return pieces.join('');
};
const many = <T>(count: number, make: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));
const nest = (depth: number, leaf: unknown): unknown => (depth === 0 ? leaf : { a: nest(depth - 1, leaf) });
const shell = (command: string) => ({
  tool: 'Bash',
  args: { command },
  display: { kind: 'command', command: 'command' },
});
const edit = (before: string, after: string) => ({
  tool: 'Edit',
  args: { path: '/repo/a.ts', before, after },
  display: { kind: 'diff', path: 'path', removed: 'before', added: 'after' },
});

const secrets = (size: number): string => fill((n) => `export API_KEY=Tr0ub4dor3xQ${n}; `, size);
const keys = (count: number): object => Object.fromEntries(many(count, (n) => [`k${n}`, n]));
const INDEXED_WITHIN_MS = 2500;

const REQUESTS: Record<string, () => object | object[]> = {
  'a line of commands': () => shell(fill((n) => `echo a${n} && `)),
  'a line of one word': () => shell(fill(() => 'a')),
  'a line of secrets': () => shell(secrets(SIZE)),
  'three such lines at once': () => many(3, (n) => shell(`${n} ${secrets(SIZE)}`)),
  'the longest line that is parsed': () => shell(fill((n) => `cat a${n} | grep b; `, 131_000)),
  'unclosed openers': () => shell(fill(() => '$(("`', 4000)),
  'a diff of every line': () =>
    edit(
      fill((n) => `a ${n}\n`, SIZE / 2),
      fill((n) => `b ${n}\n`, SIZE / 2),
    ),
  'a diff of empty lines': () =>
    edit(
      '',
      fill(() => '\n'),
    ),
  'invisible characters': () => ({ tool: 'send', args: { text: '\u200b'.repeat(SIZE / 3) } }),
  'many keys': () => ({ tool: 'save', args: keys(199_000) }),
  'three of those at once': () => many(3, (n) => ({ tool: `save${n}`, args: keys(199_000) })),
  'too many keys': () => ({ tool: 'save', args: keys(250_000) }),
  'many keys beside a command': () => ({ ...shell(''), args: { command: 'python -c 1', ...keys(199_000) } }),
  'many keys beside an address': () => ({ tool: 'fetch', args: { url: 'https://example.com', ...keys(199_000) } }),
  'many long numbers': () => ({ tool: 'save', args: { numbers: many(200_000, (n) => 1 + (n + 1) / 700_001) } }),
  'many paths': () => ({
    tool: 'write_file',
    args: { paths: many(250_000, (n) => `/repo/${n}`) },
    scope: { project: '/repo' },
  }),
  'one long path': () => ({ tool: 'write_file', args: { path: fill(() => '/a') }, scope: { project: '/repo' } }),
  'a patch of many files': () => ({ tool: 'apply_patch', args: { patch: fill((n) => `*** Add File: ${n}\n`) } }),
  'a long statement': () => ({ tool: 'query', args: { sql: fill((n) => `select ${n} from a; `) } }),
  'long titles': () => ({
    ...shell('ls'),
    sessionId: 'a',
    parents: many(60, (n) => ({ id: `s${n}`, title: secrets(65_000) })),
  }),
  'a long preview': () => ({
    ...edit('a', 'b'),
    preview: many(3, () => ({ kind: 'file', path: '/repo/a.ts', change: 'edited', patch: `+${secrets(1e6)}` })),
  }),
  'many words': () => ({ tool: 'save', args: { argv: many(400_000, (n) => `w${n}`) } }),
  'many objects': () => ({ tool: 'save', args: { rows: many(120_000, (n) => ({ name: 'a', value: `v${n}` })) } }),
  'nested arguments': () => ({ tool: 'save', args: { rows: many(10_000, (n) => nest(60, n)) } }),
};

export async function run([only = '']: string[]): Promise<void> {
  const fake = await startFakeTelegram();
  const [owner] = fake.users;
  const daemon = await startDaemon({ env: fake.env, settings: { owners: [`telegram:${owner}`] } });
  const client = connect(daemon);
  const tapped = new Set<unknown>();
  const runOnce = async (request: AskRequest): Promise<string> => {
    const { id, state } = await client.ask(request);
    if (state !== 'pending') return state;
    const card = await fake.until(() =>
      fake.messages.find((one) => one.buttons.length > 0 && !tapped.has(one) && tapped.add(one)),
    );
    await fake.tap(owner, card, 'Approve');
    await client.get(id, { waitMs: 60_000 });
    const { claimId } = await client.claim(id, { tool: request.tool, args: request.args });
    await client.finish(id, claimId, 'succeeded');
    return 'ran';
  };
  const rows = [];
  for (const [name, make] of Object.entries(REQUESTS).filter(([name]) => new RegExp(only).test(name))) {
    const requests = [make()].flat() as AskRequest[];
    await daemon.longestTurnMs();
    const results = await Promise.all(
      requests.map((request) => runOnce(request).catch((error) => error.code ?? error.message)),
    );
    await setTimeout(INDEXED_WITHIN_MS);
    rows.push([
      name,
      Buffer.byteLength(JSON.stringify(requests)) / 1e6,
      await daemon.longestTurnMs(),
      [...new Set(results)].join(),
    ]);
  }
  printTable('The longest turn of the event loop', ['request', 'MB', 'ms', 'result'], rows);
  await daemon.stop();
  await fake.close();
}
