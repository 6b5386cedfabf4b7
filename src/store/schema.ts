/**
 * Free text is stored only inside JSON, whose escapes carry NUL and lone surrogates on any database. The `_key`
 * columns are digests, and are null while no query needs them, which keeps their indexes as small as the open work.
 */
export interface Tables {
  schema_version: { version: number };
  head: { version: number; audit_seq: number; audit_hash: string; paused: number; open: string };
  approvals: {
    seq: number;
    id: string;
    state: string;
    agent_key: string;
    session_key: string | null;
    call_key: string | null;
    turn_key: string | null;
    twin_key: string | null;
    denied_at: number | null;
    cap_key: string | null;
    pushed_at: number | null;
    place: string;
    shown: number | null;
    missed: number | null;
    process: string | null;
    due_at: number | null;
    status: string;
  };
  /** Seldom rewritten, and apart from the row that changes: SQLite rewrites a whole row, and an ask may be megabytes. */
  asks: { approval_seq: number; ask: string; presentation: string };
  /** `shelf` is the collection's name. */
  documents: { shelf: string; key: string; grp: string; expires_at: number | null; body: string };
  outbox: { id: string; approval_id: string; account: string; due_at: number | null; body: string };
  /** The index of settled approvals: see core/model/history-port.ts. */
  history: { seq: number; approval_seq: number; at: number };
  words: { word: string; block: number; offsets: string };
  audit: { seq: number; entry: string; hash: string };
}

/** The values of `approvals.shown`. It is null for a request that was never pushed. */
export const SHOWN = { open: 1, settled: 2 };
