// The stored format of approvals and grants. Each type here is written to the database as JSON, so a change to one
// needs a migration, unless it only adds an optional field. The public types derive from these, in approval.ts.

import type { Drift, Preview } from '../../base/preview.ts';
import type {
  Behaviour,
  CallKind,
  CallOutcome,
  Cause,
  Chat,
  Coverage,
  Display,
  Edit,
  Estimate,
  Facts,
  Identity,
  Origin,
  Scope,
  Session,
  Settlement,
  ToolHints,
  Vote,
} from '../../base/types.ts';

/** Records are values: a change makes a new one, and nested parts are replaced, never edited. */
export interface ApprovalRecord {
  readonly id: string;
  /** Its place in the order of arrival. */
  readonly seq: number;
  readonly ask: Ask;
  readonly presentation: Presentation;
  readonly status: Status;
}

/** What was asked. It is written once, masked; only the `keep` limit and an adoption ever change it. */
export interface Ask {
  agent: string;
  sessionId: string;
  /** True when the request named no session: the id was made up and means nothing to a person. */
  anonymous?: boolean;
  title?: string;
  /** The sessions below the root, down to the asking one. Absent when the root asks. */
  chain?: Required<Session>[];
  turnId?: string;
  callId?: string;
  origin: Origin;
  /** The chat that it came from. */
  chat?: Chat;
  /** Who asked, if the request or its key says so. */
  requester?: Requester;
  /** That chat's admins and members may answer under a rule that names no chat. */
  knownChat?: boolean;
  /** A key that others than the owners may hold said nothing of who asks, so `origin` is only the default. */
  unattributed?: boolean;
  tool: string;
  server?: string;
  hints?: ToolHints;
  facts: Facts;
  /** How many different values the masks in the facts hide, if more than one. */
  distinctSecrets?: number;
  /** What its door measured. */
  preview?: Preview;
  effects: string[];
  estimate: Estimate;
  /** The agent's own words. */
  reason?: string;
  contentHash: string;
  createdAt: number;
  scope: Scope;
  kind: CallKind;
  display?: Display;
  fingerprint: string;
  /** Tells a retry from another call under the same call id. */
  digest: string;
  /** Present if the call holds a secret: which key its digests were keyed with. */
  keyId?: string;
  /** The asker's own rule, which holds where none of ours matches. `window` is the place of its root session. */
  own?: { rule?: string; ownerOnly?: boolean; window: string };
  /** The asker's `canAnswer` must agree too. Only the asker's process has it. */
  narrowed?: boolean;
  /** The end of the asker's `maxWait`. */
  deadline?: number;
  attached?: boolean;
  /** Its asker has left, and will ask again under the same call id. */
  detached?: boolean;
  /** The asker can show a prompt of its own, perhaps `beside` the card, and its key tells whose keyboard that is. */
  keyboard?: boolean | 'beside';
  /** The asker will run edited arguments. */
  acceptsEdits?: boolean;
  /** The program whose settings judge it. Absent in what a library program stored in format 1. */
  program?: string;
  /** The process that awaits it, and with which it ends. */
  process?: string;
  /** Present if this is no approval. It then has no facts, and never gets a lease. */
  question?: Question;
  keys: Keys;
}

/** The names are anybody's to choose: they are shown, and never matched. */
export interface Requester {
  people: Pick<Vote, 'who' | 'name'>[];
  chatName?: string;
  /** The agent's key is this person's. */
  byKey?: boolean;
}

/** What an agent asks or tells in its own words. */
export interface Question {
  kind: 'question' | 'notice';
  text: string;
  options: { label: string; description?: string }[];
  /** Several options may be chosen. */
  multiple?: boolean;
  /** A notice that stays open for a reply, like a question with no options. */
  takesReply?: boolean;
  /** For a notice of a coding session's turn: how that ended. */
  ending?: TurnEnding;
}

export type TurnEnding = 'finished' | 'failed' | 'stuck';

