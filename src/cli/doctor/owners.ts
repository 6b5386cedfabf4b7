import { CountersignError } from '../../base/errors.ts';
import type { Identity } from '../../base/types.ts';
import type { Settings } from '../../config/settings.ts';
import { storedOwners } from '../../library/owners.ts';
import { Roster } from '../../policy/roster.ts';
import { readStore, type StoreLocation } from '../../store/index.ts';

/** What a store holds that decides who is asked. Undefined if no daemon has made the store yet. */
export async function peekAtStore(
  location: StoreLocation,
  options?: { checked: boolean },
): Promise<{ paired: Identity[]; paused: boolean } | undefined> {
  try {
    return await readStore(
      location,
      async (reader) => ({
        paired: await storedOwners(reader),
        paused: (await reader.head()).paused,
      }),
      options,
    );
  } catch (error) {
    if (error instanceof CountersignError && error.message.startsWith('There is no store')) return undefined;
    throw error;
  }
}

/** Those of the configuration and those who paired, each with all their identities. */
export function allOwners(settings: Settings, paired: Identity[] = []): Identity[] {
  return new Roster(settings, paired).owners;
}
