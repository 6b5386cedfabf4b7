import { findPlatform, PLATFORM_NAMES, PLATFORMS, spellingsOf } from '../adapters/platforms.ts';
import { splitPlatformId } from '../base/identity.ts';
import type { Chat, Identity } from '../base/types.ts';
import { type Fail, failAt, quote, suggest } from './mistakes.ts';

/** Reads a person written `platform:id`. `platforms` lists those that exist; without it, any may. */
export function readIdentity(text: string, fail: Fail = failAt('person'), platforms?: readonly string[]): Identity {
  const { platform, id } = split(text, fail, platforms) ?? fail(notAnIdentity(text.trim()));
  const entry = findPlatform(platform);
  if (entry && !entry.userId.shape.test(id)) {
    fail(
      `${quote(id)} is not a ${platform} user id, and names are never matched. Write the ${entry.userId.label}, as in ` +
        `${platform}:${entry.userId.example}; the bot tells it to whoever sends ${entry.spell('whoami')}`,
    );
  }
  return { platform, userId: id };
}

/** Reads a chat written `platform:chatId`, or `platform:chatId/threadId` for a topic or thread. */
export function readChat(text: string, fail: Fail = failAt('chat'), platforms?: readonly string[]): Chat {
  const { platform, id: address } =
    split(text, fail, platforms) ?? fail(`${quote(text)} is not a chat; write platform:id, as in slack:C0DEPLOY`);
  const form = findPlatform(platform)?.chatId;
  if (!form) return { platform, chatId: address };
  const [chatId = '', threadId, ...rest] = address.split(/[/:]/).map((part) => part.trim());
  if (!form.shape.test(chatId) || rest.length > 0 || !/^[\d.]+$/.test(threadId ?? '0')) {
    const example = `${platform}:${form.example}`;
    fail(
      `${quote(address)} is not a ${platform} chat id; write the id and not the name, as in ${example} or ${example}/42`,
    );
  }
  return threadId ? { platform, chatId, threadId } : { platform, chatId };
}

function split(text: string, fail: Fail, platforms?: readonly string[]): ReturnType<typeof splitPlatformId> {
  const parts = splitPlatformId(text);
  if (parts && platforms && !platforms.includes(parts.platform)) {
    fail(`${quote(parts.platform)} is not a platform; ${suggest(parts.platform, platforms)}`);
  }
  return parts;
}

function notAnIdentity(text: string): string {
  if (/^\d+$/.test(text)) {
    const numeric = PLATFORM_NAMES.filter((name) => PLATFORMS[name].userId.shape.test(text));
    return `${text} lacks its platform; write ${numeric.map((name) => `"${name}:${text}"`).join(' or ')}, in quotes`;
  }
  const ways = spellingsOf('whoami').map(({ typed, titles }) => `${typed} on ${titles.join(' and ')}`);
  const findId = `To learn an id, send the bot ${ways.join(', or ')}`;
  if (text.startsWith('@')) {
    return `${quote(text)} is a username, and names are never matched. Write the numeric id, as in telegram:123. ${findId}`;
  }
  return `${quote(text)} is not a person; write platform:id, as in telegram:123 or slack:U012AB. ${findId}`;
}
