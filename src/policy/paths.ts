import { lstatSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute as isAbsoluteHere, posix } from 'node:path';
import { LONGEST_PATH, splitAtMissing } from '../base/files.ts';

// A call may come from another system than ours, so a path's own form says whether it is a Windows path.
const DRIVE = /^[a-z]:[\\/]/i;
const HOME = /^(~|\$HOME|\$\{HOME\})(?=\/|$)/;

export function isAbsolute(path: string): boolean {
  return path.startsWith('/') || DRIVE.test(path);
}

export function climbs(path: string): boolean {
  return /(^|[\\/])\.\.([\\/]|$)/.test(path);
}

/** The path with `~`, `.` and `..` resolved and forward slashes, made absolute if `base` is given. */
export function resolvePath(path: string, base?: string): string {
  const joined = join(path, base);
  if (!DRIVE.test(joined)) return posix.normalize(joined);
  return joined.slice(0, 2).toUpperCase() + posix.normalize(joined.slice(2).replaceAll('\\', '/'));
}

/** The rest of a resolved path below a resolved folder: empty for the folder itself, undefined outside it. */
export function below(folder: string, path: string): string | undefined {
  const prefix = folder.endsWith('/') ? folder : `${folder}/`;
  return `${path}/`.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}

/** Where a path leads on this machine, through symbolic links. Undefined if that cannot be told. */
export function followLinks(path: string, base?: string): string | undefined {
  const joined = join(path, base);
  if (joined.length > LONGEST_PATH) return undefined;
  if (!isAbsolute(joined) || !isAbsoluteHere(joined)) return resolvePath(joined);
  // With a slash at its end, a link that leads nowhere would count as missing.
  const exists = (each: string): unknown => lstatSync(each.replace(/(?<=[^/:])\/+$/, ''), { throwIfNoEntry: false });
  try {
    const { real, missing } = splitAtMissing(joined, exists);
    const whole = resolvePath(missing.join('/') || '.', real);
    // Climbing out of a missing folder may lead back to a link.
    return missing.includes('..') ? followLinks(whole) : whole;
  } catch (error) {
    // A daemon under its own account cannot look into its users' folders, any more than into another machine's.
    return (error as NodeJS.ErrnoException).code === 'EACCES' ? resolvePath(joined) : undefined;
  }
}

function join(path: string, base: string | undefined): string {
  const expanded = path.replace(HOME, () => homedir());
  return base && !isAbsolute(expanded) ? `${base}/${expanded}` : expanded;
}
