import { once } from 'node:events';
import { join } from 'node:path';
import { connect } from 'countersign/client';
import { startFakeTelegram } from '../test/support/fake-telegram/index.ts';
import { OWNER } from './approver.ts';
import { cli, serve, signIn } from './commands.ts';
import { measure } from './cycles.ts';
import { daemonEnv } from './daemon.ts';
import { figure, median, medianMs, nextMessage, printTable, scratch, startScript, timeMs } from './support.ts';
import { idleUsage } from './usage.ts';

const OPEN = 100_000;
const SETTLED = 1_000_000;
/** Enough to fill every page that is timed. */
const NEARLY_EMPTY = 200;
const ME = { userId: OWNER.userId };

type Fake = Awaited<ReturnType<typeof startFakeTelegram>>;
type Figures = Record<string, number>;

async function filledStore(count: number, fake?: Fake): Promise<{ dir: string; memory: NodeJS.MemoryUsage }> {
  const dir = scratch();
  const bot = fake && { token: fake.env.TELEGRAM_BOT_TOKEN, apiUrl: fake.env.TELEGRAM_API_URL };
  const child = startScript('fill-process.ts', { dir, count, bot }, ['--expose-gc']);
  const [memory] = await Promise.all([
    nextMessage<NodeJS.MemoryUsage>(child),
    fake?.until(() => fake.messages.length >= count),
  ]);
  child.send('close');
  await once(child, 'exit');
  return { dir, memory };
}

async function timeReads(fake: Fake, url: string, key?: string): Promise<Figures> {
  const client = connect({ url, key });
  const consoleCall = await signIn(url, await fake.command(ME.userId, ME, 'console'));
  return medianMs(100, {
    'list, ms': () => client.list(),
    '`history` in chat, ms': () => fake.command(ME.userId, ME, 'history'),
    'console: open approvals, ms': () => consoleCall('open'),
    'console: history, ms': () => consoleCall('history'),
    'console: a search that finds nothing, ms': () => consoleCall('history', { text: 'no such text' }),
  });
}

async function withOpen(count: number): Promise<Figures> {
  const fake = await startFakeTelegram();
  const { dir } = await filledStore(count, fake);
  fake.messages.length = 0;
  const env = { ...daemonEnv(dir), ...fake.env };
  await (await serve(dir, env)).stop('SIGKILL');
  const { url, pid, readyMs, stop } = await serve(dir, env);
  const { megabytes, percentOfCore } = await idleUsage(pid);
  const client = connect({ url, key: daemonEnv(dir).COUNTERSIGN_API_KEY });
  const figures = {
    'ready after kill -9, ms': readyMs,
    'idle, MB': megabytes,
    'idle, % of a core': percentOfCore,
    ...(await timeReads(fake, url, daemonEnv(dir).COUNTERSIGN_API_KEY)),
    ...(await medianMs(50, { 'ask, ms': (n) => client.ask({ tool: 'other', args: { n } }) })),
    ...(await medianMs(
      1,
      Object.fromEntries(
        ['pending', 'away', 'back', 'pause'].map((name) => [
          `\`${name}\` in chat, ms`,
          () => fake.command(ME.userId, ME, name),
        ]),
      ),
    )),
  };
  await stop();
  await fake.close();
  return figures;
}

async function withSettled(count: number): Promise<Figures> {
  const fake = await startFakeTelegram();
  const { dir, memory } = await filledStore(count);
  const env = daemonEnv(dir);
  const { url, stop } = await serve(dir, { ...env, ...fake.env });
  const figures = {
    'heap after that many cycles, MB': memory.heapUsed / 2 ** 20,
    'resident after that many cycles, MB': memory.rss / 2 ** 20,
    ...(await timeReads(fake, url, env.COUNTERSIGN_API_KEY)),
    '`audit --limit 20`, ms': await timeMs(() => cli(['audit', '--limit', '20'], env)),
    '`audit verify`, ms': await timeMs(() => cli(['audit', 'verify'], env)),
    '`backup`, ms': await timeMs(() => cli(['backup', join(dir, 'copy.db')], env)),
  };
  await stop();
  await fake.close();
  const rounds = [];
  // Cycles fill a store, so the small one is made anew each round.
  for (let round = 0; round < 3; round++)
    rounds.push(await measure('contenders/library', count > NEARLY_EMPTY ? dir : scratch()));
  const [alone = 0, together = 0] = [0, 1].map((column) => 1000 / median(rounds.map((rates) => rates[column] ?? 0)));
  return { 'cycle, one at a time, ms': alone, 'cycle, 64 in flight, ms': together, ...figures };
}

async function compare(what: string, largest: number, figuresFor: (count: number) => Promise<Figures>): Promise<void> {
  const counts = [NEARLY_EMPTY, largest / 10, largest];
  const columns: Figures[] = [];
  for (const count of counts) columns.push(await figuresFor(count));
  const rows = Object.keys(columns[0] ?? {}).map((name) => [name, ...columns.map((column) => column[name] ?? 0)]);
  printTable(`By the number of ${what} approvals`, ['', ...counts.map(figure)], rows);
}

export async function run([only, size]: string[]): Promise<void> {
  if (only !== 'settled') await compare('open', Number(size ?? OPEN), withOpen);
  if (only !== 'open') await compare('settled', Number(size ?? SETTLED), withSettled);
}
