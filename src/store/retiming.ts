// What moves stored times along with a clock that has been set back.

import { type Kysely, sql } from 'kysely';
import { Prepared } from './prepared.ts';
import type { Tables } from './schema.ts';

export function retimingQueries(db: Kysely<Tables>) {
  const pressure = (key: 'twin_key' | 'cap_key', time: 'denied_at' | 'pushed_at') =>
    new Prepared((v: { since: number; backMs: number }) =>
      db
        .updateTable('approvals')
        .set((eb) => ({ [time]: eb(time, '-', v.backMs) }))
        .where(key, '>', sql.lit(''))
        .where(time, '>', v.since),
    );
  return {
    denials: pressure('twin_key', 'denied_at'),
    cards: pressure('cap_key', 'pushed_at'),
    outbox: new Prepared((v: { backMs: number }) =>
      db
        .updateTable('outbox')
        .set((eb) => ({ due_at: eb('due_at', '-', v.backMs) }))
        .where('account', '>', sql.lit(''))
        .where('due_at', 'is not', null),
    ),
    documents: new Prepared((v: { shelf: string }) =>
      db.selectFrom('documents').selectAll().where('shelf', '=', v.shelf),
    ),
  };
}
