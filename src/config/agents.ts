import { isGroup } from '../base/identity.ts';
import type { NamedAgent } from '../core/model/agents.ts';
import { Roster } from '../policy/roster.ts';
import type { Directory } from '../policy/types.ts';
import { type Reader, readMembers } from './directory.ts';
import { quote } from './mistakes.ts';
import type { WrittenSettings } from './schema.ts';

export interface AgentSettings extends NamedAgent {
  keyEnv: string[];
  tenant: string;
  notify?: { url: string; secretEnv: string };
}

type Written = WrittenSettings['agents'];

function readAsker({ by, unattended }: Written[string], directory: Directory, reader: Reader): NamedAgent {
  if (by === undefined) return unattended ? { origin: { kind: 'autonomous', participants: [] } } : {};
  const fail = reader.at('by');
  if (unattended) fail('cannot go with unattended: true; a key is one person’s or a job’s, so remove one of them');
  if (directory.roles.has(by)) fail(`${quote(by)} is a role; name the one person whose key this is`);
  const entries = readMembers([by], [...directory.people.keys()], [], { ...reader, at: () => fail });
  if (entries.length !== 1) fail('name the one person whose key this is, and give each person an agent of their own');
  const roster = new Roster(directory);
  const participants = roster.identitiesOf(entries);
  if (participants.some(isGroup)) fail(`${quote(by)} is a group; name the one person whose key this is`);
  const person = roster.personOf(participants[0] ?? fail(`${quote(by)} has no identity; list one under people`));
  return { origin: { kind: 'hand', participants }, name: directory.people.has(person) ? person : undefined };
}

export function readAgents(written: Written, directory: Directory, reader: Reader): Record<string, AgentSettings> {
  return Object.fromEntries(
    Object.entries(written).map(([name, agent]) => {
      const inAgent: Reader = { ...reader, at: (...path) => reader.at('agents', name, ...path) };
      const { keyEnv, tenant, notify } = agent;
      return [name, { keyEnv, tenant, notify, ...readAsker(agent, directory, inAgent) }];
    }),
  );
}
