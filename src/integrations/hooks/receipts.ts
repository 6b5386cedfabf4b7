import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../../api/types.ts';
import { attempt } from '../../base/errors.ts';
import { DAY_MS } from '../../base/time-units.ts';
import { defaultDataDir, type Env } from '../../client/local.ts';
import type { ToolUse } from './types.ts';

export const KEEP_MS = DAY_MS;
// The events of one call differ in these.
const OF_THE_EVENT = ['timeout', 'description', 'sandbox', 'sandbox_permissions'];

/** What one run of a hook leaves for later ones about a call that it handed to the agent. It holds none of the call. */
export interface Receipt {
  approvalId: string;
  claimId: string;
  at: number;
  /** The hooks that have let the call through. */
  passed: string[];
  /** The agent's id for the call, if the event had one. */
  callId?: string;
  /** The digest of the call as it was shown, if a person approved it. */
  digest?: string;
}

/** Receipts as small files. They only improve on what happens without them, so no fault of the disk stops a call. */
export class Receipts {
  readonly #env: Env;

  constructor(env: Env) {
    this.#env = env;
  }

  /** Looked up at each use, because that fails for a user who has no home. */
  get #folder(): string {
    return join(defaultDataDir(this.#env), 'hook-receipts');
  }

  read(use: ToolUse): Receipt | undefined {
    return this.#read(identityOf(use));
  }

  write(use: ToolUse, receipt: Receipt): void {
    this.#write(identityOf(use), receipt);
  }

  /** Leaves word of something that is about no one call. */
  mark(what: string): void {
    this.#write(what, what);
  }

  isMarked(what: string): boolean {
    return this.#read(what) === what;
  }

  remove(use: ToolUse): void {
    attempt(() => rmSync(this.#fileOf(identityOf(use))));
  }

  /** Removes those of calls whose end was never reported. */
  sweep(): void {
    for (const name of attempt(() => readdirSync(this.#folder)) ?? []) {
      const file = join(this.#folder, name);
      attempt(() => statSync(file).mtimeMs < Date.now() - KEEP_MS && rmSync(file));
    }
  }

  #read<Value>(key: string): Value | undefined {
    return attempt(() => {
      const file = this.#fileOf(key);
      // Mostly there is none, and an exception costs more than a look.
      return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
    });
  }

  #write(key: string, value: unknown): void {
    attempt(() => {
      if (!existsSync(this.#folder)) mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(this.#fileOf(key), JSON.stringify(value));
    });
  }

  #fileOf(key: string): string {
    return join(this.#folder, `${shortHash(key)}.json`);
  }
}

/** FNV-1a, since node:crypto is slow to load. Nothing is allowed on the strength of it. */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return `${(hash >>> 0).toString(16)}-${text.length}`;
}

/** Covers the folder, the scripts and the other arguments too, so that an approval passes on to no other call. */
export function digestOf(use: ToolUse, shown: JsonObject): string {
  const args = Object.entries(shown).filter(([name]) => !OF_THE_EVENT.includes(name));
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
  return hash.update(identityOf(use)).update(JSON.stringify(args)).digest('hex');
}

/** What stays the same across the events of one call. Not all of them carry its id, or name a shell alike. */
export function identityOf({ sessionId, subAgent, turnId, kind, tool, server, input }: ToolUse): string {
  // A dialog's input changes as it is answered, and a session shows one at a time.
  if (kind === 'plan' || kind === 'questions') return JSON.stringify([sessionId, subAgent?.id, turnId, kind]);
  const isCommandOrPatch = kind !== undefined && (kind !== 'edit' || tool === 'apply_patch') && 'command' in input;
  const call = isCommandOrPatch ? input.command : [kind ?? tool, server, input];
  return JSON.stringify([sessionId, subAgent?.id, turnId, call]);
}
