import type { Link } from '../listener.ts';
import type { Receiver } from './dispatch.ts';
import type { HostClient } from './host.ts';

/** `Status.Ready`, written out because importing the value would load all of discord.js. */
const READY = 0;

/** Listens on a client that its owner logs in, keeps connected and destroys. */
export function attachTo(client: HostClient, { dispatch, connected }: Receiver): Link {
  async function onConnected(): Promise<void> {
    if (client.application) await connected(client.application.id);
  }

  const listeners = Object.entries({
    raw: dispatch as (payload: unknown) => void,
    shardReady: onConnected,
    shardResume: onConnected,
  });

  return {
    start() {
      for (const [event, listener] of listeners) client.on(event, listener);
      return onConnected();
    },
    health() {
      // `isReady` stays true while the socket is down.
      if (client.isReady() && [...client.ws.shards.values()].every(({ status }) => status === READY))
        return { connected: true };
      return { connected: false, problem: 'The Discord client is not connected. Check that client.login() succeeds.' };
    },
    async stop() {
      for (const [event, listener] of listeners) client.off(event, listener);
    },
  };
}
