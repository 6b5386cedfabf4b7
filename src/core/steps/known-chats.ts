// Whoever takes the bot to a chat of their own is its admin, and picks its members. So under a rule that names no chat,
// `admins` and `members` count only in a chat that is known: one where an owner has spoken, or the first where they answered.

import { keyOf } from '../../base/canonical.ts';
import type { Chat } from '../../base/types.ts';
import type { Work } from '../context.ts';
import type { Presented } from '../model/record.ts';
import { SEATS, windowPlace } from '../model/seats.ts';
import type { Collection } from '../model/store-port.ts';
import { awaitsKnownChat } from './eligibility.ts';

/** By chat, and by platform once it has had its first. */
const KNOWN: Collection<boolean> = { name: 'known-chat' };

const chatKey = ({ platform, chatId }: Chat): string => keyOf(platform, chatId);

export async function withKnownChat({ context, tx }: Work, request: Presented, chat: Chat): Promise<Presented> {
  if (!awaitsKnownChat(context, request)) return request;
  const known = { ...request, ask: { ...request.ask, knownChat: true } };
  if (await tx.document(KNOWN, chatKey(chat))) return known;
  const speakers = (await tx.documents(SEATS, windowPlace(chat))).map(({ who }) => who);
  if ([...request.ask.origin.participants, ...speakers].some((who) => context.policy.isOwner(who))) {
    tx.put(KNOWN, chatKey(chat), true);
    return known;
  }
  return (await tx.document(KNOWN, chat.platform)) ? request : known;
}

/** Someone has answered this request as one of a group. */
export function rememberChat({ tx }: Work, { ask: { knownChat, chat } }: Presented): void {
  if (!knownChat || !chat) return;
  tx.put(KNOWN, chatKey(chat), true);
  tx.put(KNOWN, chat.platform, true);
}
