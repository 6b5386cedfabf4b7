import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { CountersignError, messageOf } from '../../base/errors.ts';
import { findUrl } from '../../client/local.ts';

const BACKLOG = 4096;

function explain(error: unknown, host: string, port: number): string {
  switch ((error as NodeJS.ErrnoException).code) {
    case 'EADDRINUSE':
      return `Port ${port} on ${host} is in use, perhaps by another countersign. Stop that, or set COUNTERSIGN_PORT.`;
    case 'EACCES':
      return `This user may not listen on port ${port}. Set COUNTERSIGN_PORT to one above 1023.`;
    default:
      return `Cannot listen on ${host} (${messageOf(error)}). Set COUNTERSIGN_HOST to an address of this machine.`;
  }
}

/** Fails early if the port is taken. A daemon that cannot serve must not first take another's taps. */
export async function checkPort({ host, port }: { host: string; port: number }): Promise<void> {
  const probe = createServer((socket) => socket.destroy()).listen(port, host);
  await once(probe, 'listening').catch((error) => {
    throw new CountersignError('bad-config', explain(error, host, port));
  });
  await once(probe.close(), 'close');
}

/** The address at which a client on this machine finds the server. */
export function localUrl({ host, port }: { host: string; port: number }): string {
  return findUrl({ COUNTERSIGN_HOST: host, COUNTERSIGN_PORT: String(port) }).origin;
}

/** Resolves to the local address, with the port that was bound. */
export async function listen(app: FastifyInstance, { host, port }: { host: string; port: number }): Promise<string> {
  await app.listen({ host, port, backlog: BACKLOG }).catch((error) => {
    throw new CountersignError('bad-config', explain(error, host, port));
  });
  return localUrl({ host, port: (app.server.address() as AddressInfo).port });
}
