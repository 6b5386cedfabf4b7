import type { CallKind, Estimate, Identity, JsonObject, Scope } from '../../base/types.ts';
import type { ApprovalRecord, LeaseStatus } from './format.ts';

/** The runner enforces all but the ceiling. */
export interface Constraints {
  mounts?: string[];
  network?: string[];
  secrets?: string[];
  ceiling?: Estimate;
}

export interface Lease {
  id: string;
  scope: Scope & { invocationId?: string };
  capability: string;
  /** Who asked. */
  grantee: string;
  /** Who approved. Absent when a rule did. */
  issuer?: Identity;
  effects: string[];
  constraints: Constraints;
  expiresAt?: number;
  /** Remaining. Absent: unlimited. */
  uses?: number;
  /** With one, the lease permits one replay of one invocation and nothing else. */
  fingerprint?: string;
  status: LeaseStatus;
}

/** The call that a runner is about to make. */
export interface Replay {
  tool: string;
  args: JsonObject;
  estimate?: Estimate;
  /** Default: the kind that was asked. */
  kind?: CallKind;
}

export type StandingTerms = Pick<Lease, 'capability' | 'grantee' | 'issuer' | 'expiresAt' | 'uses'> &
  Partial<Pick<Lease, 'effects' | 'constraints'>>;

const OF_APPROVAL = 'lease-';
export const STANDING_PREFIX = 'standing-';

export function isStanding(id: string): boolean {
  return id.startsWith(STANDING_PREFIX);
}

export function sameScope(a: Scope, b: Scope): boolean {
  return a.tenant === b.tenant && a.user === b.user && a.agent === b.agent && a.project === b.project;
}

/** An approval has one lease, so either's id names it. */
export function approvalIdOf(id: string): string {
  return id.startsWith(OF_APPROVAL) ? id.slice(OF_APPROVAL.length) : id;
}

/** A copy, which shares nothing with the record. */
export function leaseOf({ id, ask, status }: ApprovalRecord): Lease | undefined {
  const { tool, agent, effects, estimate } = ask;
  const by = status.settlement?.by;
  return (
    status.lease && {
      id: OF_APPROVAL + id,
      scope: { ...ask.scope, invocationId: id },
      capability: tool,
      grantee: agent,
      issuer: by && { ...by },
      effects: [...effects],
      constraints: { ceiling: { ...estimate } },
      expiresAt: status.lease.expiresAt,
      uses: status.lease.status === 'consumed' ? 0 : 1,
      fingerprint: ask.fingerprint,
      status: status.lease.status,
    }
  );
}
