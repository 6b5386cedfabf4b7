import type { Settlement } from '../../src/base/types.ts';
import type { ApprovalRecord, Ask, Keys, Status } from '../../src/core/model/format.ts';
import type { Store } from '../../src/core/model/store-port.ts';

const KEYS: Keys = { agent: 'agent', session: 'session', parents: [], twin: 'twin' };

/** A record with only the parts that the store looks at. */
export function record(
  seq: number,
  status: Partial<Status> = {},
  { place = 'place', ownerOnly = true, ...keys } = {},
  ask: object = {},
) {
  return {
    id: `id-${seq}`,
    seq,
    ask: { tool: 'deploy', keys: { ...KEYS, ...keys }, ...ask } as Ask,
    presentation: { ownerOnly, place },
    status: { pushes: [], votes: [], ...status },
  } satisfies ApprovalRecord;
}

export function settled(state: Settlement['state'], at = 100, source: Settlement['source'] = 'answer') {
  return { settlement: { state, source, at } };
}

export function insert(store: Store, ...records: ApprovalRecord[]) {
  return store.write(async (tx) => {
    for (const each of records) tx.insert(each);
  });
}

export function change(store: Store, previous: ApprovalRecord, status: Partial<Status>) {
  const next = { ...previous, status: { ...previous.status, ...status } };
  return store.write(async (tx) => tx.update(next, previous)).then(() => next);
}

export const seqs = (records: ApprovalRecord[]) => records.map(({ seq }) => seq);
