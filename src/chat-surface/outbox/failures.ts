import { backoffMs } from '../../base/backoff.ts';
import type { Engine, Writer } from '../../core/engine.ts';
import { hasReceived } from '../../core/model/record.ts';
import type { PlatformError } from '../adapter.ts';
import { lockAccount } from '../bot.ts';
import {
  type Card,
  type CardItem,
  type Delivery,
  dueCards,
  isOutdated,
  isSamePost,
  type Job,
  loadJob,
  nextDelivery,
  nextReminder,
  updateCard,
} from './cards.ts';
import { PATIENCE_MS } from './send-health.ts';

const BACKOFF = { firstMs: 250, longestMs: 30_000 };
/** Each send of unknown fate may leave a copy. */
const MAX_UNKNOWN_SENDS = 12;

export interface Failure {
  job: Job;
  delivery: Delivery;
  error: PlatformError;
  startedAt: number;
}

function changeAfter({ job, delivery, error }: Failure, card: Card, now: number): Partial<Card> {
  const { kind } = error;
  const giveUp =
    kind === 'lasting' || kind === 'credentials' || (kind === 'unknown' && card.failures >= MAX_UNKNOWN_SENDS);
  const afresh = { failures: 0, failingSince: undefined };
  if (delivery.call === 'send') return { failed: giveUp };
  if (delivery.call !== 'edit') return giveUp ? { ...afresh, remindAt: nextReminder(card, job.record, now) } : {};
  if (kind !== 'lasting') return {};
  // The message is gone or frozen. The card is not sent again unasked, and taps on it are still judged.
  return {
    ...afresh,
    failed: true,
    copies: card.copies.filter((copy) => !isSamePost(copy.posted, delivery.copy.posted)),
  };
}

/** Stores when a call is tried again, if ever, and tells the core of a card that is not getting through. */
export async function recordFailure(writer: Writer, failure: Failure): Promise<CardItem | undefined> {
  const { job, delivery, error, startedAt } = failure;
  const { id, approvalId, body } = job.item;
  const { retryAfterMs } = error;
  const retryAt = writer.now + (retryAfterMs ?? backoffMs(BACKOFF, body.failures));
  // Being told to wait is no sign that the card will not arrive, unless the wait outlasts the request.
  const count =
    retryAfterMs === undefined ? { failures: body.failures + 1, failingSince: body.failingSince ?? startedAt } : {};
  const hopeless =
    retryAfterMs === undefined
      ? writer.now - (count.failingSince ?? startedAt) >= PATIENCE_MS
      : retryAt >= (job.record.status.expiresAt ?? Infinity);
  const change = (card: Card): Partial<Card> => ({
    ...count,
    ...changeAfter(failure, { ...card, ...count }, writer.now),
  });
  const item = await updateCard(writer, id, change, retryAt);
  // The seats of an outdated card hold a newer one.
  const now = await writer.tx.approval(approvalId);
  if (now && isOutdated(body, now)) return item;
  if (delivery.call === 'send' && item?.body.copies.length === 0 && (item.body.failed || hopeless)) {
    await writer.reportUndelivered(approvalId, item.body.seats, error.message);
  }
  return item;
}

/**
 * For an account whose platform does not answer, so that nothing is sent: reports the cards that have waited too long
 * as undelivered. They stay due, and go out if the platform returns in time. Resolves to whether any card waits.
 */
export async function reportStalled(engine: Engine, account: string, problem: string): Promise<boolean> {
  const { store, clock } = engine;
  const now = clock.now();
  const stale: CardItem[] = [];
  let waiting = false;
  for await (const item of dueCards(store, account, 0, now)) {
    const job = item.body.copies.length === 0 ? await loadJob(store, item.id) : undefined;
    if (!job) continue;
    const wanted = nextDelivery(job, now) !== undefined;
    const overdue = now - (item.dueAt ?? now) >= PATIENCE_MS;
    if (!wanted || (overdue && item.body.seats.some((seat) => hasReceived(job.record, seat)))) stale.push(item);
    waiting ||= wanted;
  }
  // A replica that holds the lock reaches the platform, and these cards are only its backlog.
  const lock = stale.length > 0 ? await lockAccount(engine, account) : undefined;
  if (!lock) return waiting;
  const report = ({ id, approvalId, body }: CardItem): Promise<void> =>
    engine.write(async (writer) => {
      await updateCard(writer, id);
      await writer.reportUndelivered(approvalId, body.seats, problem);
    });
  await Promise.all(stale.map(report)).finally(() => lock.release());
  return waiting;
}
