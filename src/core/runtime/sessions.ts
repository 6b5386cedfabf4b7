// The sessions of coding agents: which are live, and when their people hear that a turn has ended.

import { keyOf } from '../../base/canonical.ts';
import { sameIdentity, TERMINAL } from '../../base/identity.ts';
import { maskSecrets } from '../../text/mask.ts';
import { clip } from '../../text/sanitize.ts';
import { type Context, transact } from '../context.ts';
import type { ApprovalRecord, Question, TurnEnding } from '../model/format.ts';
import { onlyTells } from '../model/question.ts';
import { agentKey, isPending } from '../model/record.ts';
import { forgottenAt, isFrom, type LiveSession, SESSIONS, type SessionRecord } from '../model/session.ts';
import { attributed } from '../operations/attribution.ts';
import type { Request } from '../operations/intake.ts';
import { cancel, submit } from '../operations/submit.ts';

const LONGEST_LAST_WORDS = 700;
/** How many of the newest cards, of all sessions, are searched for one session's. */
const CARDS_READ = 100;

/** What an agent's hook says of its session. */
export interface SessionNews extends Pick<SessionRecord, 'id' | 'title' | 'scope' | 'origin'> {
  event: 'typed' | 'resumed' | 'interrupted' | 'ended' | TurnEnding;
  text?: string;
  /** It runs on a terminal or in an editor, where a person may be. */
  attended?: boolean;
  /** How long the agent can wait for a reply, and then go on with it. */
  replyWithinMs?: number;
  /** It drops any reply beyond so many in a row. */
  replyLimit?: { count: number; between: 'prompts' | 'calls' };
}

const STATE_AFTER = {
  typed: 'working',
  resumed: 'working',
  stuck: 'stuck',
  interrupted: 'idle',
  finished: 'idle',
  failed: 'idle',
  ended: 'idle',
} as const;

