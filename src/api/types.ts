// Made from schemas.ts: change that, then run `npx vitest run test/api -u`.
import type {
  CallKind,
  CallOutcome,
  Chat,
  Consequence,
  Display,
  Estimate,
  Facts,
  Identity,
  JsonObject,
  Origin,
  RunResult,
  Session,
  Source,
  State,
} from '../base/types.ts';

export type {
  CallKind,
  CallOutcome,
  Chat,
  Consequence,
  Display,
  Estimate,
  Facts,
  Identity,
  JsonObject,
  Origin,
  RunResult,
  Session,
  Source,
  State,
};

/** The body of `POST /v1/approvals`. */
export interface AskRequest {
  tool: string;
  args: JsonObject;
  display?: Display;
  /** The MCP server that the tool belongs to. It is shown, and a grant is bound to it. */
  server?: string;
  /** That server's annotations of the tool. Without `readOnly`, a grant covers only these arguments. */
  hints?: {
    readOnly?: boolean;
    destructive?: boolean;
    openWorld?: boolean;
  };
  reason?: string;
  sessionId?: string;
  title?: string;
  /** The sessions above the asking one, root first. */
  parents?: Session[];
  turnId?: string;
  callId?: string;
  origin?: Origin;
  chat?: Chat;
  kind?: CallKind;
  effects?: string[];
  estimate?: Estimate;
  scope?: {
    user?: string;
    project?: string;
  };
  /** A duration. It only shortens the wait, queueing included. */
  maxWait?: string;
  /** Cancel it, or revoke its unclaimed lease, once nobody has waited on it for the grace period. */
  attached?: boolean;
  /** The asker leaves, and comes back with the same `callId`. An approval then stays claimable for days. */
  detached?: boolean;
  /** If it is a `read` or `list` of no secret that no rule asks about or denies, store nothing and answer 412 `no-opinion`. */
  canPass?: boolean;
  /** The asker can show a prompt of its own: with `beside`, while the card is open. The answer says whether it may. */
  keyboard?: true | false | 'beside';
  /** If it would be a card, store nothing and answer 428 `preview-needed`. Then ask again with `preview`. */
  canPreview?: boolean;
  /** What the call would really do. It is shown, and changes no verdict. */
  preview?: Consequence[];
  /** The asker will run edited arguments. Without it there is no `Edit` button. */
  acceptsEdits?: boolean;
  /** A key. This agent's open request with the same key is cancelled, as `superseded`. */
  replaces?: string;
  /** Claim it in this same call if a rule or a grant approves it; with `result`, finish it too. */
  claim?: {
    /** Random, and new for each attempt to run the call. Never an id that workers share. */
    claimId: string;
    result?: 'handed-off';
    /** With `wait`: claim it also if it is approved while this call waits. `result` does not apply then. */
    whenApproved?: boolean;
  };
}

/** An approval as its asker sees it. */
export interface ApprovalView {
  id: string;
  state: State;
  source: Source | null;
  /** Null unless approved by a person or their grant. */
  by: Identity | null;
  /** For the model: why the call was refused and whether to ask again, or what was edited. */
  message: string | null;
  tool: string;
  sessionId: string;
  turnId?: string;
  callId?: string;
  facts: Facts;
  preview?: Consequence[];
  contentHash: string;
  /** Milliseconds since 1970, as are the other times. */
  createdAt: number;
  /** Absent while it is queued. */
  expiresAt?: number;
  /** While set, the denier is typing a note: wait again to get it in `message`. */
  noteUntil?: number;
  /** New values of arguments. Only the call with these applied can be claimed. */
  edits?: Record<string, string>;
  outcome: CallOutcome | null;
}

export interface Claimed {
  claimId: string;
  /** Call `renew` at least this often while the call runs. */
  renewEveryMs: number;
  /** This `claimId` held the lease already. Run the call only if you are retrying a claim that got no answer. */
  repeated?: true;
}

/** The answer to `POST /v1/approvals`. */
export interface Asked extends ApprovalView {
  /** Present if the request's `claim` took the lease. */
  claimed?: Claimed;
  /** The person at the asker's own prompt may answer there. */
  keyboard?: true;
}

export interface ClaimRequest {
  tool: string;
  args: JsonObject;
  estimate?: Estimate;
  claimId?: string;
}

export interface ListQuery {
  state?: State;
  sessionId?: string;
  cursor?: string;
}

export interface ApprovalPage {
  items: ApprovalView[];
  nextCursor: string | null;
}

export interface ApprovalEvent {
  /** Pass it as `lastEventId` to resume after this event. */
  id: string;
  event: 'approval:created' | 'approval:settled';
  /** An approval as its asker sees it. */
  approval: ApprovalView;
}

export interface QuestionOption {
  label: string;
  description?: string;
}

/** The body of `POST /v1/questions`. */
export interface QuestionRequest {
  question: string;
  options?: (string | QuestionOption)[];
  /** Several options may be chosen. */
  multiple?: boolean;
  sessionId?: string;
  title?: string;
  /** The sessions above the asking one, root first. */
  parents?: Session[];
  turnId?: string;
  callId?: string;
  origin?: Origin;
  chat?: Chat;
  /** A duration. It only shortens the wait, queueing included. */
  maxWait?: string;
  /** Cancel it once nobody has waited on it for the grace period. */
  attached?: boolean;
}

/** The body of `POST /v1/notices`. */
export interface NoticeRequest {
  text: string;
  /** Keep it open for a reply, like a question with no options. */
  reply?: boolean;
  sessionId?: string;
  title?: string;
  /** The sessions above the asking one, root first. */
  parents?: Session[];
  turnId?: string;
  callId?: string;
  origin?: Origin;
  chat?: Chat;
  /** A duration. It only shortens the wait, queueing included. */
  maxWait?: string;
  /** Cancel it once nobody has waited on it for the grace period. */
  attached?: boolean;
}

/** A question or a notice as its asker sees it. */
export interface QuestionView {
  id: string;
  /** `delivered`: a notice that takes no reply has reached somebody. */
  state: 'pending' | 'answered' | 'delivered' | 'expired' | 'cancelled';
  answer: {
    /** The labels of the chosen options. */
    choices: string[];
    /** What the person typed. */
    text: string | null;
  } | null;
  /** Who answered. */
  by: Identity | null;
  source: Source | null;
  /** For the model: why there is no answer. */
  message: string | null;
  /** Milliseconds since 1970, as are the other times. */
  createdAt: number;
  /** Absent while it is queued. */
  expiresAt?: number;
}

/** The body of `POST /v1/sessions`. */
export interface SessionReport {
  sessionId: string;
  /** `typed`: a person began a turn there. `resumed`: anything else did. `stuck`: it asks at its terminal. */
  event: 'typed' | 'resumed' | 'stuck' | 'interrupted' | 'finished' | 'failed' | 'ended';
  /** The agent's last words, or what went wrong. */
  text?: string;
  /** It runs where a person may be. Without this it counts as headless. */
  attended?: boolean;
  /** A duration for which the agent can wait for a reply, and then go on with it. */
  replyWithin?: string;
  /** The agent drops any reply beyond so many in a row, so the notice then takes none. */
  replyLimit?: {
    count: number;
    between: 'prompts' | 'calls';
  };
  title?: string;
  origin?: Origin;
  scope?: {
    user?: string;
    project?: string;
  };
}

export interface SessionReceipt {
  /** Present if the agent should wait for a reply to this. */
  notice?: QuestionView;
}
