import type { Work } from '../context.ts';
import type { Presented } from '../model/record.ts';
import type { Pressure } from '../model/store-port.ts';
import { ineligibility } from './eligibility.ts';
import { findGrant } from './grants.ts';

/** Whether a request that the rules ask about is headed for a card. Unlike `judge`, this writes nothing. */
export async function needsCard(work: Work, request: Presented, pressure: Pressure): Promise<boolean> {
  if (work.tx.paused || pressure.denied || ineligibility(work.context, request)) return false;
  return (await findGrant(work, request)) === undefined;
}
