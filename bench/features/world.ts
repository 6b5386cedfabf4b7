// The built daemon and a library, each with a bot that lives in memory, so that no platform's pace is timed.

import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createCountersign } from 'countersign';
import { connect } from 'countersign/client';
import { startDaemon } from '../../dist/cli/serve/daemon.js';
import { loadDaemonConfig } from '../../dist/config/daemon.js';
import { createLogger } from '../../dist/library/logger.js';
import { MemoryAdapter, type Shown } from '../../test/support/memory-adapter.ts';
import { OWNER, SETTINGS } from '../approver.ts';
import { cli } from '../commands.ts';
import { daemonEnv } from '../daemon.ts';
import { scratch } from '../support.ts';

/** A feature through one interface. The result is timed, and the work before it is not. */
export type Prepare = (isLarge: boolean) => (() => Promise<unknown>) | Promise<() => Promise<unknown>>;
export type Feature = [name: string, sizes: string, through: Record<string, Prepare>];
export type World = Awaited<ReturnType<typeof startWorld>>;

const DETACHED_KEY = 'the-key-of-an-agent-that-leaves';

/** The owner, who answers at once. */
export class Owner {
  readonly bot = new MemoryAdapter();

  /** The next message that has this button, of those that are sent from now on. */
  next(label: string): Promise<Shown> {
    const from = this.bot.messages.length;
    return this.bot.until(() => this.bot.messages.slice(from).find((shown) => has(shown, label)));
  }

  tap(shown: Shown, label: string): ReturnType<MemoryAdapter['tap']> {
    return this.bot.tap(OWNER.userId, shown, label);
  }

  /** Does the work, and taps this button on the card that it brings. */
  async during<T>(label: string, work: () => Promise<T>): Promise<T> {
    return (await Promise.all([this.next(label).then((shown) => this.tap(shown, label)), work()]))[1];
  }
}

export function has({ buttons }: Shown, label: string): boolean {
  return buttons.some((button) => button.endsWith(label));
}

export async function startWorld(rules: object[]) {
  const webhooks = new EventEmitter();
  const receiver = createServer((request, response) =>
    request.resume().on('end', () => webhooks.emit('came', response.end())),
  );
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const notify = { url: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`, secretEnv: 'SECRET' };
  const settings = { ...SETTINGS, limits: { ...SETTINGS.limits, cooldown: '1ms' }, rules };

  const dir = scratch();
  const own = daemonEnv(dir, { ...settings, agents: { leaver: { keyEnv: 'KEY', by: SETTINGS.owners[0], notify } } });
  const secrets = { KEY: DETACHED_KEY, SECRET: `whsec_${Buffer.alloc(32, 1).toString('base64')}` };
  const [owner, libraryOwner] = [new Owner(), new Owner()];
  const config = loadDaemonConfig({ cwd: dir, env: { ...own, ...secrets } });
  const daemon = await startDaemon(config, { log: createLogger('error'), adapters: [owner.bot] });
  const library = await createCountersign({ ...settings, dataDir: scratch(), adapters: [libraryOwner.bot] });
  const env = {
    ...own,
    ...secrets,
    COUNTERSIGN_URL: daemon.url,
    COUNTERSIGN_CONFIG: `${dir}/countersign.yaml`,
    HOME: dir,
  };

  return {
    daemon,
    env,
    owner,
    library,
    libraryOwner,
    client: connect({ env }),
    /** For the agent that has a webhook. */
    leaverEnv: { ...env, COUNTERSIGN_API_KEY: DETACHED_KEY },
    nextWebhook: () => once(webhooks, 'came'),
    /** Claude Code's hook, in a session of its own. Rejects unless it prints what is `expected`. */
    async hook(event: string, fields: object, expected = /^$/): Promise<void> {
      const payload = { session_id: randomUUID(), cwd: '/srv/app', hook_event_name: event, ...fields };
      const answer = await cli(['hook', 'claude-code'], { ...env, PATH: '/usr/bin:/bin' }, JSON.stringify(payload));
      if (!expected.test(answer)) throw new Error(`The hook answered ${answer}`);
    },
    async stop(): Promise<void> {
      receiver.close();
      await Promise.all([daemon.stop(), library.close()]);
    },
  };
}
