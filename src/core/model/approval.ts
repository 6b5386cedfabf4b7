// What code outside the core is shown of the records.

import { copyJson } from '../../base/canonical.ts';
import type { Chat, Coverage, Decision, State } from '../../base/types.ts';
import { contentHashOf, editableOf, shownFacts } from './edits.ts';
import type { ApprovalRecord, Ask, GrantRecord, Presentation, Requester, Status } from './format.ts';
import { messageFor, optionsOf, quorumOf } from './record.ts';

type Asker = 'agent' | 'sessionId' | 'anonymous' | 'title' | 'chain' | 'turnId' | 'callId' | 'origin';
type Action = 'tool' | 'server' | 'facts' | 'effects' | 'estimate' | 'reason' | 'contentHash' | 'createdAt';
type Progress =
  'votes' | 'pushedAt' | 'expiresAt' | 'settlement' | 'note' | 'noteUntil' | 'outcome' | 'edits' | 'behind';

/** An approval as surfaces and observers see it. Its text is masked but not yet sanitised. */
export interface Approval
  extends Pick<Ask, 'preview' | 'display' | 'distinctSecrets' | Asker | Action>,
    Pick<Presentation, 'chat' | 'rule' | 'cause' | 'escalated'>,
    Pick<Status, 'changed' | 'usedUp' | 'mayHaveLost' | Progress> {
  id: string;
  state: State;
  target: 'tool';
  project?: string;
  /** Who asked and where, if the request or its key says so. */
  requester?: Requester & { chat?: Chat };
  options: Decision[];
  /** What `allow-hour` and `allow-always` would cover. Present when they are among the options. */
  grant?: Coverage;
  quorum: number;
  /** The agent took its answer from the keyboard. That holds over `state`, which may be of a tap that came too late. */
  atTerminal?: true;
  /** The arguments that an approver may change, with their values. After an edit, `facts` and `contentHash` are new. */
  editable?: Record<string, string>;
  /** For the model: why the call was refused, and whether to ask again. */
  message?: string;
}

/** A standing permission that an owner gave from a card. */
export type Grant = Omit<GrantRecord, 'capability' | 'principal' | 'effects' | 'program'>;

export function toApproval(record: ApprovalRecord): Approval {
  const { ask, presentation, status } = record;
  return {
    id: record.id,
    state: status.settlement?.state ?? 'pending',
    target: 'tool',
    agent: ask.agent,
    sessionId: ask.sessionId,
    anonymous: ask.anonymous,
    title: ask.title,
    chain: ask.chain,
    turnId: ask.turnId,
    callId: ask.callId,
    origin: ask.origin,
    requester: ask.requester && { ...ask.requester, chat: ask.chat },
    project: ask.scope.project,
    tool: ask.tool,
    server: ask.server,
    facts: shownFacts(record),
    // It was measured for the call as it was asked.
    preview: status.edits ? undefined : ask.preview,
    display: ask.display,
    distinctSecrets: ask.distinctSecrets,
    effects: ask.effects,
    estimate: ask.estimate,
    reason: ask.reason,
    contentHash: contentHashOf(record),
    createdAt: ask.createdAt,
    chat: presentation.chat,
    rule: presentation.rule,
    escalated: presentation.escalated,
    usedUp: status.usedUp,
    cause: status.edits ? undefined : presentation.cause,
    options: optionsOf(record),
    grant: presentation.grant?.coverage,
    quorum: quorumOf(record),
    votes: status.votes,
    editable: editableOf(record),
    edits: status.edits,
    behind: status.behind,
    pushedAt: status.pushedAt,
    expiresAt: status.expiresAt,
    settlement: status.settlement,
    message: messageFor(record),
    note: status.note,
    noteUntil: status.noteUntil,
    outcome: status.outcome,
    atTerminal: status.closed === 'at-terminal' || undefined,
    mayHaveLost: status.mayHaveLost,
    changed: status.changed,
  };
}

/** A copy for a user's code, which must not be able to change what we remember. */
export function publicCopy(record: ApprovalRecord): Approval {
  return copyJson(toApproval(record));
}

export function toGrant({ capability, principal, effects, program, ...grant }: GrantRecord): Grant {
  return grant;
}
