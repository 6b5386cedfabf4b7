import { formatIdentity, parseIdentity, sameIdentity, TERMINAL } from '../base/identity.ts';
import type { Identity } from '../base/types.ts';
import type { Terms } from '../core/model/format.ts';
import type { Directory } from './types.ts';

/** Who is who: the identities behind names, and the person behind an identity. */
export class Roster {
  readonly owners: Identity[];
  readonly #directory: Directory;
  readonly #ownerIds: Set<string>;
  readonly #names = new Map<string, string>();

  constructor(directory: Directory, extraOwners: Identity[] = []) {
    this.#directory = directory;
    for (const [name, identities] of directory.people) {
      for (const who of identities) this.#names.set(formatIdentity(who), name);
    }
    this.owners = this.#withOtherIdentities([...directory.owners, ...extraOwners]);
    this.#ownerIds = new Set(this.owners.map(formatIdentity));
  }

  isOwner(who: Identity): boolean {
    return this.#ownerIds.has(formatIdentity(who));
  }

  /** A name holds no colon, so it never equals the identity of someone who has no name. */
  personOf(who: Identity): string {
    const id = formatIdentity(who);
    return this.#names.get(id) ?? id;
  }

  /** Everyone whom the terms let answer. */
  resolve(terms: Terms, participants: Identity[]): Identity[] {
    let everyone = this.#named(terms.approvers, participants);
    if (terms.quorum > 1) everyone = everyone.filter((who) => !sameIdentity(who, TERMINAL));
    if (terms.selfApproval) return everyone;
    const asking = new Set(participants.map((who) => this.personOf(who)));
    return everyone.filter((who) => !asking.has(this.personOf(who)));
  }

  /** All the identities of these roles, people and identities. */
  identitiesOf(entries: string[]): Identity[] {
    return this.#withOtherIdentities(entries.flatMap((entry) => this.#lookUp(entry)));
  }

  countPeople(identities: Identity[]): number {
    return new Set(identities.map((who) => this.personOf(who))).size;
  }

  #named(approvers: Terms['approvers'], participants: Identity[]): Identity[] {
    if (approvers === 'owners') return this.owners;
    if (approvers === 'participants') return this.#withOtherIdentities(participants);
    return this.identitiesOf(approvers);
  }

  #lookUp(entry: string): Identity[] {
    if (entry === 'owners') return this.owners;
    const who = parseIdentity(entry);
    if (who) return [who];
    return this.#directory.roles.get(entry) ?? this.#directory.people.get(entry) ?? [];
  }

  #withOtherIdentities(identities: Identity[]): Identity[] {
    const all = identities.flatMap((who) => this.#directory.people.get(this.personOf(who)) ?? [who]);
    return [...new Map(all.map((who) => [formatIdentity(who), who])).values()];
  }
}
