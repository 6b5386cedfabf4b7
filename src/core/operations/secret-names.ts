import { isAbsolute } from 'node:path';
import { CountersignError } from '../../base/errors.ts';
import type { Call, Provenance } from '../../base/types.ts';
import { maskSecrets } from '../../text/mask.ts';

/** Refuses a secret in the names and ids that are matched later as they were sent, where no mask can stand in. */
export function refuseSecretNames({ scope, estimate, display }: Call, { origin, chat }: Provenance): void {
  const { user, project = '' } = scope;
  const names = {
    // A folder whose name only looks like a token must not stop every call that is made in it.
    scope: isAbsolute(project) ? [user] : [user, project],
    estimate: Object.keys(estimate),
    display: Object.values(display ?? {}).filter((name) => typeof name === 'string'),
    origin: origin?.participants.flatMap((who) => [who.platform, who.userId]) ?? [],
    chat: Object.values(chat ?? {}),
  };
  for (const [field, texts] of Object.entries(names)) {
    if (texts.every((text) => !text || maskSecrets(text) === text)) continue;
    const message = `\`${field}\` holds what looks like a secret, and would be stored unmasked. Send a plain name or id.`;
    throw new CountersignError('bad-request', message);
  }
}