export class Sessions {
  readonly #context: Context;
  /** By session, what cancels its timer. */
  readonly #timers = new Map<string, () => void>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Takes up the notices that were due when a process stopped. */
  async start(): Promise<void> {
    for (const session of await this.#context.store.documents(SESSIONS)) this.#schedule(session);
  }

  stop(): void {
    for (const cancelTimer of this.#timers.values()) cancelTimer();
    this.#timers.clear();
  }

  /** Resolves to the notice whose reply the agent should wait for, if there is one. */
  async report(news: SessionNews): Promise<ApprovalRecord | undefined> {
    const { store, clock, limits } = this.#context;
    const { event, id, origin } = news;
    const key = keyOf(agentKey(news.scope), id);
    // The card says so already.
    if (event === 'stuck' && (await this.#openCards()).some((card) => isFrom({ key }, card))) return undefined;
    const before = await store.document(SESSIONS, key);
    // Hooks that report no turns still report these.
    if (!before && (event === 'ended' || event === 'interrupted')) return undefined;
    const since = clock.now();
    const typedAt = event === 'typed' ? since : (before?.typedAt ?? 0);
    const { title, scope } = news.title === undefined && before ? before : news;
    const names = { id: maskSecrets(id), title: title && maskSecrets(title) };
    const session: SessionRecord = { key, ...names, scope, origin, state: STATE_AFTER[event], since, typedAt };
    session.replies = await this.#repliesInRow(before, news);
    if (before?.noticeId) await cancel(this.#context, { id: before.noticeId, question: true, sees: () => true });

    let notice: ApprovalRecord | undefined;
    if (limits.idleMs !== undefined && (event === 'finished' || event === 'failed' || event === 'stuck')) {
      const told = { ending: event, text: lastWords(news.text ?? '') };
      const cards = (await store.shown({ which: 'settled', limit: CARDS_READ })).filter((card) =>
        isSinceTyping(session, card),
      );
      const canReply = session.replies < (news.replyLimit?.count ?? Infinity);
      if (!news.attended) {
        if (cards.some(({ ask }) => ask.question?.kind !== 'notice')) await this.#tell(session, told);
      } else if (wasAnsweredInChat(cards))
        notice = await this.#tell(session, told, canReply ? news.replyWithinMs : undefined);
      else session.due = { ...told, at: since + limits.idleMs };
    }
    const awaited = notice?.ask.question?.takesReply && isPending(notice) ? notice : undefined;
    await transact(this.#context, async ({ tx }) => {
      if (event === 'ended') tx.remove(SESSIONS, key);
      else tx.put(SESSIONS, key, { ...session, noticeId: awaited?.id });
    });
    this.#schedule(session);
    return awaited;
  }

  /** Most recently active first. */
  async list(): Promise<LiveSession[]> {
    const { store, clock } = this.#context;
    const stored = (await store.documents(SESSIONS)).filter((session) => clock.now() < forgottenAt(session));
    const open = await this.#openCards();
    const live: LiveSession[] = [];
    for (const session of stored) {
      const { id, title, scope } = session;
      const waitsFor = open.findLast((card) => isFrom(session, card));
      const state = waitsFor ? 'waiting' : (await this.#hasMovedOn(session)) ? 'working' : session.state;
      const since = waitsFor?.ask.createdAt ?? session.since;
      live.push({ id, title, agent: scope.agent ?? 'default', project: scope.project, state, since, waitsFor });
    }
    return live.sort((a, b) => b.since - a.since);
  }

  async #repliesInRow(before: SessionRecord | undefined, { event, replyLimit }: SessionNews): Promise<number> {
    if (!before || event === 'typed') return 0;
    if (replyLimit?.between === 'calls' && (await this.#hasMovedOn(before))) return 0;
    return (before.replies ?? 0) + Number(event === 'resumed' && before.noticeId !== undefined);
  }

  /** Those that wait for an answer. */
  async #openCards(): Promise<ApprovalRecord[]> {
    return (await this.#context.store.shown({ which: 'open', limit: CARDS_READ })).filter((card) => !onlyTells(card));
  }

  /** Whether it has made a call since its last report. No agent says when its own prompt has been answered. */
  async #hasMovedOn({ key, since }: SessionRecord): Promise<boolean> {
    const { store } = this.#context;
    const [seq] = await store.asked({ by: { session: key }, limit: 1 });
    return seq !== undefined && ((await store.approvalAt(seq))?.ask.createdAt ?? 0) > since;
  }

  #schedule({ key, due }: SessionRecord): void {
    const { clock, log } = this.#context;
    this.#timers.get(key)?.();
    this.#timers.delete(key);
    if (!due) return;
    const tell = (): void =>
      void this.#tellIfDue(key, due.at).catch((err) => log.warn({ err }, "A turn's end could not be told"));
    this.#timers.set(key, clock.after(Math.max(due.at - clock.now(), 0), tell));
  }

  async #tellIfDue(key: string, at: number): Promise<void> {
    const { store, limits } = this.#context;
    this.#timers.delete(key);
    // Another replica may have heard from the session meanwhile.
    const session = await store.document(SESSIONS, key);
    if (session?.due?.at !== at) return;
    if (limits.idleMs !== undefined && !(await this.#hasMovedOn(session))) await this.#tell(session, session.due);
    await transact(this.#context, async ({ tx }) => {
      const current = await tx.document(SESSIONS, key);
      if (current?.due?.at === at) tx.put(SESSIONS, key, { ...current, due: undefined });
    });
  }

  async #tell(
    { id, title, scope, origin, since }: SessionRecord,
    { ending, text }: { ending: TurnEnding; text: string },
    replyWithinMs?: number,
  ): Promise<ApprovalRecord> {
    const takesReply = replyWithinMs !== undefined || undefined;
    const question: Question = { kind: 'notice', text, options: [], ending, takesReply };
    const request: Request = {
      call: { scope, kind: 'dispatch', tool: 'notice', args: {}, effects: [], estimate: {} },
      question,
      sessionId: id,
      title,
      origin,
      // Two replicas, or one that restarts, then tell it once.
      callId: `${ending}-${since}`,
      maxWaitMs: replyWithinMs,
      attached: takesReply,
    };
    return (await submit(this.#context, attributed(this.#context, request))).record;
  }
}

/** Masked first: a cut could leave half a secret that no longer looks like one. */
function lastWords(text: string): string {
  const { head, omitted, tail } = clip(maskSecrets(text.trim()), LONGEST_LAST_WORDS);
  return omitted > 0 ? `${head}\n…\n${tail}` : head;
}

function isSinceTyping(session: SessionRecord, card: ApprovalRecord): boolean {
  return isFrom(session, card) && (card.status.settlement?.at ?? 0) >= session.typedAt;
}

function wasAnsweredInChat(newestFirst: ApprovalRecord[]): boolean {
  const last = newestFirst.find(
    ({ status }) => status.closed === 'at-terminal' || status.settlement?.source === 'answer',
  );
  const by = last?.status.closed === 'at-terminal' ? undefined : last?.status.settlement?.by;
  return by !== undefined && !sameIdentity(by, TERMINAL);
}
