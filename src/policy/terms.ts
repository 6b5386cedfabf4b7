import { isDeepStrictEqual } from 'node:util';
import { formatChat, formatIdentity, isChatGroup } from '../base/identity.ts';
import type { Identity } from '../base/types.ts';
import type { Terms } from '../core/model/format.ts';
import type { Roster } from './roster.ts';
import type { Entry } from './rulebook.ts';

const ASK_OWNERS: Terms = { approvers: 'owners', askFrom: 'approvers', quorum: 1, selfApproval: true };
const OPENNESS: Terms['askFrom'][] = ['approvers', 'anyone', 'unattended'];

/** The terms of the rules that ask, and who may answer under them today. */
export class TermsBook {
  readonly #roster: Roster;
  readonly #terms = new Map<Entry | undefined, Terms>();
  readonly #byName = new Map<string | undefined, Terms>();
  readonly #byMatch = new Map<string | undefined, Terms>();

  constructor(entries: Entry[], roster: Roster) {
    this.#roster = roster;
    for (const entry of entries) {
      const { rule, label } = entry;
      if (rule.action !== 'ask') continue;
      const terms: Terms = { ...rule.terms, rule: label };
      const { match } = entry.ref;
      if (rule.name) this.#byName.set(rule.name, terms);
      else if (terms.approvers !== 'owners' || terms.escalate) terms.match = match;
      if (!this.#byMatch.has(match)) this.#byMatch.set(match, terms);
      this.#terms.set(entry, terms);
    }
  }

  /** The terms for a call whose parts these rules ask about. Undefined stands for a part that no rule speaks of. */
  strictest(entries: (Entry | undefined)[]): Terms {
    const all = entries.map((entry) => this.#terms.get(entry) ?? ASK_OWNERS);
    if (all.length < 2) return all[0] ?? ASK_OWNERS;
    const [first = ASK_OWNERS, ...others] = all.sort(byStrictness);
    const selfApproval = all.every((terms) => terms.selfApproval);
    const openness = Math.min(...all.map(({ askFrom }) => OPENNESS.indexOf(askFrom)));
    const askFrom = OPENNESS[selfApproval ? openness : Math.max(openness, 1)] ?? 'approvers';
    // One team does not answer for what is another's, or the owners'.
    const isContested = others.some(
      (terms) => terms.approvers !== 'participants' && this.approversKey(terms) !== this.approversKey(first),
    );
    const chosen = isContested && first.approvers !== 'owners' ? { ...ASK_OWNERS, quorum: first.quorum } : first;
    const escalate = all.every((terms) => isDeepStrictEqual(terms.escalate, chosen.escalate))
      ? chosen.escalate
      : undefined;
    const editable = chosen.editable?.filter((name) => all.every((terms) => terms.editable?.includes(name)));
    const anyChat = all.every((terms) => terms.anyChat) || undefined;
    return { ...chosen, askFrom, selfApproval, editable, escalate, anyChat };
  }

  /** Equal for terms that name the same approvers. The admins of two chats are not the same. */
  approversKey(terms: Terms): string {
    const { approvers, escalate = [] } = terms;
    const entries = [
      ...(Array.isArray(approvers) ? approvers : []),
      ...escalate.flatMap(({ to, chat }) => (chat ? [] : to)),
    ];
    const chat = this.#roster.identitiesOf(entries).some(isChatGroup) && chatKey(terms);
    return [...[approvers].flat().sort(), ...(chat ? [chat] : [])].join();
  }

  approversOf(stored: Terms, participants: Identity[]): Identity[] {
    if (stored.approvers === 'owners') return this.#roster.resolve(stored, participants);
    const today = this.#byName.get(stored.rule) ?? this.#byMatch.get(stored.match);
    const approvers = this.#stillNamed(stored, today, participants);
    // The card stays where it is, and the admins there are not those whom the rule now means.
    const chatOf = (terms: Terms): string | undefined => chatKey(terms.escalate?.[stored.step ?? -1]) ?? chatKey(terms);
    return today && chatOf(today) !== chatOf(stored) ? approvers.filter((who) => !isChatGroup(who)) : approvers;
  }

  #stillNamed(stored: Terms, today: Terms | undefined, participants: Identity[]): Identity[] {
    const resolve = (terms: Terms): Identity[] => this.#roster.resolve(terms, participants);
    if (stored.step !== undefined) {
      const approvers = today?.escalate?.[stored.step]?.to ?? [];
      return resolve({ ...stored, approvers, selfApproval: stored.selfApproval && !!today?.selfApproval });
    }
    // Code that asks on its own terms names no rule of ours.
    if (!today && !stored.match && stored.approvers === 'participants') return resolve(stored);
    if (today && Array.isArray(today.approvers) && Array.isArray(stored.approvers)) {
      return resolve({
        ...stored,
        approvers: today.approvers,
        selfApproval: stored.selfApproval && today.selfApproval,
      });
    }
    // The rule is gone or asks elsewhere now: only those whom the configuration still trusts remain.
    const trusting = today ? [today] : [ASK_OWNERS, ...this.#terms.values()];
    const trusted = new Set(trusting.flatMap(resolve).map(formatIdentity));
    return resolve(stored).filter((who) => trusted.has(formatIdentity(who)));
  }
}

function chatKey({ chat }: Pick<Terms, 'chat'> = {}): string | undefined {
  return chat && formatChat(chat);
}

function byStrictness(a: Terms, b: Terms): number {
  return (
    b.quorum - a.quorum ||
    Number(a.selfApproval) - Number(b.selfApproval) ||
    breadth(a) - breadth(b) ||
    Number(a.rule === undefined) - Number(b.rule === undefined)
  );
}

function breadth({ approvers }: Terms): number {
  return approvers === 'owners' ? 0 : approvers === 'participants' ? 2 : 1;
}
