// Most requests are a coding agent's commands that a rule allows, so each part of those is stored as a short list. A list
// leaves out what is usual or can be computed, and ends with an object of all that differs, so any record comes back whole.
// What counts as usual here is part of the stored format.

import { isDeepStrictEqual } from 'node:util';
import { canonicalJson, copyJson } from '../base/canonical.ts';
import { formatIdentity } from '../base/identity.ts';
import type { CallOutcome, Display, JsonObject } from '../base/types.ts';
import { type Digests, digestRequest } from '../core/model/digests.ts';
import type { ApprovalRecord, Ask, LeaseStatus, Presentation, Status } from '../core/model/format.ts';
import { DAEMON } from '../core/model/program.ts';
import { callOf } from '../core/model/record.ts';
import { OWNERS } from '../core/model/seats.ts';
import { argsOf } from '../text/facts.ts';

/** In a longer ask the list would save little, and its digests would be slow to compute. */
const LONGEST_ASK_CHARS = 8192;
const FOUND_BY_HOOK = ['tasks', 'links', 'home', 'worktree', 'found'];

type AskList = [
  createdAt: number,
  tool: string,
  /** Identities, with commas between. */
  participants: string,
  command?: string,
  cwd?: string,
  /** 0: the same as `cwd`. */
  project?: string | 0,
  sessionId?: string,
  turnId?: string,
  callId?: string,
  title?: string,
  reason?: string,
  maxWaitMs?: number,
  params?: JsonObject,
  agent?: string,
];
type StatusList = [at: number, lease?: LeaseStatus, expiresAt?: number, claimId?: string, outcome?: CallOutcome];

/** Null stands for a field that is usual and absent. */
type Differences = Record<string, unknown>;

function usualAsk(id: string, list: AskList): Omit<Ask, keyof Digests> {
  const [createdAt, tool, people, command, cwd, project, session, turnId, callId, title, reason, ...more] = list;
  const [maxWaitMs, params = {}, agent = 'default'] = more;
  const found = Object.fromEntries(FOUND_BY_HOOK.filter((name) => name in params).map((name) => [name, name]));
  const display: Display = { kind: 'command', command: 'command', cwd: 'cwd', syntax: 'bash', ...found };
  const participants = Array.from(people.matchAll(/([^:,]+):([^,]+)/g), ([, platform = '', userId = '']) => ({
    platform,
    userId,
  }));
  return {
    agent,
    sessionId: session ?? id,
    anonymous: session === undefined || undefined,
    title,
    chain: session?.includes('/') ? [{ id: session, title: title ?? '' }] : undefined,
    turnId,
    callId,
    origin: { kind: 'hand', participants },
    tool,
    facts: { command, cwd, params },
    effects: [],
    estimate: {},
    reason,
    createdAt,
    scope: { tenant: 'default', user: 'default', agent, project: project === 0 ? cwd : project },
    kind: 'dispatch',
    display: command === undefined ? undefined : display,
    deadline: maxWaitMs && createdAt + maxWaitMs,
    attached: maxWaitMs === undefined ? undefined : true,
    keyboard: maxWaitMs === undefined ? undefined : true,
    program: DAEMON,
  };
}

/** They are the true ones unless something was masked or blanked. */
function usualDigests(id: string, ask: Ask): Digests {
  const { sessionId, anonymous, chain, turnId, callId } = ask;
  const call = callOf(ask, ask.tool, argsOf(ask.facts, ask.display));
  const session = anonymous ? undefined : sessionId;
  const parents = chain ? sessionId.split('/', 1) : [];
  return digestRequest(call, canonicalJson(call.args), { id, session, parents, turnId, callId, maskedCallId: callId });
}

function usualStatus([at, status, expiresAt = 0, claimId, outcome]: StatusList): Status {
  const lease = status && { status, expiresAt, claimId };
  return { pushes: [], votes: [], settlement: { state: 'approved', source: 'rule', at }, lease, outcome };
}

function usualPresentation([rule]: [rule?: string]): Presentation {
  return { rule, ownerOnly: true, place: OWNERS };
}

function pack(list: unknown[], usual: object, actual: object): string {
  const [expected, found] = [usual, actual].map((each) => copyJson(each)) as [Differences, Differences];
  const names = Object.keys({ ...expected, ...found }).filter(
    (name) => !isDeepStrictEqual(expected[name], found[name]),
  );
  const values = list.slice(0, list.findLastIndex((value) => value !== undefined) + 1);
  return JSON.stringify([...values, Object.fromEntries(names.map((name) => [name, found[name] ?? null]))]);
}

function unpack<List, Part>(text: string, usual: (list: List, differences: Differences) => Part): Part {
  const stored = JSON.parse(text);
  if (!Array.isArray(stored)) return stored;
  const differences = Object.fromEntries(
    Object.entries(stored.pop()).map(([name, value]) => [name, value ?? undefined]),
  );
  return copyJson({ ...usual(stored.map((value) => value ?? undefined) as List, differences), ...differences });
}

function isAllowed({ settlement }: Status): boolean {
  return settlement?.source === 'rule' && settlement.state === 'approved';
}

export function askText({ id, ask, status }: ApprovalRecord): string {
  const json = JSON.stringify(ask);
  if (!isAllowed(status) || json.length > LONGEST_ASK_CHARS) return json;
  const { createdAt, facts, scope, deadline, agent } = ask;
  const list: AskList = [
    createdAt,
    ask.tool,
    ask.origin.participants.map(formatIdentity).join(),
    facts.command,
    facts.cwd,
    scope.project !== undefined && scope.project === facts.cwd ? 0 : scope.project,
    ask.anonymous ? undefined : ask.sessionId,
    ask.turnId,
    ask.callId,
    ask.title,
    ask.reason,
    deadline && deadline - createdAt,
    Object.keys(facts.params).length > 0 ? facts.params : undefined,
    agent === 'default' ? undefined : agent,
  ];
  return pack(list, Object.assign(usualAsk(id, list), usualDigests(id, ask)), ask);
}

export function presentationText({ presentation, status }: ApprovalRecord): string {
  const list: [string?] = [presentation.rule];
  return isAllowed(status) ? pack(list, usualPresentation(list), presentation) : JSON.stringify(presentation);
}

export function statusText(status: Status): string {
  if (!isAllowed(status)) return JSON.stringify(status);
  const { settlement, lease, outcome } = status;
  const list: StatusList = [settlement?.at ?? 0, lease?.status, lease?.expiresAt, lease?.claimId, outcome];
  return pack(list, usualStatus(list), status);
}

export function readAsk(id: string, text: string): Ask {
  return unpack(text, (list: AskList, differences) => {
    const ask = Object.assign(usualAsk(id, list), differences as Partial<Ask>) as Ask;
    return Object.assign(ask, usualDigests(id, ask));
  });
}

export function readPresentation(text: string): Presentation {
  return unpack(text, usualPresentation);
}

export function readStatus(text: string): Status {
  return unpack(text, usualStatus);
}
