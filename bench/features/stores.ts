// The features whose cost depends on how much is stored or recorded.

import type { startPostgres } from '../../test/support/postgres.ts';
import { OWNER } from '../approver.ts';
import { cli, signIn } from '../commands.ts';
import { inParallel } from '../support.ts';
import { prose, script, transcript } from './inputs.ts';
import { type Feature, type Prepare, startWorld, type World } from './world.ts';

const display = { kind: 'command', command: 'command', cwd: 'cwd' } as const;
const shell = (n: number) => ({ args: { command: script(n), cwd: '/srv/app', n }, display });

/** With this many calls allowed and as many open, and a grant for each hundredth. */
export async function filledWorld(count: number): Promise<World> {
  const world = await startWorld([{ tool: 'allowed', action: 'allow' }]);
  const { client, owner } = world;
  for (let n = 0; n < count / 100; n++)
    await owner.during('Always allow', () => client.guard(`tool${n}`, () => {})({}));
  await inParallel(
    64,
    (n) => n < count,
    async (n) => {
      await client.ask({ ...shell(n), tool: 'allowed', claim: { claimId: `${n}`, result: 'handed-off' } });
      await client.ask({ ...shell(n), tool: 'shell', sessionId: `s${n}` });
    },
  );
  await owner.bot.until(() => owner.bot.messages.length >= count);
  return world;
}

export function storeFeatures(
  worlds: [World, World],
  rulesEnv: Record<string, string>,
  postgres: Awaited<ReturnType<typeof startPostgres>>,
): Feature[] {
  const inStore =
    (prepare: (world: World) => ReturnType<Prepare>): Prepare =>
    (isLarge) =>
      prepare(worlds[isLarge ? 1 : 0]);
  const command = (...args: string[]): Record<string, Prepare> => ({
    CLI: inStore(
      ({ env }) =>
        () =>
          cli(args, env),
    ),
  });
  const inConsole = (name: string, body: object): Record<string, Prepare> => ({
    HTTP: inStore(async ({ daemon }) => {
      const call = await signIn(daemon.url, (await daemon.service.consoleLink?.(OWNER)) ?? '');
      return () => call(name, body);
    }),
  });
  return [
    [
      '`check`',
      '100 B, 100 kB',
      {
        CLI: (isLarge) => () => cli(['check', '--', 'git', 'commit', '-m', prose(isLarge ? 100_000 : 100)], rulesEnv),
      },
    ],
    [
      '`replay`',
      '100, 10,000 calls',
      {
        CLI(isLarge) {
          const file = transcript(isLarge ? 10_000 : 100);
          return () => cli(['replay', file], rulesEnv);
        },
      },
    ],
    ['`grants`', '1, 100 grants', command('grants')],
    ['the console lists what is open', '100, 10,000 open', inConsole('open', {})],
    ['the console searches what is open', '100, 10,000 open', inConsole('open', { text: 'no such text' })],
    [
      'a session ends',
      '100, 10,000 open',
      {
        hook: inStore(
          ({ hook }) =>
            () =>
              hook('SessionEnd', {}),
        ),
      },
    ],
    ['`audit --details`', '200, 20,000 calls', command('audit', '--details')],
    ['`audit --details --csv`', '200, 20,000 calls', command('audit', '--details', '--csv')],
    // Last, since it needs the daemon stopped.
    [
      '`migrate`',
      '200, 20,000 calls',
      {
        CLI: inStore(async ({ daemon, env }) => {
          await daemon.stop();
          return async () => cli(['migrate', '--to', await postgres.freshUrl()], env);
        }),
      },
    ],
  ];
}
