// The store finds a request by one place. Where it is also asked elsewhere, a small document finds it there.

import { DAY_MS } from '../../base/time-units.ts';
import type { Context, Work } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { isPending, type Presented, windowsOf } from '../model/record.ts';
import { directPlace, EVERYWHERE, OWNERS, placeOf, type Seat, windowPlace } from '../model/seats.ts';
import type { Collection, Reader, ShownQuery } from '../model/store-port.ts';
import { askedDirectly } from './where-asked.ts';

interface Pointer {
  place: string;
  seq: number;
  endedAt?: number;
}

const PAGE = 100;
/** How long the history of a second place reaches back. */
const KEEP_MS = 30 * DAY_MS;

const groupOf = (place: string, open: boolean): string => `${open ? 'open' : 'settled'} ${place}`;

const POINTERS: Collection<Pointer> = {
  name: 'other-place',
  groupOf: ({ place, endedAt }) => groupOf(place, endedAt === undefined),
  expiryOf: ({ endedAt }) => (endedAt === undefined ? undefined : endedAt + KEEP_MS),
};

/** Those that it has had, and those that it has now. Undefined for most requests. */
export function otherPlacesOf(context: Context, record: Presented, known: string[] = []): string[] | undefined {
  const { escalated, ownerOnly, chat } = record.presentation;
  if (ownerOnly && !chat && !escalated && known.length === 0) return undefined;
  const added = escalated ? windowsOf(record).map(windowPlace) : [];
  const places = new Set([...known, ...added, ...askedDirectly(context, record).map(directPlace)]);
  places.delete(record.presentation.place);
  return places.size > 0 ? [...places] : undefined;
}

/** Keeps the pointers to a pushed request true. */
export function point({ tx }: Work, { id, seq, status }: ApprovalRecord, previous?: ApprovalRecord): void {
  const { otherPlaces = [], settlement } = status;
  if (otherPlaces === previous?.status.otherPlaces && settlement === previous.status.settlement) return;
  for (const place of otherPlaces) tx.put(POINTERS, `${place} ${id}`, { place, seq, endedAt: settlement?.at });
}

async function* filedAt(
  reader: Reader,
  place: string | undefined,
  which: ShownQuery['which'],
): AsyncGenerator<ApprovalRecord> {
  let beforeSeq: number | undefined;
  do {
    const page = await reader.shown({ which, place, beforeSeq, limit: PAGE });
    yield* page;
    beforeSeq = page[PAGE - 1]?.seq;
  } while (beforeSeq !== undefined);
}

function isWanted(record: ApprovalRecord | undefined, which: ShownQuery['which']): record is ApprovalRecord {
  if (!record || record.status.discarded || isPending(record) === (which === 'settled')) return false;
  return which !== 'missed' || record.status.pushes.some(({ received }) => !received);
}

/** The pushed approvals of the place where this seat is, newest first, a page in memory at a time. */
export async function* shownAt(
  reader: Reader,
  seat: Pick<Seat, 'who' | 'scope'> | typeof EVERYWHERE,
  which: ShownQuery['which'],
  { pointedOnly = false } = {},
): AsyncGenerator<ApprovalRecord> {
  if (seat === EVERYWHERE || !seat.scope) return yield* filedAt(reader, undefined, which);
  const place = placeOf(seat);
  const from = place === OWNERS ? directPlace(seat.who) : place;
  const seqs = (await reader.documents(POINTERS, groupOf(from, which !== 'settled'))).map(({ seq }) => seq);
  seqs.sort((a, b) => a - b);
  async function* pointedDownTo(least: number): AsyncGenerator<ApprovalRecord> {
    for (let seq = seqs.at(-1); seq !== undefined && seq >= least; seq = seqs.at(-1)) {
      seqs.pop();
      const record = seq > least ? await reader.approvalAt(seq) : undefined;
      if (isWanted(record, which)) yield record;
    }
  }
  for await (const record of pointedOnly ? [] : filedAt(reader, place, which)) {
    if (seqs.length > 0) yield* pointedDownTo(record.seq);
    yield record;
  }
  yield* pointedDownTo(-1);
}
