import type {
  Approval,
  Call,
  CallKind,
  CallOutcome,
  Display,
  Identity,
  JsonObject,
  Scope,
  Settlement,
  Vote,
} from '../../base/types.ts';
import type { GrantOffer, Terms } from './policy-port.ts';

/** The part of an approval that is fixed when it is asked. */
type Shown = Omit<Approval, 'id' | 'state' | 'target' | 'message' | keyof Status>;

/** What was asked. It is written once, masked; only the `keep` limit ever changes it. */
export interface Ask {
  shown: Shown;
  scope: Scope;
  kind: CallKind;
  display?: Display;
  fingerprint: string;
  /** Tells a retry from another call under the same call id. */
  digest: string;
  /** `asker`: the asker's own `canAnswer` alone decides. Absent when a rule settled it. */
  terms?: Omit<Terms, 'approvers'> & { approvers: Terms['approvers'] | 'asker' };
  ownerOnly: boolean;
  /** It is asked in the chat that it came from, and not in one that a rule names. */
  askedInOwnChat: boolean;
  /** The asker's `canAnswer` must agree too. Only the asker's process has it. */
  narrowed?: boolean;
  grantKey?: GrantOffer['key'];
  /** The end of the asker's `maxWait`. */
  deadline?: number;
  attached?: boolean;
  /** The process that awaits it, and with which it ends. */
  process?: string;
  keys: Keys;
}

/** Digests by which an approval is found. */
export interface Keys {
  agent: string;
  session: string;
  /** The sessions above the asking one. */
  parents: string[];
  /** Shared by the cards that count toward one cap. */
  cap: string;
  /** Shared by identical calls under one root session. */
  twin: string;
  /** Where it is asked: see `placeOf`. */
  place: string;
  call?: string;
  turn?: string;
}

/** One card given to one seat. */
export interface Push {
  seat: string;
  who: Identity;
  received: boolean;
  /** The seat's surface keeps its cards in the outbox. */
  outboxed?: boolean;
}

export type LeaseStatus = 'active' | 'claimed' | 'dispatching' | 'consumed' | 'revoked';

/** The moving part of an approval's lease. Its terms are the ask itself. */
interface LeaseState {
  status: LeaseStatus;
  /** The deadline for taking it. A heartbeat never moves this. */
  expiresAt: number;
  /** Whoever is running the call. */
  claimId?: string;
  /** The runner's last heartbeat, plus a lease's time. */
  aliveUntil?: number;
}

export interface Status {
  pushedAt?: number;
  expiresAt?: number;
  pushes: Push[];
  graceUntil?: number;
  /** Why the last card that failed could not be delivered. */
  undelivered?: string;
  /** When an attached request has gone unwatched for too long. */
  abandonAt?: number;
  votes: Vote[];
  settlement?: Settlement;
  /** For the model. It lacks the note. */
  refusal?: string;
  note?: string;
  noteUntil?: number;
  grantId?: string;
  lease?: LeaseState;
  outcome?: CallOutcome;
  /** Some surface keeps a card of it in the outbox. */
  outboxed?: boolean;
  discarded?: boolean;
}

/** Records are values: a change makes a new one, and nested parts are replaced, never edited. */
export interface ApprovalRecord {
  readonly id: string;
  /** Its place in the order of arrival. */
  readonly seq: number;
  readonly ask: Ask;
  readonly status: Status;
}

export function isPending({ status }: ApprovalRecord): boolean {
  return status.settlement === undefined;
}

/** Approved, and nobody is running it or has run it. */
export function awaitsRunner({ status }: ApprovalRecord): boolean {
  return status.outcome === undefined && (status.lease?.status === 'active' || status.lease?.status === 'claimed');
}

/** Refused, or approved and its outcome is known. */
export function isOver({ status }: ApprovalRecord): boolean {
  return status.settlement !== undefined && (!status.lease || status.outcome !== undefined);
}

/** Whether its asker can be told how it ended. */
export function canTellAsker(record: ApprovalRecord): boolean {
  return !isPending(record) && record.status.noteUntil === undefined;
}

export function messageFor({ status }: ApprovalRecord): string | undefined {
  return status.note === undefined ? status.refusal : `${status.refusal} Their note: ${status.note}`;
}

export function callOf(ask: Ask, tool: string, args: JsonObject): Call {
  const { server, effects, estimate } = ask.shown;
  return { scope: ask.scope, kind: ask.kind, tool, args, display: ask.display, server, effects, estimate };
}

export function toApproval(record: ApprovalRecord): Approval {
  const { votes, pushedAt, expiresAt, settlement, note, noteUntil, outcome } = record.status;
  return {
    id: record.id,
    state: settlement?.state ?? 'pending',
    target: 'tool',
    ...record.ask.shown,
    votes,
    pushedAt,
    expiresAt,
    settlement,
    message: messageFor(record),
    note,
    noteUntil,
    outcome,
  };
}

const NEVER = Number.MAX_SAFE_INTEGER;

/** When time alone will next change it. Every record that can still change has one. */
export function dueAt(record: ApprovalRecord): number | undefined {
  const { expiresAt, graceUntil, abandonAt, noteUntil, lease, outcome } = record.status;
  if (isPending(record)) {
    return Math.min(expiresAt ?? record.ask.deadline ?? NEVER, graceUntil ?? NEVER, abandonAt ?? NEVER);
  }
  if (!lease || outcome !== undefined) return noteUntil;
  return lease.aliveUntil ?? Math.min(lease.expiresAt, abandonAt ?? NEVER);
}
