// The history port in SQL.

import { type Kysely, sql } from 'kysely';
import {
  BLOCK,
  type HistoryEntry,
  type HistoryReader,
  type HistoryWriter,
  type Postings,
  STALE_BLOCKS,
} from '../core/model/history-port.ts';
import type { SurfaceTx } from '../core/model/store-port.ts';
import type { Connection } from './database.ts';
import { Prepared } from './prepared.ts';
import type { Tables } from './schema.ts';

export function historyQueries(db: Kysely<Tables>) {
  const entries = db.selectFrom('history').select(['seq as position', 'approval_seq as approvalSeq', 'at']);
  const words = db.selectFrom('words');
  const one = sql.lit(1);
  return {
    entriesAfter: new Prepared((v: { position: number; limit: number }) =>
      entries.where('seq', '>', v.position).orderBy('seq').limit(v.limit),
    ),
    entryOf: new Prepared((v: { approvalSeq: number }) => entries.where('approval_seq', '=', v.approvalSeq)),
    firstSince: new Prepared((v: { at: number }) => entries.where('at', '>=', v.at).orderBy('at').limit(one)),
    postings: new Prepared((v: { word: string; block: number; limit: number }) =>
      words
        .selectAll()
        .where('word', '=', v.word)
        .where('block', '<=', v.block)
        .orderBy('block', 'desc')
        .limit(v.limit),
    ),
    wordAfter: new Prepared((v: { word: string }) =>
      words.select('word').where('word', '>', v.word).orderBy('word').limit(one),
    ),
    add: new Prepared((v: HistoryEntry) =>
      db.insertInto('history').values({ seq: v.position, approval_seq: v.approvalSeq, at: v.at }),
    ),
    remove: new Prepared((v: HistoryEntry) => db.deleteFrom('history').where('seq', '=', v.position)),
    append: new Prepared((v: Postings) =>
      db
        .insertInto('words')
        .values({ word: v.word, block: v.block, offsets: v.offsets })
        .onConflict((conflict) =>
          conflict.columns(['word', 'block']).doUpdateSet({ offsets: sql`words.offsets || excluded.offsets` }),
        ),
    ),
    dropBlock: new Prepared((v: { block: number }) => db.deleteFrom('words').where('block', '=', v.block)),
  };
}

type HistoryQueries = ReturnType<typeof historyQueries>;
type Run = <Values extends object>(query: Prepared<Values, unknown>, values: Values) => void;

export function historyReader(queries: HistoryQueries, connection: Connection): HistoryReader {
  return {
    entriesAfter: (position, limit) => queries.entriesAfter.rows(connection, { position, limit }),
    entryOf: async (approvalSeq) => (await queries.entryOf.rows(connection, { approvalSeq }))[0],
    firstSince: async (at) => (await queries.firstSince.rows(connection, { at }))[0],
    postings: (word, block, limit) => queries.postings.rows(connection, { word, block, limit }),
    wordAfter: async (word) => (await queries.wordAfter.rows(connection, { word }))[0]?.word,
  };
}

export function historyWriter(queries: HistoryQueries, tx: SurfaceTx, run: Run): HistoryWriter {
  return {
    add: (entry) => run(queries.add, entry),
    remove: (entry) => run(queries.remove, entry),
    append: (postings) => run(queries.append, postings),
    async forget(approvalSeq) {
      const entry = await tx.history.entryOf(approvalSeq);
      if (!entry) return;
      const block = Math.floor(entry.position / BLOCK);
      run(queries.dropBlock, { block });
      tx.put(STALE_BLOCKS, String(block), { block, after: block * BLOCK - 1 });
    },
  };
}
