// A note beside the store of how far its audit had come. A copy that is put in the store's place falls short of it.

import { closeSync, constants, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../base/canonical.ts';
import { attempt } from '../base/errors.ts';
import type { Head } from '../core/model/store-port.ts';

export type Point = Pick<Head, 'auditSeq' | 'auditHash'>;

/** Each note covers the last in place, so neither a full disk nor another process leaves half of one. */
const NOTE_CHARS = 128;

/**
 * For SQLite it is also the sign that this folder has had a store. On PostgreSQL each lineage has its own: behind a tunnel
 * or a pooler, one address leads to many stores.
 */
export function witnessFile(dataDir: string, databaseUrl?: string, lineage?: string): string {
  if (!databaseUrl) return join(dataDir, 'store.made');
  // Without the login, which may change and is secret.
  const database = databaseUrl.replace(/\/\/.*@/, '//').replace(/password=[^&]*/g, '');
  return join(dataDir, `postgresql-${sha256(`${database} ${lineage}`).slice(0, 12)}.seen`);
}

export function readNote(file: string): Point | undefined {
  const [, seq, auditHash] = /^(\d+) (\S+)/.exec(attempt(() => readFileSync(file, 'utf8')) ?? '') ?? [];
  return auditHash ? { auditSeq: Number(seq), auditHash } : undefined;
}

/** A note is only a further check, so a replica needs no folder that it can write to. */
export function writeNote(file: string, { auditSeq, auditHash }: Point): void {
  const descriptor = attempt(() => openSync(file, constants.O_WRONLY | constants.O_CREAT, 0o600));
  if (descriptor === undefined) return;
  attempt(() => writeSync(descriptor, `${auditSeq} ${auditHash}`.padEnd(NOTE_CHARS)));
  closeSync(descriptor);
}
