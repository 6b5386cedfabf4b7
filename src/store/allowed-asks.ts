// Most requests are a coding agent's commands that a rule allows, so their asks are stored shorter still. The list leaves
// out what is usual or can be computed, and ends with an object of all that differs, so any ask comes back whole.
// What counts as usual here is part of the stored format.

import { isDeepStrictEqual } from 'node:util';
import { canonicalJson, copyJson } from '../base/canonical.ts';
import { formatIdentity } from '../base/identity.ts';
import type { Display, JsonObject } from '../base/types.ts';
import { type Digests, digestRequest } from '../core/model/digests.ts';
import type { ApprovalRecord, Ask } from '../core/model/format.ts';
import { DAEMON } from '../core/model/program.ts';
import { callOf } from '../core/model/record.ts';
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

function differencesOf(usual: object, actual: object): Differences {
  const [expected, found] = [usual, actual].map((each) => copyJson(each)) as [Differences, Differences];
  const names = Object.keys({ ...expected, ...found }).filter(
    (name) => !isDeepStrictEqual(expected[name], found[name]),
  );
  return Object.fromEntries(names.map((name) => [name, found[name] ?? null]));
}

/** Undefined unless a rule allowed it, and it is short. */
export function packShortAsk({ id, ask, status: { settlement } }: ApprovalRecord): unknown[] | undefined {
  const isAllowed = settlement?.source === 'rule' && settlement.state === 'approved';
  if (!isAllowed || JSON.stringify(ask).length > LONGEST_ASK_CHARS) return undefined;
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
  const values = list.slice(0, list.findLastIndex((value) => value !== undefined) + 1);
  return [...values, differencesOf(Object.assign(usualAsk(id, list), usualDigests(id, ask)), ask)];
}

/** Any other list starts with its tool's name. */
export function isShortAsk(stored: unknown): stored is unknown[] {
  return Array.isArray(stored) && typeof stored[0] === 'number';
}

export function unpackShortAsk(id: string, stored: unknown[]): Ask {
  const list = stored.slice(0, -1).map((value) => value ?? undefined) as AskList;
  const named = Object.entries(stored.at(-1) as Differences).map(([name, value]) => [name, value ?? undefined]);
  const differences: Partial<Ask> = Object.fromEntries(named);
  const ask = Object.assign(usualAsk(id, list), differences) as Ask;
  return copyJson(Object.assign(ask, usualDigests(id, ask), differences));
}
