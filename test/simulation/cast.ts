const SECOND = 1000;
export const MS = {
  wait: 120 * SECOND,
  presence: 180 * SECOND,
  grace: 20 * SECOND,
  lease: 60 * SECOND,
  per: 300 * SECOND,
  cooldown: 30 * SECOND,
  hour: 3600 * SECOND,
};
export const CAP = 4;

export const PEOPLE: Record<string, string[]> = {
  first: ['telegram:1', 'slack:U00000001'],
  second: ['telegram:2'],
  member: ['telegram:3', 'slack:U00000003'],
  guest: ['telegram:4', 'slack:U00000004'],
};
export const OWNERS = ['first', 'second'];
export const IDENTITIES = Object.values(PEOPLE).flat();
/** This owner also sits at a surface inside the process. */
export const DESK = { who: 'telegram:1', place: 'desk' };
/** A surface inside the library program, where anyone may sit. */
export const FOREIGN_DESK = 'foreign-desk';

export const personOf = (who: string) => Object.keys(PEOPLE).find((person) => PEOPLE[person].includes(who)) ?? who;
export const platformOf = (whoOrPlace: string) => whoOrPlace.split(':')[0];

export function identityOf(who: string) {
  const [platform, userId] = who.split(':');
  return { platform, userId };
}

/** A place is `platform:chat[:thread]`. A person's DM is written as their identity is. */
export function chatOf(place: string) {
  const [platform, chatId, threadId] = place.split(':');
  return { platform, chatId, threadId };
}

export interface Session {
  id?: string;
  parent?: string;
  chat?: string;
}

export const SESSIONS: Session[] = [
  {},
  { id: 'script' },
  { id: 'group', chat: 'telegram:-100' },
  { id: 'child', parent: 'group', chat: 'telegram:-100' },
  { id: 'topic', chat: 'telegram:-100:7' },
  { id: 'channel', chat: 'slack:C00000001' },
  { id: 'direct', chat: 'telegram:3' },
];

/** Where rules ask, when they name a chat. */
export const RULE_CHATS = ['telegram:-300', 'slack:C00000002'];

/** Made up, in the shape of a GitHub token. */
export const TOKEN = `ghp_${'x7Kq2Mz9Lw4B'.repeat(3)}`;

const { hour, ...periods } = MS;

export const LIMITS = {
  cards: CAP,
  ...Object.fromEntries(Object.entries(periods).map(([key, ms]) => [key, `${ms / SECOND}s`])),
};
