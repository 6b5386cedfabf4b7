import { execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { startPostgres } from '../test/support/postgres.ts';
import { figure, median, nextMessage, printTable, scratch, startScript } from './support.ts';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);

const CONTENDERS = {
  library: { label: '**countersign**, library on SQLite', module: 'contenders/library' },
  http: { label: '**countersign**, HTTP on SQLite', module: 'contenders/http' },
  postgres: { label: '**countersign**, library on PostgreSQL', module: 'contenders/library', postgres: true },
  langgraph: { label: 'LangGraph `interrupt` on SQLite', module: 'peers/langgraph' },
  dbos: { label: 'DBOS `recv`/`send` on PostgreSQL', module: 'peers/dbos', postgres: true },
  openai: { label: 'OpenAI Agents `needsApproval`, state in SQLite', module: 'peers/openai-agents' },
  kyselyFloor: { label: 'floor: three bare commits through Kysely', module: 'contenders/floor-kysely' },
  sqliteFloor: { label: 'floor: the same on better-sqlite3 alone', module: 'contenders/floor-sqlite' },
  postgresFloor: { label: 'floor: the same on PostgreSQL', module: 'contenders/floor-postgres', postgres: true },
  httpFloor: { label: 'floor: two bare requests on `node:http`, storing nothing', module: 'contenders/floor-http' },
};

type Name = keyof typeof CONTENDERS;

/** Resolves to cycles a second, one at a time and with 64 in flight. */
export function measure(module: string, dir: string, databaseUrl?: string): Promise<number[]> {
  return nextMessage(startScript('contender-process.ts', { module, place: { dir, databaseUrl } }));
}

export async function run(only: string[]): Promise<void> {
  const peers = new URL('peers', import.meta.url);
  if (!existsSync(new URL('peers/node_modules', import.meta.url)))
    execFileSync('npm', ['ci'], { cwd: peers, stdio: ['ignore', 2, 2] });
  const names = (Object.keys(CONTENDERS) as Name[]).filter((name) => only.length === 0 || only.includes(name));
  const rounds = new Map(names.map((name): [Name, number[][]] => [name, []]));
  const postgres = await startPostgres();
  try {
    for (let round = 0; round < ROUNDS; round++) {
      for (const name of names) {
        const contender = CONTENDERS[name];
        const dir = scratch();
        rounds
          .get(name)
          ?.push(await measure(contender.module, dir, 'postgres' in contender ? await postgres.freshUrl() : undefined));
        rmSync(dir, { recursive: true });
      }
    }
  } finally {
    await postgres.stop();
  }

  const rate = (name: Name, column: number): number =>
    median(rounds.get(name)?.map((rates) => rates[column] ?? 0) ?? []);
  printTable(
    'Cycles a second',
    ['', 'one at a time', '64 in flight'],
    names.map((name) => [CONTENDERS[name].label, rate(name, 0), rate(name, 1)]),
  );
  if (only.length > 0) return;
  const fastest = (column: number): number =>
    Math.max(rate('langgraph', column), rate('dbos', column), rate('openai', column));
  const times = (ours: number, theirs: number): string => `${figure(ours / theirs)}x`;
  printTable(
    'Against the peers',
    ['', 'goal', 'measured'],
    [
      ['library on SQLite, 64 in flight, against the fastest peer', '5x', times(rate('library', 1), fastest(1))],
      ['library on SQLite, one at a time, against the fastest peer', '2x', times(rate('library', 0), fastest(0))],
      ['HTTP on SQLite, 64 in flight, against the fastest peer in process', '3x', times(rate('http', 1), fastest(1))],
      ['library on PostgreSQL, 64 in flight, against DBOS', '7x', times(rate('postgres', 1), rate('dbos', 1))],
    ],
  );
}
