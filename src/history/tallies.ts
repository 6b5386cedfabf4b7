// Counts by the hour, so that a chart reads a few rows however many calls there were, in any time zone.

import { DAY_MS, HOUR_MS } from '../base/time-units.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import type { Collection, Reader, SurfaceTx } from '../core/model/store-port.ts';
import { isDecidedByPeople } from './words.ts';

export const MOST_DAYS = 90;
/** Each class of answer times is this much longer than the one before. */
const WAIT_STEP = 1.1;

/** `other`: nobody answered, or it was refused or withdrawn without an answer. */
export interface Counts {
  rule: number;
  grant: number;
  people: number;
  other: number;
  cards: number;
}

export interface Tally extends Counts {
  hour: number;
  /** How many answers fell in each class of times. */
  waits: Record<number, number>;
}

const TALLIES: Collection<Tally> = {
  name: 'tally',
  groupOf: ({ hour }) => String(Math.floor(hour / 24)),
  expiryOf: ({ hour }) => hour * HOUR_MS + (MOST_DAYS + 2) * DAY_MS,
};

function emptyTally(hour: number): Tally {
  return { hour, rule: 0, grant: 0, people: 0, other: 0, cards: 0, waits: {} };
}

export async function addToTallies(tx: SurfaceTx, records: ApprovalRecord[]): Promise<void> {
  const changed = new Map<number, Tally>();
  for (const record of records) {
    const { settlement: { at = 0, source } = {}, pushedAt } = record.status;
    const hour = Math.floor(at / HOUR_MS);
    const tally = changed.get(hour) ?? structuredClone((await tx.document(TALLIES, String(hour))) ?? emptyTally(hour));
    changed.set(hour, tally);
    tally[isDecidedByPeople(record) ? 'people' : source === 'rule' || source === 'grant' ? source : 'other']++;
    if (pushedAt === undefined) continue;
    tally.cards++;
    if (source !== 'answer') continue;
    const step = Math.round(Math.log(Math.max(at - pushedAt, 1)) / Math.log(WAIT_STEP));
    tally.waits[step] = (tally.waits[step] ?? 0) + 1;
  }
  for (const [hour, tally] of changed) tx.put(TALLIES, String(hour), tally);
}

export async function talliesBetween(reader: Reader, from: number, to: number): Promise<Tally[]> {
  const first = Math.floor(from / DAY_MS);
  const days = Array.from({ length: Math.floor(to / DAY_MS) - first + 1 }, (_, day) => String(first + day));
  return (await Promise.all(days.map((day) => reader.documents(TALLIES, day)))).flat();
}

/** The time within which this share of the answers came, to within 5%. */
export function waitQuantile(tallies: Tally[], share: number): number | undefined {
  const classes = tallies.flatMap(({ waits }) => Object.entries(waits)).sort(([a], [b]) => Number(a) - Number(b));
  let left = share * classes.reduce((sum, [, count]) => sum + count, 0);
  for (const [step, count] of classes) {
    left -= count;
    if (left <= 0) return Math.round(WAIT_STEP ** Number(step));
  }
  return undefined;
}
