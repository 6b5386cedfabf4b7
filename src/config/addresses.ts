import type { Chat, Identity } from '../base/types.ts';
import { type Fail, failAt, quote, suggest } from './mistakes.ts';

interface IdForms {
  user: RegExp;
  userExample: string;
  chat: RegExp;
  chatExample: string;
  whoami: string;
}

const FORMS = new Map<string, IdForms>(
  Object.entries({
    telegram: {
      user: /^[1-9]\d*$/,
      userExample: '123456789',
      chat: /^-?\d+$/,
      chatExample: '-100200',
      whoami: '/whoami',
    },
    slack: {
      user: /^[UW][A-Z\d_]+$/,
      userExample: 'U012AB',
      chat: /^[CGD][A-Z\d_]+$/,
      chatExample: 'C0DEPLOY',
      whoami: '/countersign whoami',
    },
    discord: {
      user: /^\d+$/,
      userExample: '123456789',
      chat: /^\d+$/,
      chatExample: '123456789',
      whoami: '/countersign whoami',
    },
  }),
);

export const CHAT_PLATFORMS: readonly string[] = [...FORMS.keys()];

const FIND_ID = 'To learn an id, send the bot /whoami on Telegram, or /countersign whoami on Slack and Discord';

/** Reads a person written `platform:id`. `platforms` lists those that exist; without it, any may. */
export function parseIdentity(text: string, fail: Fail = failAt('person'), platforms?: readonly string[]): Identity {
  const [platform, userId] = split(text, fail, platforms) ?? fail(notAnIdentity(text.trim()));
  const forms = FORMS.get(platform);
  if (forms && !forms.user.test(userId)) {
    const kind = platform === 'slack' ? 'member id' : 'numeric id';
    fail(
      `${quote(userId)} is not a ${platform} user id, and names are never matched. Write the ${kind}, as in ` +
        `${platform}:${forms.userExample}; the bot tells it to whoever sends ${forms.whoami}`,
    );
  }
  return { platform, userId };
}

/** Reads a chat written `platform:chatId`, or `platform:chatId/threadId` for a topic or thread. */
export function parseChat(text: string, fail: Fail = failAt('chat'), platforms?: readonly string[]): Chat {
  const [platform, address] =
    split(text, fail, platforms) ?? fail(`${quote(text)} is not a chat; write platform:id, as in slack:C0DEPLOY`);
  const forms = FORMS.get(platform);
  if (!forms) return { platform, chatId: address };
  const [chatId = '', threadId, ...rest] = address.split(/[/:]/).map((part) => part.trim());
  if (!forms.chat.test(chatId) || rest.length > 0 || !/^[\d.]+$/.test(threadId ?? '0')) {
    const example = `${platform}:${forms.chatExample}`;
    fail(
      `${quote(address)} is not a ${platform} chat id; write the id and not the name, as in ${example} or ${example}/42`,
    );
  }
  return threadId ? { platform, chatId, threadId } : { platform, chatId };
}

function split(text: string, fail: Fail, platforms?: readonly string[]): [string, string] | undefined {
  const colon = text.indexOf(':');
  const platform = text.slice(0, Math.max(colon, 0)).trim().toLowerCase();
  const id = text.slice(colon + 1).trim();
  if (!/^[a-z][\w-]*$/.test(platform) || !id) return undefined;
  if (platforms && !platforms.includes(platform)) {
    fail(`${quote(platform)} is not a platform; ${suggest(platform, platforms)}`);
  }
  return [platform, id];
}

function notAnIdentity(text: string): string {
  if (/^\d+$/.test(text)) return `${text} lacks its platform; write "telegram:${text}" or "discord:${text}", in quotes`;
  if (text.startsWith('@')) {
    return `${quote(text)} is a username, and names are never matched. Write the numeric id, as in telegram:123. ${FIND_ID}`;
  }
  return `${quote(text)} is not a person; write platform:id, as in telegram:123 or slack:U012AB. ${FIND_ID}`;
}
