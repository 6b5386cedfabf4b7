import type { Engine } from '../../core/engine.ts';
import { REFUSALS } from '../../core/model/refusals.ts';

const HINTS = new Map([
  [
    REFUSALS.noParticipant.message,
    'nobody in its turn is an approver. To ask all the same, give its rule `askFrom: anyone`',
  ],
  [REFUSALS.autonomous.message, 'its turn is autonomous. To ask all the same, give its rule `askFrom: unattended`'],
  [REFUSALS.noChat.message, 'it came from no chat. Give its rule a `chat` to ask in'],
]);

/** The model is never told how to get round a refusal. The operator is told, once for each rule, what would lift it. */
export function logHints(engine: Engine): void {
  const given = new Set<string>();
  engine.subscribe(({ entry: { source, rule, tool }, record, local }) => {
    const hint = local && source === 'ineligible' && HINTS.get(record?.status.refusal ?? '');
    if (!hint || given.has(`${rule} ${hint}`)) return;
    given.add(`${rule} ${hint}`);
    engine.log.warn({ rule, tool }, `A call was refused without a card: ${hint}`);
  });
}
