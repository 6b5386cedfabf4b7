import { formatIdentity, isGroup } from '../base/identity.ts';
import type { Identity } from '../base/types.ts';
import type { Directory } from '../policy/types.ts';
import { readIdentity } from './addresses.ts';
import { readGroup } from './groups.ts';
import { type Fail, nearest, type Path, quote } from './mistakes.ts';
import type { WrittenSettings } from './schema.ts';

export interface Reader {
  at(...path: Path): Fail;
  platforms?: readonly string[];
}

const RESERVED = ['owners', 'participants'];

/** Resolves the names in `people`, `roles` and `owners` to identities. */
export function readDirectory(written: WrittenSettings, reader: Reader): Directory {
  const people = readPeople(written.people, reader);
  const resolve = (list: string[], known: Map<string, Identity[]>, ...path: Path): Identity[] =>
    readMembers(list, [...known.keys()], path, reader).flatMap(
      (entry) => known.get(entry) ?? [readGroup(entry, reader.at(...path)) ?? readIdentity(entry)],
    );

  const roles = new Map<string, Identity[]>();
  for (const [name, list] of Object.entries(written.roles)) {
    checkName(name, reader.at('roles', name));
    if (people.has(name)) reader.at('roles', name)('is also the name of a person; rename one of them');
    const nested = list.find((entry) => Object.hasOwn(written.roles, entry));
    if (nested) reader.at('roles', name)(`a role cannot hold the role ${quote(nested)}; list its people`);
    roles.set(name, resolve(list, people, 'roles', name));
  }
  const owners = resolve(written.owners, new Map([...people, ...roles]), 'owners');
  const group = owners.find(isGroup);
  if (group)
    reader.at('owners')(`${formatIdentity(group)} is a group, and owners are asked in their DMs; list them one by one`);
  return { people, roles, owners };
}

/** A list of names and identities in its clean form. An entry may hold several, separated by commas. */
export function readMembers(list: string[], names: string[], path: Path, reader: Reader): string[] {
  return list.flatMap((entries, index) =>
    splitEntries(entries).map((entry) => {
      const fail = reader.at(...path, index);
      if (names.includes(entry)) return entry;
      if (/[:@]|^\d+$/.test(entry))
        return formatIdentity(readGroup(entry, fail) ?? readIdentity(entry, fail, reader.platforms));
      const guess = nearest(entry, names);
      const fix = guess
        ? `did you mean ${guess}?`
        : 'define it under people or roles, or write an id such as telegram:123';
      return fail(`${quote(entry)} is not a known person or role; ${fix}`);
    }),
  );
}

function splitEntries(text: string): string[] {
  return text
    .split(/[,;\n]/)
    .map((entry) => entry.trim().replace(/^["']|["']$/g, ''))
    .filter(Boolean);
}

function readPeople(written: Record<string, string[]>, reader: Reader): Map<string, Identity[]> {
  const people = new Map<string, Identity[]>();
  const holders = new Map<string, string>();
  for (const [name, list] of Object.entries(written)) {
    const fail = reader.at('people', name);
    checkName(name, fail);
    const identities = list.flatMap(splitEntries).map((entry) => readIdentity(entry, fail, reader.platforms));
    for (const id of identities.map(formatIdentity)) {
      const holder = holders.get(id) ?? name;
      if (holder !== name) fail(`${id} already belongs to ${holder}; an identity is one person, so remove one of them`);
      holders.set(id, name);
    }
    people.set(name, identities);
  }
  return people;
}

function checkName(name: string, fail: Fail): void {
  if (RESERVED.includes(name)) fail('this name has a meaning of its own; choose another');
  if (/[:,;]|^$/.test(name)) fail('a name cannot be empty or hold a colon, comma or semicolon; choose another');
}
