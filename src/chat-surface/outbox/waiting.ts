// A chat whose request is asked elsewhere gets one message that says so, with no facts. It is kept true like a card.

import type { Chat } from '../../base/types.ts';
import type { Writer } from '../../core/engine.ts';
import { toApproval } from '../../core/model/approval.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import { isPending, windowsOf } from '../../core/model/record.ts';
import { placeOf, type Seat, windowPlace } from '../../core/model/seats.ts';
import type { Collection } from '../../core/model/store-port.ts';
import { routeOf, windowSeat } from '../routing.ts';
import type { Shared } from '../shared.ts';
import type { Elsewhere } from '../views/team.ts';
import type { Card } from './cards.ts';

/** Finds such requests by the chat that they came from, for as long as they can be open. */
const WAITING: Collection<{ id: string; place: string; until?: number }> = {
  name: 'waiting-elsewhere',
  groupOf: ({ place }) => place,
  expiryOf: ({ until }) => until,
};

/** The chat where people typed this request, if they would otherwise see nothing of it. */
export function chatToTell(record: ApprovalRecord): Chat | undefined {
  const { chat, origin, question } = record.ask;
  if (!chat || origin.kind !== 'hand' || question || record.presentation.terms?.notice === false) return undefined;
  // A rule may name a thread by its own id alone.
  const isHere = (window: Chat): boolean =>
    windowPlace(window) === windowPlace(chat) || window.chatId === chat.threadId;
  return windowsOf(record).some(isHere) ? undefined : chat;
}

export function tellChat(
  { engine, bots }: Shared,
  { tx, now }: Pick<Writer, 'tx' | 'now'>,
  { id, status }: ApprovalRecord,
  chat: Chat,
): void {
  const route = routeOf(bots, windowSeat(chat, ''));
  if (!route) return;
  const body: Card = {
    to: route.to,
    seats: [],
    mention: [],
    original: false,
    waiting: true,
    filesSent: 0,
    copies: [],
    failures: 0,
  };
  tx.putOutbox({ id: engine.newId(), approvalId: id, account: route.account, dueAt: now, body });
  tx.put(WAITING, id, { id, place: windowPlace(chat), until: status.expiresAt });
}

/** Only a posted card shows whether the asker's DM is the very chat that they asked in, which needs no telling. */
export async function tellUnlessSameChat(shared: Shared, writer: Writer, id: string, { copies }: Card): Promise<void> {
  const record = await writer.tx.approval(id);
  const chat = record && isPending(record) && chatToTell(record);
  if (!chat || copies.some(({ posted }) => posted.chatId === chat.chatId)) return;
  if (!(await writer.tx.document(WAITING, id))) tellChat(shared, writer, record, chat);
}

export function elsewhere(record: ApprovalRecord): Elsewhere {
  return { approval: toApproval(record), ownerOnly: record.presentation.ownerOnly };
}

/** The open requests that this person typed here, and that are asked elsewhere. */
export async function waitingElsewhere({ engine }: Shared, seat: Seat): Promise<ApprovalRecord[]> {
  const { store, policy } = engine;
  const person = policy.personOf(seat.who);
  const found: ApprovalRecord[] = [];
  for (const { id } of await store.documents(WAITING, placeOf(seat))) {
    const record = await store.approval(id);
    if (!record || !isPending(record) || engine.eligibility.isAudience(record, seat)) continue;
    if (record.ask.origin.participants.some((who) => policy.personOf(who) === person)) found.push(record);
  }
  return found.sort((a, b) => a.seq - b.seq);
}
