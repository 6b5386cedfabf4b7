import { keyOf } from '../base/canonical.ts';
import type { Chat, Identity } from '../base/types.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import { windowsOf } from '../core/model/record.ts';
import { placeOf, type Seat, type SeatScope } from '../core/model/seats.ts';
import type { Act, Destination } from './adapter.ts';
import { accountKey, type Bot } from './bot.ts';
import { type Shared, SURFACE } from './shared.ts';

function seat(who: Identity, selfId: string | undefined, scope: SeatScope): Seat {
  return { key: keyOf(who.platform, who.userId, selfId, placeOf({ scope })), surface: SURFACE, who, scope };
}

/** A person in their DM with one bot, where owners are asked. */
export function directSeat({ platform, selfId }: Pick<Chat, 'platform' | 'selfId'>, userId: string): Seat {
  return seat({ platform, userId }, selfId, { selfId });
}

/** A person in a group, channel, topic or thread. */
export function windowSeat(window: Chat, userId: string): Seat {
  return seat({ platform: window.platform, userId }, window.selfId, { window });
}

export function identityOf(bot: Bot, { user }: Pick<Act, 'user'>): Identity {
  return { platform: bot.platform, userId: user.userId };
}

/**
 * A person's seats under every name of their chat. A DM is a window too, for what its person asks there.
 */
export function seatsOf({ movedChats }: Shared, bot: Bot, { user, chat, direct }: Act): Seat[] {
  const { platform, selfId, adapter } = bot;
  const windows = movedChats.aliases({ platform, selfId, chatId: chat.chatId, threadId: chat.threadId });
  if (chat.threadId && adapter.threadsAreChats) windows.push({ platform, selfId, chatId: chat.threadId });
  const seats = windows.map((window) => windowSeat(window, user.userId));
  return direct ? [directSeat(bot, user.userId), ...seats] : seats;
}

/** Under which account, and where, a card is sent. */
export interface Route {
  account: string;
  to: Destination;
}

/** The bots that are this account or, while their platform has not said who they are, may turn out to be. */
export function botsFor(bots: Bot[], account: string): Bot[] {
  const known = bots.find((bot) => bot.keys.includes(account));
  return known ? [known] : bots.filter((bot) => !bot.verified && account.startsWith(accountKey(bot.platform, '')));
}

export function routeOf(bots: Bot[], { who, scope }: Seat): Route | undefined {
  const place = scope && ('window' in scope ? scope.window : scope);
  if (typeof place !== 'object') return undefined;
  const account = accountKey(who.platform, place.selfId);
  const to = 'chatId' in place ? { chatId: place.chatId, threadId: place.threadId } : { userId: who.userId };
  return botsFor(bots, account).length > 0 ? { account, to } : undefined;
}

/** Which of a request's chats this route leads to. */
export function windowAt(record: ApprovalRecord, { account, to }: Route): Chat | undefined {
  const isThere = ({ platform, chatId, threadId }: Chat): boolean =>
    account.startsWith(accountKey(platform, '')) && destinationKey({ chatId, threadId }) === destinationKey(to);
  return windowsOf(record).find(isThere);
}

/** The seat of someone at a card that this bot has sent to `to`. */
export function seatAtCard(bot: Bot, record: ApprovalRecord, to: Destination, userId: string): Seat | undefined {
  const { chat } = record.presentation;
  const isThisBots = chat && bot.keys.includes(accountKey(chat.platform, chat.selfId));
  if ('userId' in to) return to.userId === userId ? directSeat(isThisBots ? chat : bot, userId) : undefined;
  // An edit may have moved the request since the card was sent.
  const window = windowAt(record, { account: bot.key, to }) ?? (isThisBots ? chat : undefined);
  return window && windowSeat(window, userId);
}

export function destinationKey(to: Destination): string {
  return JSON.stringify('userId' in to ? to.userId : [to.chatId, to.threadId]);
}

/** Equal for all routes to one chat through one bot. */
export function routeKey(bots: Bot[], { account, to }: Route): string {
  return `${bots.find((bot) => bot.keys.includes(account))?.key ?? account} ${destinationKey(to)}`;
}
