import { CountersignError } from '../base/errors.ts';
import { readStore, type StoreLocation } from '../store/index.ts';

async function auditLength(location: StoreLocation): Promise<number> {
  return readStore(location, async (reader) => (await reader.head()).auditSeq).catch((error) => {
    if (error instanceof CountersignError && error.message.startsWith('There is no store')) return 0;
    throw error;
  });
}

/** Starting on an empty database would drop a used SQLite store's owners, grants and open cards, and even a pause. */
export async function refuseToLeaveBehind({ dataDir, databaseUrl }: StoreLocation): Promise<void> {
  if (!databaseUrl) return;
  // A file that cannot be read must not stop a daemon that does not use it.
  const isUsed = (await auditLength({ dataDir }).catch(() => 0)) > 0;
  if (!isUsed || (await auditLength({ dataDir, databaseUrl })) > 0) return;
  throw new CountersignError(
    'bad-config',
    `COUNTERSIGN_DATABASE_URL names an unused database, and ${dataDir} holds a used SQLite store. ` +
      'Move it with `countersign migrate --to "$COUNTERSIGN_DATABASE_URL"`. To start empty, set another COUNTERSIGN_DATA_DIR.',
  );
}
