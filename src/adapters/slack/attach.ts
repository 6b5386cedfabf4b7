import type { Link } from '../listener.ts';
import { ID_PREFIX } from '../text.ts';
import type { Receive } from './dispatch.ts';
import type { HostApp } from './host.ts';
import { NOTE_VIEW } from './render.ts';

/** Bolt keeps its receiver private, and has no other way to tell whether its socket is open. */
interface Internals {
  receiver?: { client?: { websocket?: { isActive(): boolean } } };
}

/** Listens on the user's own app, whatever its receiver, and leaves its life cycle alone. */
export function attachTo(app: HostApp, command: string): (receive: Receive) => Link {
  let receive: Receive | undefined;

  // Bolt cannot remove a listener, so these are added once and fall silent after `stop`.
  app.action(new RegExp(`^${ID_PREFIX}`), async ({ body, ack }) => receive?.(body, ack));
  app.view(NOTE_VIEW, async ({ body, ack }) => receive?.(body, ack));
  app.command(command, async ({ body, ack }) => receive?.(body, ack));
  app.event('message', async ({ body }) => receive?.(body));

  return (next) => ({
    async start() {
      receive = next;
    },
    async stop() {
      receive = undefined;
    },
    health() {
      const socket = (app as Internals).receiver?.client;
      if (!socket || socket.websocket?.isActive()) return { connected: true };
      return { connected: false, problem: "The Slack app's socket is not open. Has app.start() been called?" };
    },
  });
}
