import type { Call, Chat, Coverage, Identity } from '../../base/types.ts';

/** Who may answer and how. Plain data: it is stored with the approval and resolved again at each tap. */
export interface Terms {
  /** The rule's name, or its place in the file. Absent when no rule matched. */
  rule?: string;
  /** A list holds names of roles and people, and identities. */
  approvers: 'owners' | 'participants' | string[];
  chat?: Chat;
  askFrom: 'approvers' | 'anyone' | 'unattended';
  quorum: number;
  selfApproval: boolean;
  waitMs?: number;
  remindMs?: number;
  leaseMs?: number;
}

export interface GrantOffer {
  /** A digest of the rule and of all that the grant binds but the scope. Calls with equal keys share a grant. */
  key: string;
  /** Raw text: the core masks it. */
  coverage: Coverage;
}

export type Verdict = (
  | { action: 'allow'; rule: string }
  | { action: 'deny'; rule: string; reason?: string }
  /**
   * Without `grant`, no grant is offered and no stored one applies. `ruled`: a rule asks about some part of the call,
   * even if the terms that won name none.
   */
  | { action: 'ask'; terms: Terms; grant?: GrantOffer; ruled?: boolean }
) & {
  /** If a policy vouches for one invocation, a request with another fingerprint fails. */
  fingerprint?: string;
};

/** The configuration as the core needs it. Every method answers for the configuration of this moment. */
export interface Policy {
  decide(call: Call): Verdict;
  owners(): Identity[];
  isOwner(who: Identity): boolean;
  /** A key that is equal for all identities of one person. */
  personOf(who: Identity): string;
  /** Everyone whom these terms let answer, less the participants if `selfApproval` is off. */
  approversOf(terms: Terms, participants: Identity[]): Identity[];
}
