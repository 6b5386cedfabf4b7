import { MAX_IDENTICAL_OPEN } from '../../base/limits.ts';
import { maskSecrets } from '../../text/mask.ts';
import type { Work } from '../context.ts';
import type { Verdict } from '../model/policy-port.ts';
import { type Presented, quorumOf } from '../model/record.ts';
import { REFUSALS } from '../model/refusals.ts';
import type { Seat } from '../model/seats.ts';
import type { Pressure } from '../model/store-port.ts';
import { push, reachAudience } from './audience.ts';
import { spend } from './budgets.ts';
import { joinBurst, type Placement } from './bursts.ts';
import { approve, type Draft, refuse } from './draft.ts';
import { ineligibility } from './eligibility.ts';
import { useGrants } from './grants.ts';
import { reportActivity } from './seats.ts';
import { hasEnded } from './turns.ts';

export function pressureOn({ context, tx, now }: Work, request: Presented): Promise<Pressure> {
  const { perMs, cooldownMs, cards } = context.limits;
  return tx.pressure(request, { pushed: now - perMs, denied: now - cooldownMs }, cards);
}

function placementOf(work: Work, draft: Draft, seats: Seat[], { inSession }: Pressure): Promise<Placement> | Placement {
  if (draft.ask.anonymous) return joinBurst(work, draft, seats);
  return inSession === 0 ? 'push' : 'wait';
}

/**
 * Settles a request, pushes it, or leaves it queued. The first test that applies decides. It runs when the request
 * arrives, and again for a queued one when its turn comes.
 */
export async function judge(work: Work, draft: Draft, verdict: Verdict | undefined, known?: Pressure): Promise<void> {
  const { context, tx } = work;
  const { keys } = draft.ask;
  if (await hasEnded(work, keys)) return refuse(work, draft, REFUSALS.turnEnded);
  if (tx.paused) return refuse(work, draft, REFUSALS.paused);
  if (verdict?.action === 'allow') {
    if (verdict.charges) draft.status.spent = await spend(work, verdict.charges);
    return approve(work, draft, 'rule');
  }
  if (verdict?.action === 'deny') {
    if (verdict.split) return refuse(work, draft, REFUSALS.split);
    return refuse(work, draft, REFUSALS.byRule(verdict.rule, verdict.reason && maskSecrets(verdict.reason)));
  }

  const ineligible = ineligibility(context, draft);
  if (ineligible) return refuse(work, draft, ineligible);
  const pressure = known ?? (await pressureOn(work, draft));
  if (pressure.denied) return refuse(work, draft, REFUSALS.coolingDown);
  if (await useGrants(work, draft, verdict)) return;

  const arriving = draft.stored === undefined;
  if (arriving && context.storedSurface) await reportActivity(work, context.storedSurface.typedBy(draft));
  const seats = await reachAudience(work, draft);
  const why = (seats.length === 0 || quorumOf(draft) > 1) && context.storedSurface?.whyUnreachable(draft, seats);
  if (why) return refuse(work, draft, REFUSALS.unreachable(why));
  if (seats.length === 0) return refuse(work, draft, REFUSALS.absent);
  if (arriving && pressure.twins >= MAX_IDENTICAL_OPEN) return refuse(work, draft, REFUSALS.tooManyTwins);
  const placement = arriving ? await placementOf(work, draft, seats, pressure) : 'push';
  if (placement === 'full') return refuse(work, draft, REFUSALS.queueFull);
  if (pressure.cards >= context.limits.cards) return refuse(work, draft, REFUSALS.overCap(context.limits.cards));
  if (work.now >= (draft.ask.deadline ?? Infinity)) return refuse(work, draft, REFUSALS.timeout);
  if (placement === 'push') await push(work, draft, seats);
  else draft.presentation = { ...draft.presentation, matched: verdict?.matched };
}
