import { findPlatform, PLATFORM_NAMES, spellingsOf } from '../../adapters/platforms.ts';
import { CountersignError } from '../../base/errors.ts';
import { formatIdentity, sameIdentity } from '../../base/identity.ts';
import type { Identity } from '../../base/types.ts';
import { readIdentity } from '../../config/addresses.ts';
import { readVariables } from '../../config/environment.ts';
import type { Settings } from '../../config/settings.ts';
import { loadSettingsFile } from '../../config/settings-file.ts';
import { addOwner, newPairingCode, PAIRING_MS, removeOwner, storedOwners } from '../../library/owners.ts';
import { Roster } from '../../policy/roster.ts';
import { readStore } from '../../store/index.ts';
import { allOwners, peekAtStore } from '../doctor/owners.ts';
import { findStore } from '../find-store.ts';
import { succeed } from '../output.ts';
import { hasTerminal, typesYes } from '../prompts.ts';
import { withEngine } from '../with-engine.ts';

const IN_CONFIGURATION = 'in the configuration (COUNTERSIGN_OWNERS, or owners in countersign.yaml)';

/** `countersign owners`: who approves when no rule says otherwise, and where each comes from. */
export async function listOwners({ json = false }: { json?: boolean }): Promise<number> {
  const settings = readSettings();
  const paired = (await peekAtStore(findStore()))?.paired ?? [];
  const roster = new Roster(settings, paired);
  const sources = { configuration: allOwners(settings), paired: allOwners({ ...settings, owners: [] }, paired) };
  const rows = roster.owners.map((who) => ({
    id: formatIdentity(who),
    name: roster.personOf(who) === formatIdentity(who) ? undefined : roster.personOf(who),
    from: Object.entries(sources).flatMap(([source, owners]) => (has(owners, who) ? source : [])),
  }));
  const width = Math.max(...rows.map(({ id }) => id.length));
  const lines = rows.map(
    ({ id, name, from }) => `${id.padEnd(width)}  ${from.join(' and ')}${name ? ` (${name})` : ''}`,
  );
  return succeed(json ? JSON.stringify(rows) : lines.join('\n') || 'There is no owner yet. Run `countersign init`.');
}

/** `countersign owners add [PERSON]`: without a person, prints a pairing code. */
export async function ownersAdd(person: string | undefined): Promise<number> {
  const who = person === undefined ? undefined : parsePerson(person);
  const paired = await readStore(findStore(), storedOwners);
  if (who && has(paired, who)) return succeed(`${formatIdentity(who)} is an owner already.`);
  const subject = who ? formatIdentity(who) : 'whoever gets the code';
  await requirePerson('Adding an owner', `Let ${subject} approve your agents' calls?`);
  if (who) {
    await withEngine((engine) => addOwner(engine, who));
    return succeed([`${subject} is now an owner.`, findPlatform(who.platform)?.newOwnerNote].filter(Boolean).join(' '));
  }
  const { code } = await withEngine(newPairingCode);
  const ways = spellingsOf('pair').map(
    ({ titles, typed }) => `  ${`${titles.join(', ')}:`.padEnd(17)}${typed} ${code}`,
  );
  return succeed(
    `While the daemon runs, the new owner sends the bot this in a DM. It works once, within ${PAIRING_MS / 60_000} minutes.\n\n` +
      ways.join('\n'),
  );
}

/** `countersign owners remove PERSON`. */
export async function ownersRemove(person: string): Promise<number> {
  const who = parsePerson(person);
  const id = formatIdentity(who);
  const settings = readSettings();
  const paired = await readStore(findStore(), storedOwners);
  if (!has(paired, who)) {
    const problem = has(allOwners(settings), who)
      ? `${id} is ${IN_CONFIGURATION}. Remove them there, then restart the daemon or send it SIGHUP.`
      : `${id} was never paired or added. \`countersign owners\` lists the owners.`;
    throw new CountersignError('bad-request', problem);
  }
  const left = allOwners(
    settings,
    paired.filter((owner) => !sameIdentity(owner, who)),
  );
  // A daemon with no owner prints a pairing code, so this opens the door as adding one does.
  if (left.length === 0) await requirePerson('Removing the last owner', `Without ${id}, nobody can approve.`);
  const gone = allOwners(settings, paired).filter((owner) => !has(left, owner));
  await withEngine(async (engine) => {
    await removeOwner(engine, who);
    await engine.revokeGrants(({ issuer }) => has(gone, issuer));
  });
  if (!has(left, who)) return succeed(`${id} is no longer an owner.`);
  return succeed(`${id} is no longer paired, but is still an owner: see \`countersign owners\`.`);
}

function readSettings(): Settings {
  const cwd = process.cwd();
  return loadSettingsFile(cwd, readVariables({ cwd, env: process.env })).settings;
}

function parsePerson(text: string): Identity {
  const fail = (problem: string): never => {
    throw new CountersignError('bad-request', problem);
  };
  return readIdentity(text, fail, PLATFORM_NAMES);
}

function has(people: Identity[], who: Identity): boolean {
  return people.some((each) => sameIdentity(each, who));
}

/** An agent's shell often runs as the daemon's user, so no flag stands in for the person. */
async function requirePerson(action: string, question: string): Promise<void> {
  if (!hasTerminal()) {
    throw new CountersignError(
      'not-approved',
      `${action} is for a person to do, in their own terminal. Nothing was changed.`,
    );
  }
  if (!(await typesYes(question))) throw new CountersignError('not-approved', 'Nothing was changed.');
}
