import { log } from '@clack/prompts';
import { PLATFORMS } from '../../adapters/platforms.ts';
import { CountersignError } from '../../base/errors.ts';
import { formatIdentity, sameIdentity } from '../../base/identity.ts';
import type { Identity } from '../../base/types.ts';
import { loadSettingsFile } from '../../config/settings-file.ts';
import { allOwners, peekAtStore } from '../doctor/owners.ts';
import { findStore } from '../find-store.ts';
import { Cancelled, typesYes } from '../prompts.ts';
import { pairWith } from './pairing.ts';
import type { Runner } from './runner.ts';
import { type Setup, save } from './setup.ts';
import type { CheckedBot } from './tokens.ts';

export async function ownersOf({ cwd, variables }: Setup): Promise<Identity[]> {
  return allOwners(loadSettingsFile(cwd, variables).settings, (await peekAtStore(findStore()))?.paired);
}

/** Those who are not owners yet. A script may name the first owners; only a person adds to them. */
export async function admit(setup: Setup, named: Identity[]): Promise<Identity[]> {
  const present = await ownersOf(setup);
  const fresh = named.filter((who) => !present.some((owner) => sameIdentity(owner, who)));
  if (fresh.length === 0 || present.length === 0) return fresh;
  if (!setup.interactive) {
    const fix = 'A person adds another, in a terminal, with `countersign owners add`.';
    throw new CountersignError('not-approved', `There are owners already, so nothing was changed. ${fix}`);
  }
  if (await typesYes(`Let ${fresh.map(formatIdentity).join(' and ')} approve calls too?`)) return fresh;
  throw new Cancelled('Nothing was changed.');
}

export async function saveOwners(setup: Setup, fresh: Identity[]): Promise<void> {
  if (fresh.length === 0) return;
  const earlier = setup.variables.get('COUNTERSIGN_OWNERS')?.replace(/^\[|\]$/g, '') ?? [];
  setup.variables.set('COUNTERSIGN_OWNERS', [earlier, fresh.map(formatIdentity)].flat().join(','));
  await save(setup, ['COUNTERSIGN_OWNERS']);
}

export async function pairWhereNeeded(setup: Setup, runner: Runner, bots: CheckedBot[]): Promise<void> {
  const isFirst = (await ownersOf(setup)).length === 0;
  for (const bot of bots) {
    const { title } = PLATFORMS[bot.platform];
    const here = (await ownersOf(setup)).filter(({ platform }) => platform === bot.platform);
    if (here.length > 0) log.success(`Owners on ${title}: ${here.map(formatIdentity).join(', ')}`);
    else if (await mayPair(setup, runner, isFirst, title)) await pairWith(setup, runner.service, bot);
    else log.warn(`Nobody is an owner on ${title}. In a terminal, run: countersign owners add`);
  }
}

/** Without a person, a code is shown only where `serve` would show one too. */
async function mayPair({ interactive }: Setup, { by }: Runner, isFirst: boolean, title: string): Promise<boolean> {
  if (!interactive) return isFirst && by === 'init';
  return isFirst || typesYes(`Pair an owner on ${title} too?`);
}
