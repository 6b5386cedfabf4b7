import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Identity } from '../../base/types.ts';
import type { StoreLocation } from '../../store/index.ts';
import { refuseIfMoved } from '../../store/moved.ts';
import { refuseToLeaveBehind } from '../left-behind.ts';
import { peekAtStore } from './owners.ts';
import { attempt, fault, ok, type Result, warning } from './report.ts';

/** `paired` is absent if the store cannot be read. */
export async function checkStore(location: StoreLocation): Promise<{ results: Result[]; paired?: Identity[] }> {
  const { dataDir, databaseUrl } = location;
  let paired: Identity[] | undefined;
  const results = await attempt(async () => {
    await refuseToLeaveBehind(location);
    if (!databaseUrl) refuseIfMoved(dataDir);
    const store = await peekAtStore(location, { checked: true });
    paired = store?.paired ?? [];
    const place = databaseUrl ? 'PostgreSQL' : dataDir;
    const paused = warning(
      'Approvals are paused, so every call is refused.',
      'An owner sends the bot `resume` in a DM.',
    );
    return [
      ok(store ? `The store in ${place} can be read.` : `The first start will make the store in ${place}.`),
      ...(store?.paused ? [paused] : []),
    ];
  });
  return { results: [...results, ...(databaseUrl ? [] : checkWritable(dataDir))], paired };
}

function checkWritable(folder: string): Result[] {
  if (!existsSync(folder) && dirname(folder) !== folder) return checkWritable(dirname(folder));
  try {
    accessSync(folder, constants.W_OK);
    return [];
  } catch {
    return [
      fault(`This user cannot write to ${folder}.`, "Run this as the daemon's user, or set COUNTERSIGN_DATA_DIR."),
    ];
  }
}
