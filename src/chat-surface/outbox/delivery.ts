import { keyOf } from '../../base/canonical.ts';
import { messageOf } from '../../base/errors.ts';
import { formatIdentity } from '../../base/identity.ts';
import type { Writer } from '../../core/engine.ts';
import { toApproval } from '../../core/model/approval.ts';
import { isQuestion, onlyTells } from '../../core/model/question.ts';
import { expiryIfSent, isPending } from '../../core/model/record.ts';
import { maskSecrets } from '../../text/mask.ts';
import { type Destination, PlatformError, replyRef } from '../adapter.ts';
import { rememberPrompt } from '../awaited-texts.ts';
import { awayTest } from '../away.ts';
import type { Bot } from '../bot.ts';
import { buttonData } from '../buttons.ts';
import { destinationKey } from '../routing.ts';
import type { Shared } from '../shared.ts';
import { surveyIfLarge } from '../views/survey.ts';
import type { CardOptions, Mention, Views } from '../views/types.ts';
import {
  type Card,
  type CardItem,
  type Delivery,
  isOutdated,
  isSamePost,
  type Job,
  nextReminder,
  stampOf,
  updateCard,
} from './cards.ts';
import { countAsReceived, namedAt } from './enqueue.ts';
import { recordFailure } from './failures.ts';
import { canReview, composeReview } from './reviews.ts';
import { elsewhere, tellUnlessSameChat } from './waiting.ts';

const TROUBLES: Record<Delivery['call'], string> = {
  send: 'A card could not be delivered',
  edit: 'A card could not be updated',
  remind: 'A reminder could not be delivered',
};

export function destinationOf({ movedChats }: Shared, bot: Bot, { to }: Card): Destination {
  return 'userId' in to ? to : { ...to, chatId: movedChats.currentId(bot.platform, to.chatId) };
}

function withNames({ engine }: Shared, { platform }: Bot, userIds: string[]): Mention[] {
  return userIds.map((userId) => {
    const person = engine.policy.personOf({ platform, userId });
    return person === formatIdentity({ platform, userId }) ? { userId } : { userId, name: person };
  });
}

async function compose(shared: Shared, bot: Bot, job: Job, ping: boolean): Promise<ReturnType<Views['card']>> {
  const { views } = shared;
  const { adapter, platform } = bot;
  const { item, record } = job;
  const { mention, listed } = item.body;
  if (item.body.waiting) return { message: views.waiting(elsewhere(record), adapter), files: [] };
  if (listed) return { message: composeReview(shared, bot, job), files: [] };
  if (isPending(record) && isOutdated(item.body, record)) return { message: views.outdated(), files: [] };
  const options: CardOptions = {
    format: adapter,
    platform,
    mention: withNames(shared, bot, mention),
    ping,
    offers: { review: await canReview(shared, bot, job) },
    dataOf: (action, argument) => buttonData(action, item.id, argument),
  };
  if (isQuestion(record)) return views.question(record, options);
  const approval = toApproval(record);
  return views.card(approval, { ...options, survey: await surveyIfLarge(approval, views.language) });
}

/** The wait starts with the first card, which must already show when it ends. */
function asIfSent({ engine }: Shared, { record, ...job }: Job): Job {
  const expiresAt = expiryIfSent(record, engine.clock.now());
  return { ...job, record: { ...record, status: { ...record.status, expiresAt } } };
}

/** The approvers in this chat who have neither voted nor said `away`. */
async function awaitedUsers(shared: Shared, { platform }: Bot, { item, record }: Job): Promise<string[]> {
  const { engine } = shared;
  const { policy, store } = engine;
  const { to } = item.body;
  const isAway = await awayTest(engine, store);
  const voted = new Set(record.status.votes.map(({ who }) => policy.personOf(who)));
  const named = namedAt(shared, record, { account: item.account, to });
  return (named.length > 0 ? named : (engine.eligibility.approversOf(record) ?? []))
    .filter((who) => who.platform === platform && !('userId' in to && to.userId !== who.userId))
    .filter((who) => !voted.has(policy.personOf(who)) && !isAway(who))
    .map((who) => who.userId);
}

