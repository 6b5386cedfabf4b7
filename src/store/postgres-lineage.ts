// What tells a PostgreSQL store from its copies. A restart, a vacuum and a minor upgrade change none of it.

import type { Session } from './postgres-session.ts';

/** A dump is restored into new tables, or at least as new rows. The row of the first format is never written again. */
const TABLE = `select tableoid || ' ' || xmin as part from schema_version where version = 1`;
/** By the functions that each needs. A promoted standby and a point-in-time recovery begin a new timeline. */
const CLUSTER = {
  'pg_control_system()': 'select system_identifier::text as part from pg_control_system()',
  'pg_walfile_name(pg_lsn)': 'select left(pg_walfile_name(pg_current_wal_lsn()), 8) as part',
};
/** Aurora has no log of that kind, and a standby writes none. Both would fail the call. */
const MAY_CALL = `select has_function_privilege($1, 'execute') and to_regproc('aurora_version') is null
  and not pg_is_in_recovery() as part`;
const HAS_STORE = `select to_regclass('schema_version') is not null as part`;

/** Undefined while there is no store. */
export async function readLineage(session: Session): Promise<string | undefined> {
  const read = async (sql: string, ...values: string[]): Promise<unknown> =>
    (await session.query<{ part: unknown }>({ name: '', sql }, values))[0]?.part;
  if (!(await read(HAS_STORE))) return undefined;
  const parts = [await read(TABLE)];
  for (const [needed, sql] of Object.entries(CLUSTER)) if (await read(MAY_CALL, needed)) parts.push(await read(sql));
  return parts.join(' ');
}