/** Digests by which an approval is found. */
export interface Keys {
  agent: string;
  session: string;
  /** The sessions above the asking one. */
  parents: string[];
  /** Shared by identical calls under one root session. */
  twin: string;
  call?: string;
  turn?: string;
  replaces?: string;
}

/** How the request is put to people now. Unlike the ask, it can change while the request is open. */
export interface Presentation {
  /** How often it has changed. Absent: never. */
  revision?: number;
  /** The rule that matched. */
  rule?: string;
  /** `asker`: the asker's own `canAnswer` alone decides. Absent when a rule settled it. */
  terms?: Omit<Terms, 'approvers'> & { approvers: Terms['approvers'] | 'asker' };
  /** Whom the terms named, each person with their identities. Another program goes by this, not by its settings. */
  people?: Identity[][];
  /** Its program's limits, which another program goes by too. The last two are there if it is detached. */
  periods?: { leaseMs: number; graceMs: number; waitMs?: number; detachedLeaseMs?: number };
  ownerOnly: boolean;
  /** Where it is asked, unless it is owner-only. */
  chat?: Chat;
  /** Where seats meet it: see `placeOf`. */
  place: string;
  /** For each step of `terms.escalate`: its chat as it was found, and its people, by whom another program goes. */
  escalations?: { chat?: Chat; people: Identity[][] }[];
  /** How many of those steps have been taken. */
  escalated?: number;
  /** The grant that its card offers, masked. */
  grant?: GrantOffer;
  /** What the parts of the call do, from the mildest to the gravest. */
  does?: Behaviour[];
  /** The part that made it ask, masked. */
  cause?: Cause;
  /** While it is queued: the rules that asked about its parts. Null stands for a part that no rule spoke of. */
  matched?: (RuleRef | null)[];
  /** These terms were chosen without the raw call, so the claim must check the votes against the true ones. */
  provisional?: boolean;
}

/** Who may answer and how. Names are resolved again at each tap. */
export interface Terms {
  /** The rule's name, or its place in the file. Absent when no rule matched. */
  rule?: string;
  /** Finds a rule without a name again after a reload has moved it. */
  match?: string;
  /** A list holds names of roles and people, and identities. */
  approvers: 'owners' | 'participants' | string[];
  chat?: Chat;
  askFrom: 'approvers' | 'anyone' | 'unattended';
  quorum: number;
  selfApproval: boolean;
  waitMs?: number;
  remindMs?: number;
  leaseMs?: number;
  /** The text arguments that an approver may change. */
  editable?: string[];
  /** Soonest first. */
  escalate?: Escalation[];
  /** Never stored. These terms stand for this step of their rule's `escalate`. */
  step?: number;
  /** False: the asking chat is not told that the request waits elsewhere. */
  notice?: boolean;
  /** The admins or members of whichever chat asks may answer. */
  anyChat?: boolean;
}

/** More approvers for the same request, so long after its first card. Without a `chat` they are asked in their DMs. */
export interface Escalation {
  afterMs: number;
  to: string[];
  chat?: Chat;
}

/** How much an allow rule lets through in a sliding period. */
export interface Budget {
  /** Finds what has been spent, after a reload too. */
  key: string;
  rule: string;
  /** The argument that is added up. Absent: calls are counted. */
  sum?: string;
  max: number;
  perMs: number;
}

/** What finds a rule again after a reload, and tells whether it has changed. `match` and `content` are digests. */
export interface RuleRef {
  name?: string;
  match: string;
  content: string;
}

export interface GrantOffer {
  /**
   * A digest of the rule and of all that the grant binds but the scope. Calls with equal keys share a grant, and keys
   * that are equal up to a dot are looked up together. For `several`, each part's key, with spaces between. A dot
   * also says that the key digests the call's own values.
   */
  key: string;
  coverage: Coverage;
}

/** How far the request has come. Its fields are grouped by the stage that sets them. */
export interface Status {
  /** When an attached request, or its unclaimed lease, has gone unwatched for too long. */
  abandonAt?: number;
  /** The key of the queue that it joined, if it has no session. */
  queue?: string;
  /** It came in a burst, for which people have been alerted. */
  quiet?: boolean;
  /** The budgets that would have let it through, had they had room. */
  usedUp?: Budget[];

