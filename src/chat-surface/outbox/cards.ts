import { keyOf } from '../../base/canonical.ts';
import type { Engine, Writer } from '../../core/engine.ts';
import type { Shown } from '../../core/model/answer.ts';
import { contentHashAt, editionOf } from '../../core/model/edits.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import { onlyTells } from '../../core/model/question.ts';
import { isPending } from '../../core/model/record.ts';
import type { OutboxItem, Reader } from '../../core/model/store-port.ts';
import type { Destination, Posted } from '../adapter.ts';

/** One message that shows a card. A send that had to be repeated can leave more than one. */
interface Copy {
  posted: Posted;
  /** The `stampOf` what it shows. Empty if unknown. */
  shows: string;
}

/** One approval's card in one chat. Its id is the random token on its buttons. */
export interface Card {
  to: Destination;
  /** The key of the agent that asked, by which cards take turns. */
  agent?: string;
  /** The keys of the seats that it was pushed to. */
  seats: string[];
  /** The users whom it names as approvers. */
  mention: string[];
  /** False for a copy that someone asked for: it alerts nobody. */
  original: boolean;
  /** It alerts nobody either: an earlier card of its burst has. */
  quiet?: boolean;
  /** How often the call had been edited when this card was made. An edit makes new cards, with new tokens. */
  edition?: number;
  /** Makes it a review: the requests that it lists, as they were then. */
  listed?: Shown[];
  /** Makes it the message that tells the asking chat that its request waits elsewhere. */
  waiting?: boolean;
  /** It goes to the asker's own DM. Once it is there, the asking chat is told, unless that is this DM. */
  thenTell?: boolean;
  filesSent: number;
  copies: Copy[];
  /** Calls in a row that did not go through, and when the first of them began. */
  failures: number;
  failingSince?: number;
  /** Sending was given up. */
  failed?: boolean;
  remindAt?: number;
}

export type CardItem = OutboxItem<Card>;

/** A card, and the approval that it must show. */
export interface Job {
  item: CardItem;
  record: ApprovalRecord;
  /** For a review: the requests that it lists, as they are now. */
  listed?: ApprovalRecord[];
}

export type Delivery = { call: 'send' | 'remind' } | { call: 'edit'; copy: Copy };

const PAGE = 500;

/** Changes whenever the card's text would. */
export function stampOf({ item: { body }, record, listed }: Job): string {
  // How many wait behind a request is not in a list.
  const inList = (one: ApprovalRecord): string =>
    stampFor({ ...one, status: { ...one.status, behind: undefined } }, body);
  return listed ? keyOf(listed.map(inList)) : stampFor(record, body);
}

function stampFor({ ask, status }: ApprovalRecord, { waiting }: Card): string {
  if (waiting) return status.settlement?.state ?? 'open';
  if (onlyTells({ ask })) return 'told';
  if (status.closed === 'at-terminal') return [status.closed, status.outcome].join();
  if (ask.question) return status.settlement ? 'ended' : ['open', ...(status.picked ?? [])].join();
  const stamp = [status.settlement?.state ?? 'open', status.votes.length, status.outcome, status.note?.length].join();
  return !status.settlement && (status.behind || status.edits)
    ? [stamp, status.behind, status.edits?.length].join()
    : stamp;
}

/** The hash of the edition that this card shows. */
export function shownBy({ item, record }: Job): string {
  return contentHashAt(record.ask, item.body.edition ?? 0);
}

/** The call has been edited since this card was made. */
export function isOutdated(card: Card, record: ApprovalRecord): boolean {
  return !card.listed && !card.waiting && (card.edition ?? 0) !== editionOf(record);
}

export function isSamePost(a: Posted, b: Posted): boolean {
  return a.chatId === b.chatId && a.messageId === b.messageId;
}

export function nextReminder(
  card: Pick<Card, 'original'>,
  { presentation }: ApprovalRecord,
  now: number,
): number | undefined {
  const everyMs = presentation.terms?.remindMs;
  return card.original && everyMs ? now + everyMs : undefined;
}

/** The next call that would make the card true. A card that ended before it was sent is never sent. */
export function nextDelivery(job: Job, now: number): Delivery | undefined {
  const {
    item: { body: card },
    record,
    listed = [record],
  } = job;
  const open = listed.some(isPending) && !isOutdated(card, record);
  // A notice ends when it reaches one chat, and is still owed to the others.
  const owed = open || (record.status.closed === 'delivered' && now < (record.status.expiresAt ?? 0));
  if (card.copies.length === 0) return owed && !card.failed ? { call: 'send' } : undefined;
  const copy = card.copies.find(({ shows }) => shows !== stampOf(job));
  if (copy) return { call: 'edit', copy };
  return open && now >= (card.remindAt ?? Infinity) ? { call: 'remind' } : undefined;
}

export async function loadJob(reader: Reader, id: string): Promise<Job | undefined> {
  const item = await reader.outboxItem<Card>(id);
  const record = item && (await reader.approval(item.approvalId));
  if (!item || !record) return undefined;
  if (!item.body.listed) return { item, record };
  const listed = await Promise.all(item.body.listed.map(({ approvalId }) => reader.approval(approvalId)));
  return { item, record, listed: listed.filter((one) => one !== undefined) };
}

/** An account's cards that fall due in this time, soonest first, and then the next one after it. */
export async function* dueCards(reader: Reader, account: string, from: number, to: number): AsyncGenerator<CardItem> {
  let after = { dueAt: from, id: '' };
  for (;;) {
    const page = await reader.outboxDue<Card>(account, after, PAGE);
    for (const item of page) {
      yield item;
      after = { dueAt: item.dueAt ?? Infinity, id: item.id };
      if (after.dueAt > to) return;
    }
    if (page.length < PAGE) return;
    await new Promise(setImmediate);
  }
}

/** After the clock has stepped back: makes due now what seems to be due later, and starts each reminder's period anew. */
export async function bringForward(engine: Engine, account: string): Promise<void> {
  const ids: string[] = [];
  for await (const { id } of dueCards(engine.store, account, engine.clock.now(), Infinity)) ids.push(id);
  for (const id of ids) {
    await engine.write(async (writer) => {
      const job = await loadJob(writer.tx, id);
      const remindAt = job && nextReminder(job.item.body, job.record, writer.now);
      await updateCard(writer, id, () => ({ remindAt, failingSince: undefined }));
    });
  }
}

/** Stores a change to a card, and when it next needs work. */
export async function updateCard(
  writer: Writer,
  id: string,
  change: (card: Card) => Partial<Card> = () => ({}),
  notBefore = writer.now,
): Promise<CardItem | undefined> {
  const job = await loadJob(writer.tx, id);
  if (!job) return undefined;
  const body = { ...job.item.body, ...change(job.item.body) };
  const later =
    isPending(job.record) && !isOutdated(body, job.record) && body.copies.length > 0 ? body.remindAt : undefined;
  const item = { ...job.item, body };
  item.dueAt = nextDelivery({ ...job, item }, writer.now) ? notBefore : later;
  writer.tx.putOutbox(item);
  return item;
}
