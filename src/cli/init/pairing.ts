import { log } from '@clack/prompts';
import { PLATFORMS } from '../../adapters/platforms.ts';
import { formatIdentity } from '../../base/identity.ts';
import type { Service } from '../../library/index.ts';
import { newPairingCode, storedOwners } from '../../library/owners.ts';
import { sanitizeForCard } from '../../text/sanitize.ts';
import { type Setup, TimedOut, waitFor } from './setup.ts';
import type { CheckedBot } from './tokens.ts';

const SAME_PERSON =
  'If one person has several ids, list them under `people` in countersign.yaml,\nso that they count once in a quorum.';

/** Shows a code, and waits until someone has sent it to this bot. */
export async function pairWith(setup: Setup, service: Service, bot: CheckedBot): Promise<void> {
  const { title, pairing } = PLATFORMS[bot.platform];
  const deadline = Date.now() + setup.timeoutMs;
  while (Date.now() < deadline) {
    const before = new Set((await storedOwners(service.store)).map(formatIdentity));
    const { code, expiresAt } = await newPairingCode(service.engine);
    const steps = pairing(bot.account, `${bot.adapter.spell('pair')} ${code}`, code);
    log.step(sanitizeForCard([`Tell the ${title} bot who you are.`, ...steps].join('\n')));
    log.message('Waiting for you there. Whoever sends this code becomes an owner.');
    const paired = await waitFor(setup, Math.min(deadline, expiresAt), async () =>
      (await storedOwners(service.store)).find((who) => !before.has(formatIdentity(who))),
    );
    if (paired) log.success(`Paired: ${formatIdentity(paired)} is an owner.`);
    if (paired && before.size > 0) log.info(SAME_PERSON);
    // The code is spent even if it went to another platform's bot.
    if (paired?.platform === bot.platform) return;
  }
  throw new TimedOut(`Nobody sent the code to the ${title} bot in time.`);
}
