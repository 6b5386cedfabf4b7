// What the core needs of the rules and the people in the configuration.

import type { Behaviour, Call, Cause, Identity } from '../../base/types.ts';
import type { Budget, GrantOffer, RuleRef, Terms } from './format.ts';

export interface Charge {
  budget: Budget;
  amount: number;
}

export type Verdict =
  /** It holds only if each of the `charges` fits its budget. */
  (
    | { action: 'allow'; rule: string; charges?: Charge[] }
    /** `split`: no rule denies it, but its parts are for different approvers. */
    | { action: 'deny'; rule: string; reason?: string; split?: boolean }
    /**
     * `grant`: what is offered, and what stored grants must cover. Its coverage is raw text, which the core masks.
     * `formerGrant`: what a grant from format 1 must hold to cover the whole call instead.
     * `matched`: the rule that asks about each part of the call, even if the terms that won name none.
     * `does`: what the parts of the call do, from the mildest to the gravest.
     */
    | {
        action: 'ask';
        terms: Terms;
        grant?: GrantOffer;
        formerGrant?(): { key: string; effects: string[] } | undefined;
        matched: (RuleRef | null)[];
        does?: Behaviour[];
        cause?: Cause;
      }
  ) & {
    /** If a policy vouches for one invocation, a request with another fingerprint fails. */
    fingerprint?: string;
    /** The call is a read or a search that touches no secret, and no rule asks about it or denies it. */
    onlyLooks?: boolean;
  };

/** Who is who. */
export interface People {
  isOwner(who: Identity): boolean;
  /** A key that is equal for all identities of one person. */
  personOf(who: Identity): string;
}

/** The configuration as the core needs it. Every method answers for the configuration of this moment. */
export interface Policy extends People {
  /** The rules of the budgets that are `usedUp` do not match. */
  decide(call: Call, usedUp?: Budget[]): Verdict;
  /** As if every budget were used up, and without what only a card or a grant needs: no `grant`, `does` or `cause`. */
  decideBriefly(call: Call): Verdict;
  budgets(): Budget[];
  /** For a call whose arguments are no longer known: what has become of the rules that it matched. It offers no grant. */
  decideAgain(call: Omit<Call, 'args'>, matched: (RuleRef | null)[]): Verdict;
  owners(): Identity[];
  /** Everyone whom these terms let answer, less the participants if `selfApproval` is off. */
  approversOf(terms: Terms, participants: Identity[]): Identity[];
}
