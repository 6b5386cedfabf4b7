import { CountersignError } from '../../base/errors.ts';
import { readStore } from '../../store/index.ts';
import { moveToPostgres } from '../../store/move.ts';
import { printVerification } from '../audit/verification.ts';
import { findStore } from '../find-store.ts';
import { tellOfLeftKey } from '../left-key.ts';
import { print } from '../output.ts';

/** `countersign migrate --to URL`: copies the stopped SQLite store into an empty PostgreSQL database. */
export async function migrate({ to }: { to: string }): Promise<number> {
  const { dataDir } = findStore();
  const head = await readStore({ dataDir }, (reader) => reader.head(), { checked: true });
  await moveToPostgres(dataDir, to).catch((error) => {
    if (!(error instanceof CountersignError)) throw error;
    throw new CountersignError(error.code, error.message.replace('COUNTERSIGN_DATABASE_URL', 'The URL after --to'));
  });
  const next = 'Set COUNTERSIGN_DATABASE_URL to that URL, and start the daemon.';
  print(`The store in ${dataDir} was copied to PostgreSQL. ${next}`);
  tellOfLeftKey(dataDir);
  const kept = head.auditSeq > 0 ? { seq: head.auditSeq, hash: head.auditHash } : undefined;
  return printVerification({ dataDir, databaseUrl: to }, kept);
}
