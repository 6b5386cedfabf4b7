import { sameIdentity } from '../../base/identity.ts';
import type { Identity } from '../../base/types.ts';
import type { Writer } from '../../core/engine.ts';
import type { AnswerResult } from '../../core/model/answer.ts';
import type { Seat } from '../../core/model/seats.ts';
import type { Collection } from '../../core/model/store-port.ts';
import type { Address, Note, Tap } from '../adapter.ts';
import type { Bot } from '../bot.ts';
import { type Card, type CardItem, isSamePost, type Job, loadJob, updateCard } from '../outbox/cards.ts';
import { destinationOf } from '../outbox/delivery.ts';
import { directSeat, identityOf, seatsOf, windowSeat } from '../routing.ts';
import type { Shared } from '../shared.ts';
import type { CardAction, Notice } from '../views/types.ts';

interface Prompt {
  approvalId: string;
  who: Identity;
  at: number;
}

// Long after the asker has moved on, so that a late note is told so and not met with silence.
const PROMPTS: Collection<Prompt> = { name: 'note-prompt', expiryOf: (prompt) => prompt.at + 7 * 86_400_000 };

export interface Decided {
  notice: Notice;
  /** The approval that waits for the tapper's note. */
  wantsNote?: string;
  /** The card, if the tap showed a copy of it that we did not know. */
  item?: CardItem;
}

/** The tapper's seat, if the tap comes from the chat that the card was sent to. */
function seatAt(shared: Shared, bot: Bot, { item, record }: Job, tap: Tap): Seat | undefined {
  const { userId } = tap.user;
  const to = destinationOf(shared, bot, item.body);
  const { chat } = record.presentation;
  if (!bot.keys.includes(item.account)) return undefined;
  if ('userId' in to) return tap.direct && to.userId === userId ? directSeat(chat ?? bot, userId) : undefined;
  return chat && isIn(bot, tap.chat, to) ? windowSeat(chat, userId) : undefined;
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
  if (!isNew || !(vouched || engine.configurationAllows(record, seat.who))) return undefined;
  return updateCard(writer, item.id, ({ copies }: Card) => ({ copies: [...copies, { posted, shows: '' }] }));
}

function noticeOf(result: AnswerResult, action: CardAction, stillOpen: boolean): Notice {
  if (!result.ok) {
    if (result.refusal !== 'approval-settled') return result.refusal;
    return result.state && result.state !== 'pending' ? `already-${result.state}` : 'not-found';
  }
  if (action === 'approve') return stillOpen ? 'voted' : 'approved';
  return action === 'deny' || action === 'deny-note' ? 'denied' : 'granted';
}

/** Judges a tap on a card. The token only finds the card: the core decides whether this person's answer counts. */
export function decide(
  shared: Shared,
  bot: Bot,
  tap: Tap,
  { action, token }: { action: CardAction; token: string },
): Promise<Decided> {
  return shared.engine.write<Decided>(async (writer) => {
    await shared.movedChats.load(writer.tx);
    const job = await loadJob(writer.tx, token);
    const seat = job && seatAt(shared, bot, job, tap);
    if (!job || !seat) return { notice: 'not-found' };
    // First, so that the tapper is present for the request that their answer lets out of the queue.
    await writer.reportActivity(seatsOf(shared, bot, tap));
    const { id: approvalId, ask } = job.record;
    const noteFollows = action === 'deny-note';
    const decision = noteFollows ? 'deny' : action;
    const result = await writer.answer(seat, {
      approvalId,
      decision,
      contentHash: ask.contentHash,
      noteFollows,
      name: tap.user.name,
    });
    const item = await learnCopy(shared, writer, job, seat, tap);
    const stillOpen = !(await writer.tx.approval(approvalId))?.status.settlement;
    return {
      notice: noticeOf(result, action, stillOpen),
      wantsNote: result.ok && noteFollows ? approvalId : undefined,
      item,
    };
  });
}

/** Asks the denier for their note. If they cannot be asked, the asker is not kept waiting for it. */
export async function promptForNote({ engine, views }: Shared, bot: Bot, tap: Tap, approvalId: string): Promise<void> {
  const who = identityOf(bot, tap);
  try {
    const ref = await tap.promptNote(views.notePrompt(engine.newId()));
    await engine.write(async ({ tx, now }) => tx.put(PROMPTS, `${bot.key} ${ref}`, { approvalId, who, at: now }));
  } catch (error) {
    await engine.write((writer) => writer.addNote(approvalId, who));
    throw error;
  }
}

/** The approval whose prompt this text answers, if that prompt was put to its writer. */
export async function promptedFor({ engine }: Shared, bot: Bot, note: Note): Promise<string | undefined> {
  const prompt = await engine.store.document(PROMPTS, `${bot.key} ${note.ref}`);
  return prompt && sameIdentity(prompt.who, identityOf(bot, note)) ? prompt.approvalId : undefined;
}

export async function takeNote({ engine }: Shared, bot: Bot, note: Note, approvalId: string): Promise<Notice> {
  const taken = await engine.write((writer) => writer.addNote(approvalId, identityOf(bot, note), note.text));
  return taken ? 'note-taken' : 'note-late';
}