/** Makes one call to the platform. Resolves to what it changes in the stored card, which may have moved on by then. */
async function call(shared: Shared, bot: Bot, job: Job, delivery: Delivery): Promise<(card: Card) => Partial<Card>> {
  const { adapter } = bot;
  const { record } = job;
  const { id, body } = job.item;
  const to = destinationOf(shared, bot, body);
  const remindAt = nextReminder(body, record, shared.engine.clock.now());
  if (delivery.call === 'edit') {
    const { posted } = delivery.copy;
    await adapter.edit(posted, (await compose(shared, bot, job, false)).message);
    return ({ copies }) => ({
      copies: copies.map((copy) => (isSamePost(copy.posted, posted) ? { posted, shows: stampOf(job) } : copy)),
    });
  }
  if (delivery.call === 'remind') {
    const users = await awaitedUsers(shared, bot, job);
    const asksGroup =
      'chatId' in body.to &&
      shared.engine.eligibility.groupsOf(record).some(({ chat }) => destinationKey(chat) === destinationKey(body.to));
    if (users.length > 0 || asksGroup) {
      await adapter.send(
        to,
        shared.views.reminder(toApproval(record), withNames(shared, bot, users), adapter),
        keyOf(id, body.remindAt),
      );
    }
    return () => ({ remindAt });
  }
  // The files go first: Approve is offered only once all the facts are in the chat.
  const { message, files } = await compose(shared, bot, asIfSent(shared, job), body.original && !body.quiet);
  const file = files[body.filesSent];
  if (file) {
    await adapter.sendFile(to, file, keyOf(id, 'file', body.filesSent));
    return () => ({ filesSent: body.filesSent + 1 });
  }
  const posted = await adapter.send(to, message, keyOf(id));
  // A platform that drops a repeated send answers with the first message, which may lack the latest votes.
  const shows =
    body.failures > 0 && (record.status.votes.length > 0 || record.status.behind || body.listed) ? '' : stampOf(job);
  return ({ copies }) => ({
    copies: [...copies.filter((copy) => !isSamePost(copy.posted, posted)), { posted, shows }],
    remindAt,
  });
}

/** A notice that only tells is now done. Any other of these messages can be answered by a reply to it. */
async function questionSent(
  writer: Writer,
  bot: Bot,
  { id, approvalId, body }: CardItem,
  { record }: Job,
): Promise<void> {
  if (onlyTells(record)) return writer.reportDelivered(approvalId);
  for (const { posted } of body.copies) {
    rememberPrompt(writer, bot, replyRef(posted), { approvalId, purpose: { kind: 'answer', cardId: id } });
  }
}

export interface Attempt {
  /** Stores how it went, and resolves to the card as it then stands. */
  record(writer: Writer): Promise<CardItem | undefined>;
  /** The platform wants no more calls for this chat for so long. */
  pauseMs?: number;
  error?: PlatformError;
}

/** Makes one delivery for a card. */
export async function attemptDelivery(shared: Shared, bot: Bot, job: Job, delivery: Delivery): Promise<Attempt> {
  const { engine, movedChats } = shared;
  const { id, approvalId, body } = job.item;
  const to = destinationOf(shared, bot, body);
  const startedAt = engine.clock.now();
  try {
    const change = await call(shared, bot, job, delivery);
    return {
      async record(writer) {
        const item = await updateCard(writer, id, (card) => ({
          ...change(card),
          failures: 0,
          failingSince: undefined,
        }));
        if (delivery.call !== 'send' || !item?.body.copies.length) return item;
        writer.tx.afterCommit(() => engine.log.debug({ approvalId, bot: bot.key, to }, 'A card was delivered'));
        if (body.waiting) return item;
        if (body.thenTell) await tellUnlessSameChat(shared, writer, approvalId, item.body);
        if (!item.body.waiting) await writer.reportSent(approvalId, startedAt);
        if (isQuestion(job.record)) await questionSent(writer, bot, item, job);
        if ((await writer.tx.approval(approvalId))?.status.undelivered === undefined) return item;
        await countAsReceived(shared, writer, item);
        return writer.tx.outboxItem<Card>(id);
      },
    };
  } catch (thrown) {
    const error =
      thrown instanceof PlatformError ? thrown : new PlatformError('lasting', maskSecrets(messageOf(thrown)));
    if (error.movedTo && delivery.call !== 'edit' && 'chatId' in to && to.chatId !== error.movedTo) {
      await movedChats.follow(bot.platform, to.chatId, error.movedTo);
      return { record: (writer) => updateCard(writer, id) };
    }
    const fields = { approvalId, bot: bot.key, to, call: delivery.call, kind: error.kind, failures: body.failures + 1 };
    engine.log.warn(fields, `${TROUBLES[delivery.call]}: ${maskSecrets(error.message)}`);
    return {
      record: (writer) => recordFailure(writer, { job, delivery, error, startedAt }),
      pauseMs: error.retryAfterMs,
      error,
    };
  }
}
