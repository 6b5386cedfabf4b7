import { createReadStream, existsSync, lstatSync, readlinkSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import type { Asked, AskRequest } from '../api/types.ts';
import { LONGEST_PATH, splitAtMissing } from '../base/files.ts';
import type { Drift } from '../base/preview.ts';
import type { Gate } from '../client/gate.ts';
import { type Lease, type LeaseOptions, takeLease } from '../client/lease.ts';
import { abortedError, NotApprovedError } from '../client/refusal.ts';
import { type Bound, refusalFor, secondLook } from './looks.ts';
import { findScripts } from './scripts.ts';

const MOST_LINKS = 40;

/** What a command's meaning rests on besides its words: the folder it runs in and the scripts it names. */
export interface Binding {
  /** The folder, with symbolic links resolved. */
  cwd: string;
  /** Each script's digest, by its path from the folder. Absent if there are none. */
  scripts?: Record<string, string>;
  /** Names what is no longer as it was, if anything is. */
  findChange(): Promise<Drift | undefined>;
}

export async function bindCommand(commands: readonly (readonly string[])[], folder: string): Promise<Binding> {
  const cwd = realPath(folder);
  const identity = identityOf(folder);
  const digests = await digestScripts(commands, cwd);
  return {
    cwd,
    scripts: digests.size > 0 ? Object.fromEntries(digests) : undefined,
    async findChange() {
      if (realPath(folder) !== cwd || identityOf(folder) !== identity) return { kind: 'folder', name: folder };
      const now = await digestScripts(commands, cwd);
      const name = [...digests.keys(), ...now.keys()].find((each) => digests.get(each) !== now.get(each));
      return name === undefined ? undefined : { kind: 'file', name };
    },
  };
}

/** Like `takeLease`, but if something bound has changed, the approval is withdrawn and the call refused. */
export async function takeBoundLease(
  gate: Gate,
  approval: Asked,
  request: AskRequest,
  { binding, subject, ...options }: LeaseOptions & Bound,
): Promise<Lease> {
  const lease = await takeLease(gate, approval, request, options);
  // After the claim, which may have waited out a restart, so that nothing lies between this look and the start.
  const drift = await secondLook({ binding, subject }, approval.preview);
  if (!drift && !options.signal?.aborted) return lease;
  await lease.abandon(drift);
  if (!drift) throw abortedError(approval.id);
  throw new NotApprovedError({ source: 'lapsed', approvalId: approval.id, message: refusalFor(drift) });
}

/** An absolute path with its symbolic links resolved, as far as it exists. */
export function realPath(path: string): string {
  let current = path;
  for (let links = 0; links < MOST_LINKS && current.length <= LONGEST_PATH; links++) {
    const { real, missing } = splitAtMissing(current, existsSync);
    // A link that leads nowhere yet still decides where a write lands.
    const target = missing[0] === undefined ? undefined : targetOf(join(real, missing[0]));
    if (target !== undefined) current = [...(isAbsolute(target) ? [] : [real]), target, ...missing.slice(1)].join(sep);
    // Climbing out of a missing folder may lead back to a link.
    else if (missing.includes('..')) current = join(real, ...missing);
    else return join(real, ...missing);
  }
  return path;
}

function targetOf(link: string): string | undefined {
  try {
    return lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(link) : undefined;
  } catch {
    return undefined;
  }
}

/** The path from `folder` to `path` with forward slashes, or undefined if it lies outside. */
export function pathWithin(folder: string, path: string): string | undefined {
  const steps = relative(folder, path);
  return isAbsolute(steps) || steps.split(sep)[0] === '..' ? undefined : steps.replaceAll(sep, '/');
}

function identityOf(folder: string): string | undefined {
  const stats = statSync(folder, { throwIfNoEntry: false });
  return stats && `${stats.dev}:${stats.ino}`;
}

async function digestScripts(commands: readonly (readonly string[])[], cwd: string): Promise<Map<string, string>> {
  const digests = new Map<string, string>();
  for (const file of new Set(findScripts(commands, cwd)))
    digests.set(pathWithin(cwd, file) ?? file, await digest(file));
  return digests;
}

async function digest(file: string): Promise<string> {
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
  try {
    for await (const chunk of createReadStream(file)) hash.update(chunk);
    return `sha256:${hash.digest('hex')}`;
  } catch {
    // Run through sudo, a script need not be readable. Any write to it moves its change time.
    return `unreadable, changed at ${statSync(file, { throwIfNoEntry: false })?.ctime.toISOString()}`;
  }
}
