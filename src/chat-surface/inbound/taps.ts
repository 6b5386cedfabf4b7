import type { Writer } from '../../core/engine.ts';
import type { AnswerResult, Refused } from '../../core/model/answer.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import type { Seat } from '../../core/model/seats.ts';
import type { Address, Tap } from '../adapter.ts';
import type { Bot } from '../bot.ts';
import { type Pressed, parseButton } from '../buttons.ts';
import { type Card, type CardItem, isSamePost, type Job, loadJob, shownBy, updateCard } from '../outbox/cards.ts';
import { destinationOf } from '../outbox/delivery.ts';
import { seatAtCard, seatsOf } from '../routing.ts';
import type { Shared } from '../shared.ts';
import type { AnswerAction, Notice } from '../views/types.ts';
import { writeAsMember } from './membership.ts';
import type { Wanted } from './prompts.ts';

export interface Decided {
  notice: Notice;
  /** The tapper is asked for a text, and is not told the notice. */
  wants?: Wanted;
  /** The card, if the tap showed a copy of it that we did not know. */
  item?: CardItem;
}

/** The tapper's seat, if the tap comes from the chat that the card was sent to. */
function seatAt(shared: Shared, bot: Bot, { item, record }: Job, tap: Tap): Seat | undefined {
  const to = destinationOf(shared, bot, item.body);
  const isThere = bot.keys.includes(item.account) && ('userId' in to ? tap.direct : isIn(bot, tap.chat, to));
  return isThere && !item.body.waiting ? seatAtCard(bot, record, item.body.to, tap.user.userId) : undefined;
}

/** A platform may report a thread's card under its parent alone or, where threads are chats, under the thread alone. */
function isIn({ adapter }: Bot, { chatId, threadId }: Address, to: Address): boolean {
  if (chatId === to.chatId) return threadId === undefined || to.threadId === undefined || threadId === to.threadId;
  return !!adapter.threadsAreChats && (threadId ?? chatId) === (to.threadId ?? to.chatId);
}

/** A repeated send can leave a copy whose id we never learnt, until someone taps it. */
function learnCopy(
  { engine }: Shared,
  writer: Writer,
  { item, record }: Job,
  seat: Seat,
  { message: posted, vouched }: Tap,
): Promise<CardItem | undefined> | undefined {
  const isNew = posted && !item.body.copies.some((copy) => isSamePost(copy.posted, posted));
  // Where a client can name any message, only an approver's word makes us edit one.
  if (!isNew || !(vouched || engine.eligibility.configurationAllows(record, seat.who, seat.memberOf))) return undefined;
  return updateCard(writer, item.id, ({ copies }: Card) => ({ copies: [...copies, { posted, shows: '' }] }));
}

export function refusalNotice({ refusal, state, atTerminal }: Refused): Notice {
  if (atTerminal) return 'already-at-terminal';
  // A card always knows its request's hash, so only an edit can have changed it.
  if (refusal === 'hash-mismatch') return 'edited-since';
  if (refusal !== 'approval-settled') return refusal;
  return state && state !== 'pending' ? `already-${state}` : 'not-found';
}

function noticeOf(result: AnswerResult, action: AnswerAction, stillOpen: boolean): Notice {
  if (!result.ok) return refusalNotice(result);
  if (action === 'approve') return stillOpen ? 'voted' : 'approved';
  return action === 'deny' || action === 'deny-note' ? 'denied' : 'granted';
}

/** The requests that a tap on this card may bear on. */
async function recordsAt(
  { engine }: Shared,
  { tx }: Writer,
  { record, listed }: Job,
  action?: string,
): Promise<ApprovalRecord[]> {
  if (action === 'review') return engine.batchOf(record, () => true, tx);
  return listed ?? [record];
}

/**
 * Runs `judge` in one transaction with the tapped card and the tapper's seat. The token only finds the card: the core
 * decides whether this person's answer counts.
 */
export async function onCard(
  shared: Shared,
  bot: Bot,
  tap: Tap,
  token: string,
  judge: (writer: Writer, job: Job, seat: Seat) => Promise<Decided>,
): Promise<Decided> {
  const action = parseButton(tap.data)?.action;
  const outcome = await writeAsMember<Decided>(shared, async (writer) => {
    await shared.movedChats.load(writer.tx);
    const job = await loadJob(writer.tx, token);
    const at = job && seatAt(shared, bot, job, tap);
    if (!job || !at) return { result: { notice: 'not-found' } };
    return {
      seat: at,
      records: await recordsAt(shared, writer, job, action),
      approves: /^(approve|allow)/.test(action ?? ''),
      async run(seat) {
        // First, so that the tapper is present for the request that their answer lets out of the queue.
        await writer.reportActivity(seatsOf(shared, bot, tap));
        const decided = await judge(writer, job, seat);
        const learnt = await learnCopy(shared, writer, job, seat, tap);
        // What the tapper waits for goes first. The scan finds the other.
        return { ...decided, item: decided.item ?? learnt };
      },
    };
  });
  return outcome ?? { notice: 'membership-unknown' };
}

/** Judges a tap that approves or denies. */
export function decide(shared: Shared, bot: Bot, tap: Tap, { action, token }: Pressed<AnswerAction>): Promise<Decided> {
  return onCard(shared, bot, tap, token, async (writer, job, seat) => {
    if (job.item.body.listed) return { notice: 'not-found' };
    const approvalId = job.record.id;
    const noteFollows = action === 'deny-note';
    const decision = noteFollows ? 'deny' : action;
    const result = await writer.answer(seat, {
      approvalId,
      decision,
      contentHash: shownBy(job),
      noteFollows,
      name: tap.user.name,
    });
    const stillOpen = !(await writer.tx.approval(approvalId))?.status.settlement;
    const notice = noticeOf(result, action, stillOpen);
    if (!result.ok || !noteFollows) return { notice };
    const prompt = shared.views.notePrompt(shared.engine.newId());
    return { notice, wants: { approvalId, purpose: { kind: 'note' }, prompt } };
  });
}
