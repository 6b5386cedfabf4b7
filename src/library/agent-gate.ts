import type {
  ApprovalEvent,
  ApprovalPage,
  ApprovalView,
  Asked,
  AskRequest,
  CallOutcome,
  Claimed,
  ClaimRequest,
  ListQuery,
  RunResult,
  SessionReceipt,
  SessionReport,
} from '../api/types.ts';
import { keyOf } from '../base/canonical.ts';
import { parseDuration } from '../base/duration.ts';
import { CountersignError } from '../base/errors.ts';
import type { Drift, Scope } from '../base/types.ts';
import type { AskOptions, Gate, WaitOptions } from '../client/gate.ts';
import type { Engine, Request } from '../core/engine.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import type { Target, Visibility } from '../core/model/record.ts';
import { agentKey, isVisibleTo } from '../core/model/record.ts';
import { eventsAfter, placeAfter } from './events.ts';
import { AgentQuestions } from './question-gate.ts';
import { toView } from './view.ts';

export type Agent = Required<Pick<Scope, 'tenant' | 'agent'>>;

interface Awaiting {
  /** The request ends with this process. Otherwise it waits in the store. */
  awaited?: boolean;
  onWait?(pending: Asked, created: boolean): AbortSignal | undefined;
}

const PAGE_ITEMS = 50;
const PAGE_CHARS = 8 * 1024 * 1024;
const HEARTBEATS_PER_LEASE = 3;

export function toRequest({ tenant, agent }: Agent, input: AskRequest): Request {
  const { tool, args, display, server, hints, kind = 'dispatch', effects = [], estimate = {}, scope, maxWait } = input;
  const { reason, sessionId, title, parents, turnId, callId, origin, chat, attached, canPreview, preview } = input;
  const callScope = { tenant, user: scope?.user ?? 'default', agent, project: scope?.project };
  const call = { scope: callScope, kind, tool, args, display, server, hints, effects, estimate };
  const maxWaitMs = maxWait === undefined ? undefined : parseDuration(maxWait);
  return {
    call,
    reason,
    sessionId,
    title,
    parents,
    turnId,
    callId,
    origin,
    chat,
    attached,
    detached: input.detached,
    acceptsEdits: input.acceptsEdits,
    replaces: input.replaces,
    maxWaitMs,
    canPass: input.canPass,
    canPreview,
    preview,
  };
}

/** Whether a key tells who sits at its agent's keyboard. The local key is its owners'. */
function knowsItsPerson(engine: Engine, { agent }: Agent): boolean {
  const origin = engine.namedAgent(agent)?.origin;
  return origin ? origin.kind === 'hand' : agent === 'default';
}

/** All that one agent can do: ask, wait, claim and cancel, within its own scope. Its input is already checked. */
export class AgentGate {
  /** Equal for all gates of one agent. */
  readonly key: string;
  readonly questions: AgentQuestions;
  readonly #engine: Engine;
  readonly #agent: Agent;
  readonly #sees: Visibility = (ask) => ask.keys.agent === this.key;

  constructor(engine: Engine, agent: Agent) {
    this.#engine = engine;
    this.#agent = agent;
    this.key = agentKey(agent);
    this.questions = new AgentQuestions(engine, this.key, (input) => toRequest(agent, input));
  }

