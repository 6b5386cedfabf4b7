// How our own commands ask a running daemon which settings it has, and have it read them again.

import type { FastifyInstance, FastifyRequest } from 'fastify';
import { CountersignError, messageOf } from '../../base/errors.ts';
import { agentKey } from '../../core/model/record.ts';
import type { Keyring } from '../../server/keys.ts';
import { CONTROL_PATH, type Loaded } from '../running-daemon.ts';

const LOCAL_AGENT = agentKey({ tenant: 'default', agent: 'default' });

/** The caller can name no file and no rule: the daemon reads what it would read on SIGHUP. */
export function addControl(
  app: FastifyInstance,
  keyring: Keyring,
  settings: { loaded(): Loaded; reload(): void },
): void {
  const onRequest = async ({ headers }: FastifyRequest): Promise<void> => {
    if (keyring.gateFor(headers.authorization).key === LOCAL_AGENT) return;
    throw new CountersignError('unauthorized', "This takes the daemon's own key, not a named agent's.");
  };
  app.get(CONTROL_PATH, { onRequest }, async () => settings.loaded());
  app.post(CONTROL_PATH, { onRequest }, async (): Promise<Loaded> => {
    try {
      settings.reload();
      return settings.loaded();
    } catch (error) {
      return { ...settings.loaded(), problem: messageOf(error) };
    }
  });
}
