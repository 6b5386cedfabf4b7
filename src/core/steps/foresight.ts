import type { Work } from '../context.ts';
import type { Verdict } from '../model/policy-port.ts';
import type { Presented } from '../model/record.ts';
import type { Pressure } from '../model/store-port.ts';
import { ineligibility } from './eligibility.ts';
import { findGrants } from './grants.ts';

/** Whether a request that the rules ask about is headed for a card. Unlike `judge`, this writes nothing. */
export async function needsCard(
  work: Work,
  request: Presented,
  pressure: Pressure,
  verdict?: Verdict,
): Promise<boolean> {
  if (work.tx.paused || pressure.denied || ineligibility(work.context, request)) return false;
  return (await findGrants(work, request, verdict)).length === 0;
}