  async ask(
    input: AskRequest,
    options: Omit<AskOptions, 'onWait'> & Awaiting = {},
  ): Promise<{ asked: Asked; created: boolean }> {
    const { canAnswer, awaited, signal, onWait, waitMs = 0 } = options;
    const { claim } = input;
    const keyboard = input.keyboard && knowsItsPerson(this.#engine, this.#agent) && input.keyboard;
    const request = Object.assign(toRequest(this.#agent, input), { canAnswer, awaited, keyboard });
    const unclaimed = (record: ApprovalRecord): Asked => {
      const asked: Asked = toView(record);
      if (keyboard && this.#engine.eligibility.keyboardMayAnswer(record)) asked.keyboard = true;
      return asked;
    };
    const { record, created, claimed, repeated } = await this.#engine.ask(request, {
      waitMs,
      signal,
      claim,
      onWait: onWait && ((pending, isNew) => onWait(unclaimed(pending), isNew)),
    });
    const asked: Asked = claimed ? toView(record) : unclaimed(record);
    if (claim && claimed) asked.claimed = this.#claimed(record, claim.claimId, repeated);
    return { asked, created };
  }

  async get(id: string, { waitMs = 0, signal }: WaitOptions = {}): ReturnType<Gate['get']> {
    return toView(await this.#engine.get(this.#target(id), { waitMs, signal }));
  }

  async cancel(id: string): Promise<ApprovalView> {
    return toView(await this.#engine.cancel(this.#target(id)));
  }

  async answeredAtTerminal(id: string, outcome?: CallOutcome): Promise<ApprovalView> {
    return toView(await this.#engine.answeredAtTerminal(this.#target(id), outcome));
  }

  async reportSession(report: SessionReport): Promise<SessionReceipt> {
    const { event, text, attended, replyWithin, replyLimit, ...session } = report;
    const { call, title, origin } = toRequest(this.#agent, { ...session, tool: event, args: {} });
    const replyWithinMs = replyWithin === undefined ? undefined : parseDuration(replyWithin);
    const news = { id: session.sessionId, title, scope: call.scope, origin, event, text, attended, replyWithinMs };
    const notice = await this.#engine.sessions.report({ ...news, replyLimit });
    return { notice: notice && (await this.questions.get(notice.id)) };
  }

  async claim(id: string, { claimId = this.#engine.newId(), ...replay }: ClaimRequest): Promise<Claimed> {
    const { record, repeated } = await this.#engine.claim(this.#target(id), replay, claimId);
    return this.#claimed(record, claimId, repeated);
  }

  async renew(id: string, claimId: string): Promise<ApprovalView> {
    return toView(await this.#engine.renew(this.#target(id), claimId));
  }

  async release(id: string, claimId: string, changed?: Drift): Promise<ApprovalView> {
    return toView(await this.#engine.release(this.#target(id), claimId, changed));
  }

  async finish(id: string, claimId: string, result: RunResult): Promise<ApprovalView> {
    return toView(await this.#engine.finish(this.#target(id), claimId, result));
  }

  endTurn(turnId: string, sessionId?: string): Promise<number> {
    return this.#engine.endTurn(this.key, turnId, sessionId);
  }

  /** Newest first. */
  async list({ state, sessionId, cursor }: ListQuery): Promise<ApprovalPage> {
    const { store } = this.#engine;
    const last = cursor === undefined ? undefined : await store.approval(cursor);
    if (cursor !== undefined && !(last && this.#sees(last.ask))) {
      throw new CountersignError('bad-request', '`cursor` is not one that this list gave. Use its `nextCursor`.');
    }
    // A request that named no session is a session of its own, under its id.
    const alone = sessionId === undefined || last ? undefined : await store.approval(sessionId);
    if (isVisibleTo(this.#sees, alone) && alone.ask.anonymous) {
      return { items: [toView(alone)].filter((view) => !state || view.state === state), nextCursor: null };
    }
    const by = sessionId === undefined ? { agent: this.key } : { session: keyOf(this.key, sessionId) };
    const seqs = await store.asked({ by, state, beforeSeq: last?.seq, limit: PAGE_ITEMS + 1 });
    const items: ApprovalView[] = [];
    let chars = 0;
    for (const seq of seqs) {
      if (items.length === PAGE_ITEMS || chars > PAGE_CHARS) return { items, nextCursor: items.at(-1)?.id ?? null };
      const record = await store.approvalAt(seq);
      const view = record && toView(record);
      // It may have settled since the first read.
      if (!view || (state && view.state !== state)) continue;
      items.push(view);
      chars += JSON.stringify(view.facts).length;
    }
    return { items, nextCursor: seqs.length > PAGE_ITEMS ? (items.at(-1)?.id ?? null) : null };
  }

  /** The events after that one, or else from now on, until the signal aborts. */
  async events(
    signal: AbortSignal,
    lastEventId?: string,
  ): Promise<{ startId: string; events: AsyncIterable<ApprovalEvent> }> {
    const place = await placeAfter(this.#engine, lastEventId);
    return { startId: String(place), events: eventsAfter(this.#engine, this.#agent, place, signal) };
  }

  #target(id: string): Target {
    return { id, sees: this.#sees };
  }

  #claimed(record: ApprovalRecord, claimId: string, repeated: boolean): Claimed {
    const renewEveryMs = Math.ceil(this.#engine.leaseMsOf(record) / HEARTBEATS_PER_LEASE);
    return repeated ? { claimId, renewEveryMs, repeated } : { claimId, renewEveryMs };
  }
}
