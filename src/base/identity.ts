import type { Chat, Identity } from './types.ts';

/** Whoever sits at the daemon's terminal. */
export const TERMINAL: Identity = { platform: 'terminal', userId: 'local' };

/**
 * Splits `platform:id`, a person's or a chat's, at its first colon. Spaces around either part, and the platform's letter
 * case, mean nothing. Whether the platform exists and has such ids is for the caller to say.
 */
export function splitPlatformId(text: string): { platform: string; id: string } | undefined {
  const colon = text.indexOf(':');
  const platform = text.slice(0, Math.max(colon, 0)).trim().toLowerCase();
  const id = text.slice(colon + 1).trim();
  return /^[a-z][\w-]*$/.test(platform) && id ? { platform, id } : undefined;
}

/** The person written `platform:id`, or undefined if the text has another form. */
export function parseIdentity(text: string): Identity | undefined {
  const parts = splitPlatformId(text);
  return parts && { platform: parts.platform, userId: parts.id };
}

export function formatIdentity(who: Identity): string {
  return `${who.platform}:${who.userId}`;
}

/** As a rule's `chat` is written. */
export function formatChat({ platform, chatId, threadId }: Chat): string {
  return `${platform}:${chatId}${threadId ? `/${threadId}` : ''}`;
}

export function sameIdentity(a: Identity, b: Identity): boolean {
  return a.platform === b.platform && a.userId === b.userId;
}

/** A group whose people depend on the chat where it is asked. */
export function isChatGroup({ userId }: Identity): boolean {
  return userId === 'admins' || userId === 'members';
}

/** A group that its platform keeps is written like a person: `telegram:admins`, `slack:group/S012AB`. */
export function isGroup(who: Identity): boolean {
  return isChatGroup(who) || /^(group|role)\//.test(who.userId);
}
