import { isAbsolute } from 'node:path';
import { CountersignError } from '../../base/errors.ts';
import type { Call, Provenance } from '../../base/types.ts';
import { maskSecrets } from '../../text/mask.ts';

/** Refuses a secret in the names and ids that are matched later as they were sent, where no mask can stand in. */
export function refuseSecretNames({ scope, estimate, display }: Call, { origin, chat }: Provenance): void {
  const { user, project = '' } = scope;
  // A folder whose name only looks like a token must not stop every call that is made in it.
  refuseIn('scope', isAbsolute(project) ? [user] : [user, project]);
  refuseIn('estimate', Object.keys(estimate));
  if (display) refuseIn('display', Object.values(display));
  for (const { platform, userId } of origin?.participants ?? []) refuseIn('origin', [platform, userId]);
  if (chat) refuseIn('chat', Object.values(chat));
}

function refuseIn(field: string, names: unknown[]): void {
  if (names.every((name) => typeof name !== 'string' || maskSecrets(name) === name)) return;
  const message = `\`${field}\` holds what looks like a secret, and would be stored unmasked. Send a plain name or id.`;
  throw new CountersignError('bad-request', message);
}
