import { Alarm } from '../../base/alarm.ts';
import type { Adapter } from '../../chat-surface/adapter.ts';
import type { Service } from '../../library/index.ts';
import { newPairingCode, PAIRING_MS } from '../../library/owners.ts';

const NO_OWNER = 'No owner is set, so nobody can approve yet.';

/**
 * While there is a bot and no owner, prints a pairing code, and a new one each time it expires or the alarm rings.
 * Without `print` it makes no code, and logs where to get one.
 */
export function offerPairing(service: Service, adapters: Adapter[], print?: (text: string) => void): Alarm {
  const { engine } = service;
  const spellings = [...new Set(adapters.map((adapter) => adapter.spell('pair')))];
  const alarm = new Alarm(engine, 'Making a pairing code', async () => {
    if (spellings.length === 0 || engine.policy.owners().length > 0) return;
    if (!print) return engine.log.warn({}, `${NO_OWNER} In a terminal, run \`countersign init\`.`);
    const { code, expiresAt } = await newPairingCode(engine);
    const commands = spellings.map((spelling) => `    ${spelling} ${code}\n`).join('');
    const fix = `Set COUNTERSIGN_OWNERS, or send the bot this in a DM within ${PAIRING_MS / 60_000} minutes:`;
    print(`\n${NO_OWNER}\n${fix}\n\n${commands}`);
    alarm.ringAt(expiresAt);
  });
  engine.subscribe(({ entry }) => {
    if (entry.event === 'owner-added') engine.log.info({}, `${entry.subject} is now an owner`);
  });
  alarm.ring();
  return alarm;
}
