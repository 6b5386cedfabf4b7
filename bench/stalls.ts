// The longest time for which one request of the largest legal size holds the event loop, card included.

import { setImmediate, setTimeout } from 'node:timers/promises';
import { telegram } from 'countersign/telegram';
import { createLogger } from '../dist/library/logger.js';
import { Service } from '../dist/library/service.js';
import { parseBody } from '../dist/server/body.js';
import { startFakeTelegram } from '../test/support/fake-telegram/index.ts';
import { SETTINGS } from './approver.ts';
import { printTable, scratch } from './support.ts';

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

const REQUESTS: Record<string, () => object> = {
  'a line of commands': () => shell(fill((n) => `echo a${n} && `)),
  'a line of one word': () => shell(fill(() => 'a')),
  'a line of secrets': () => shell(fill((n) => `export API_KEY=Tr0ub4dor3xQ${n}; `)),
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
  'many keys': () => ({ tool: 'save', args: Object.fromEntries(many(250_000, (n) => [`k${n}`, n])) }),
  'many words': () => ({ tool: 'save', args: { argv: many(400_000, (n) => `w${n}`) } }),
  'many objects': () => ({ tool: 'save', args: { rows: many(120_000, (n) => ({ name: 'a', value: `v${n}` })) } }),
  'nested arguments': () => ({ tool: 'save', args: { rows: many(10_000, (n) => nest(60, n)) } }),
};

/** In CPU time, so that a busy machine adds nothing. Work on other threads, such as collecting garbage, is counted too. */
async function longestTurnMs(work: Promise<unknown>): Promise<number> {
  let [longest, done, last] = [0, false, process.cpuUsage()];
  void work.finally(() => (done = true));
  while (!done) {
    const startedAt = performance.now();
    await setImmediate();
    const { user, system } = process.cpuUsage(last);
    longest = Math.max(longest, Math.min((user + system) / 1000, performance.now() - startedAt));
    last = process.cpuUsage();
  }
  return longest;
}

export async function run([only = '']: string[]): Promise<void> {
  const fake = await startFakeTelegram();
  const bot = telegram({ token: fake.env.TELEGRAM_BOT_TOKEN, apiUrl: fake.env.TELEGRAM_API_URL });
  const adapters = [Object.assign(bot, { pace: () => [], sendFile: async () => {} })];
  const service = await Service.open({
    settings: SETTINGS,
    dataDir: scratch(),
    adapters,
    logger: createLogger('error'),
  });
  await service.start();
  const gate = service.gate({ agent: 'default', tenant: 'default' });
  const rows = [];
  for (const [name, make] of Object.entries(REQUESTS).filter(([name]) => name.includes(only))) {
    const body = Buffer.from(JSON.stringify(make()));
    const sent = fake.messages.length;
    const ask = async (): Promise<string> => {
      await setTimeout(1);
      const { asked } = await gate.ask(parseBody(body) as Parameters<typeof gate.ask>[0]);
      while (asked.state === 'pending' && fake.messages.length === sent) await setTimeout(20);
      return asked.state;
    };
    const asking = ask().catch((error) => error.code);
    rows.push([name, body.length / 1e6, await longestTurnMs(asking), await asking]);
  }
  printTable('The longest turn of the event loop', ['request', 'MB', 'ms', 'result'], rows);
  await service.close();
  await fake.close();
}
