import { WebClient, type WebClientOptions } from '@slack/web-api';
import { backoffMs } from '../../base/backoff.ts';
import type { Finding, PlatformError } from '../../chat-surface/adapter.ts';
import { type Link, type Listening, pause } from '../listener.ts';
import { Connection } from './connection.ts';
import type { Receive } from './dispatch.ts';
import { toPlatformError } from './errors.ts';
import { oneAttempt } from './transport.ts';

const RETRY = { firstMs: 250, longestMs: 15_000 };
/** A socket that closes sooner than this counts as a failed try, so that a flapping one is not reopened in a loop. */
const STABLE_MS = 5000;
const DROPPED = 'The Slack socket closed or went silent. Reconnecting.';
const RIVAL: Finding = {
  problem: 'Another socket was open for this Slack app. Slack gives each tap to only one of them.',
  fix: 'Stop any other process that uses this app, or give each its own app.',
};

type Failure = PlatformError | undefined;

/** Socket Mode for one app. */
export class Socket {
  private readonly appToken: string;
  private readonly options: WebClientOptions;
  private hasRival = false;

  constructor(appToken: string, options: WebClientOptions) {
    this.appToken = appToken;
    this.options = options;
  }

  /** Keeps a connection open. */
  open(receive: Receive, { log, signal, status }: Listening): Link {
    /** The connection that serves, and the one that is being opened to follow it. */
    let current: Connection | undefined;
    let next: Connection | undefined;

    /** The old connection serves until the new one is open. */
    const connect = async (): Promise<Failure> => {
      next = new Connection(this.appToken, this.options, receive);
      const failure = await next.open().then(
        () => undefined,
        (error) => toPlatformError(error, 'app'),
      );
      if (signal.aborted) return undefined;
      if (failure) status.down(failure.message);
      else {
        void current?.close();
        current = next;
        status.up();
      }
      return failure;
    };

    async function stayConnected(firstFailure: Failure): Promise<void> {
      let tries = firstFailure ? 1 : 0;
      for (let failure = firstFailure; !signal.aborted; failure = await connect()) {
        if (!failure) {
          const openedAt = performance.now();
          await current?.expiring;
          if (!current?.isOpen && !signal.aborted) status.down(DROPPED);
          if (performance.now() - openedAt >= STABLE_MS) tries = 0;
        }
        await pause(tries === 0 ? 0 : backoffMs(RETRY, tries - 1), failure, signal);
        if (signal.aborted) return;
        tries += 1;
      }
    }

    return {
      start: async () => {
        const failure = await connect();
        if (failure?.kind === 'credentials') throw failure;
        // Only now is the count telling: after a drop, Slack may still be counting our own dead socket.
        this.hasRival = (current?.socketCount ?? 1) > 1;
        if (this.hasRival) log.warn({}, `${RIVAL.problem} ${RIVAL.fix}`);
        void stayConnected(failure);
      },
      async stop() {
        await Promise.all([...new Set([current, next])].map((connection) => connection?.close()));
      },
      health: () =>
        current?.isOpen ? { connected: true } : { connected: false, problem: status.health.problem ?? DROPPED },
    };
  }

  /** Asks for a socket's URL and leaves it unused: a second socket would take taps from a running daemon. */
  async diagnose(): Promise<Finding[]> {
    try {
      await new WebClient(this.appToken, oneAttempt(this.options)).apps.connections.open();
    } catch (error) {
      const { message } = toPlatformError(error, 'app');
      return [{ problem: `Taps cannot arrive. ${message}`, fix: 'Check SLACK_APP_TOKEN, and that Socket Mode is on.' }];
    }
    return this.hasRival ? [RIVAL] : [];
  }
}
