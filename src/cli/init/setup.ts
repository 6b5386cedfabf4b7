import { setTimeout } from 'node:timers/promises';
import { confirm, log } from '@clack/prompts';
import { cleanSetting } from '../../client/local.ts';
import { cleanVariables, readEnvFile, type Variables } from '../../config/environment.ts';
import { badConfig } from '../../config/mistakes.ts';
import { answerTo, Cancelled } from '../prompts.ts';
import { saveVariables } from './env-file.ts';

const LOOK_EVERY_MS = 200;

/** What the steps of `init` share. */
export interface Setup {
  cwd: string;
  /** Where variables are saved. */
  envFile: string;
  /** The environment over `.env`, and over both whatever has been entered since. */
  variables: Variables;
  interactive: boolean;
  force: boolean;
  /** For each thing that a person must do elsewhere. */
  timeoutMs: number;
  signal: AbortSignal;
}

export class TimedOut extends Error {}

/** Keeps the present values of these variables in `.env`. Resolves to whether one of them replaced another. */
export async function save(setup: Setup, names: string[]): Promise<boolean> {
  const kept = cleanVariables([readEnvFile(setup.envFile)]);
  const changes = [...setup.variables].filter(([name, value]) => names.includes(name) && kept.get(name) !== value);
  const replaced = changes.flatMap(([name]) => (kept.has(name) ? name : [])).join(' and ');
  if (replaced && !setup.force) {
    const clash = `.env already has another value for ${replaced}.`;
    if (!setup.interactive) throw badConfig(`${clash} It was left as it is. To replace it, add --force.`);
    if (!(await answerTo(confirm({ message: `${clash} Replace it?` })))) throw new Cancelled('It was left as it is.');
  }
  saveVariables(setup.envFile, changes);
  if (changes.length > 0) {
    log.success(`Saved ${changes.map(([name]) => name).join(', ')} in ${setup.envFile}, which only you can read.`);
  }
  for (const [name, value] of changes) {
    const exported = cleanSetting(process.env[name]) ?? value;
    if (exported !== value) log.warn(`This shell has another ${name}, which wins over .env. Run: unset ${name}`);
  }
  return replaced !== '';
}

/** Looks until `look` finds something. Resolves to undefined at the deadline. */
export async function waitFor<T>(
  { signal }: Setup,
  deadline: number,
  look: () => Promise<T | undefined>,
): Promise<T | undefined> {
  for (;;) {
    const found = await look();
    if (found !== undefined || Date.now() >= deadline) return found;
    await setTimeout(LOOK_EVERY_MS, undefined, { signal });
  }
}
