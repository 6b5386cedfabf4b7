// Tells a store that is whole from one that was damaged, emptied or deleted. SQLite takes the last two for a new one.

import { existsSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { CountersignError } from '../base/errors.ts';
import { RESTORE } from './damage.ts';
import { witnessFile } from './witness.ts';

function markerOf(file: string): string {
  return witnessFile(dirname(file));
}

/** Records that this folder has had a store. */
export function markAsMade(file: string): void {
  if (!existsSync(markerOf(file))) writeFileSync(markerOf(file), '', { mode: 0o600 });
}

export function refuseIfLost(file: string): void {
  // The marker first: it is made after the store, perhaps by another process at this moment.
  if (!existsSync(markerOf(file))) return;
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  if (size) return;
  const fix = `${RESTORE} To start anew, with no grants, audit or paired owners, delete ${markerOf(file)}.`;
  throw new CountersignError('bad-config', `The store ${file} has been ${size === 0 ? 'emptied' : 'deleted'}. ${fix}`);
}

/** Reads every page. */
export function refuseIfDamaged(db: Sqlite.Database): void {
  const verdict = String(db.pragma('quick_check(1)', { simple: true }));
  if (verdict === 'ok') return;
  throw new CountersignError(
    'bad-config',
    `The store ${db.name} is damaged (${verdict.split('\n').at(-1)}). ${RESTORE}`,
  );
}

/** Returns a check that the file is still the one that was opened. What is written to a deleted one is lost. */
export function watchFile(file: string): () => void {
  const opened = statSync(file);
  return () => {
    const now = statSync(file, { throwIfNoEntry: false });
    if (now?.ino === opened.ino && now.size > 0) return;
    throw new Error(`countersign.db was deleted, emptied or replaced while in use. Stop countersign. ${RESTORE}`);
  };
}