  // From the first push on.
  /** When the wait began. It is absent, like `expiresAt`, until the card is pushed. */
  pushedAt?: number;
  expiresAt?: number;
  /** Set while all its cards still queue in the outbox: when it ends if none has been sent. */
  sendBy?: number;
  pushes: Push[];
  /** Where seats meet it besides its presentation's `place`. */
  otherPlaces?: string[];
  /** Some surface keeps a card of it in the outbox. */
  outboxed?: boolean;
  /** The other requests under which the outbox keeps a list that shows this one. */
  listedUnder?: string[];
  /** Every answer that counted, in order. */
  votes: Vote[];
  /** In order. They are kept here so that no change of the presentation can lose them. */
  edits?: Edit[];
  /** How many other requests are open in its queue, if it is the oldest there. It is counted up to `MAX_BATCH`. */
  behind?: number;
  /** Set while nobody holds the card. */
  graceUntil?: number;
  /** Why the last card that failed could not be delivered. */
  undelivered?: string;

  // Once it has settled.
  settlement?: Settlement;

  // If it was refused.
  /** For the model. It lacks the note. */
  refusal?: string;
  /** The denier's note. */
  note?: string;
  /** While set, the denier is still typing a note, and the asker's reply is held. */
  noteUntil?: number;
  discarded?: boolean;

  // If it is a question. However it ends, it is never stored as approved: an answered one is `cancelled`, with a reply.
  /** The options that are ticked on its card, where several may be chosen. */
  picked?: number[];
  /** `choices` are indexes of the options. `name` is the display name of who answered. */
  reply?: { choices: number[]; text?: string; name?: string };
  /** Why it ended without a reply, where nothing went wrong. `at-terminal` holds for approvals too, and over any tap. */
  closed?: 'delivered' | 'at-terminal';
  /** It was denied beside a prompt, where a Yes that we have not yet heard of may have come first. */
  mayHaveLost?: true;

  // If it was approved.
  lease?: LeaseState;
  /** What it took from budgets, at the time `at` of each one's ledger. */
  spent?: { key: string; amount: number; at: number }[];
  grantId?: string;
  /** Where each part of the call had its own grant. */
  otherGrantIds?: string[];
  outcome?: CallOutcome;
  /** Why its door did not run it after all. */
  changed?: Drift;
}

/** One card given to one seat. */
export interface Push {
  seat: string;
  who: Identity;
  received: boolean;
  /** The seat's surface keeps its cards in the outbox. */
  outboxed?: boolean;
  /** It counts as not received only because its person said `away`. */
  away?: boolean;
}

export type LeaseStatus = 'active' | 'claimed' | 'dispatching' | 'consumed' | 'revoked';

/** The moving part of an approval's lease. Its terms are the ask itself. */
interface LeaseState {
  status: LeaseStatus;
  /** The deadline for taking it. A heartbeat never moves this. */
  expiresAt: number;
  /** Whoever is running the call. */
  claimId?: string;
  /** It was taken for an asker that waited, and nothing has come from that asker since. */
  unheard?: true;
  /** The runner's last heartbeat, plus a lease's time. */
  aliveUntil?: number;
}

export interface GrantRecord {
  id: string;
  scope: Scope;
  rule?: string;
  coverage: Coverage;
  issuer: Identity;
  issuerName?: string;
  createdAt: number;
  expiresAt?: number;
  uses: number;
  /** A digest of the scope and the offer's key. */
  capability: string;
  principal: string;
  effects: string[];
  ceiling?: Estimate;
  /** The program that counts its issuer among its owners. Absent in format 1. */
  program?: string;
  /** That program's script, if it is a library program. */
  script?: string;
  /** The programs that it may belong to, and that have run without its issuer: each by its name and script. */
  disownedBy?: string[];
}
