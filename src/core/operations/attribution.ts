// Who asks: what the request says, unless its agent's key says otherwise.

import type { Origin } from '../../base/types.ts';
import { maskSecrets } from '../../text/mask.ts';
import type { Context } from '../context.ts';
import type { Requester } from '../model/format.ts';
import type { Request } from './intake.ts';

const LONGEST_NAME = 64;

function shown(name: string | undefined): string | undefined {
  return (name && [...maskSecrets(name).trim()].slice(0, LONGEST_NAME).join('')) || undefined;
}

function peopleIn({ participants }: Origin): Requester['people'] {
  return participants.map(({ name, ...who }) => ({ who, name: shown(name) }));
}

/** The request with its true origin. Names move to `requester`, so that nothing can match them. */
export function attributed({ agents, isShared }: Context, request: Request): Request {
  const { agent = 'default' } = request.call.scope;
  const named = agents?.get(agent);
  const origin = named?.origin ?? request.origin;
  if (!origin) return (agent === 'default' ? isShared : named) ? { ...request, unattributed: true } : request;
  const people = peopleIn(origin);
  const { chat: given } = request;
  const chat = given && {
    platform: given.platform,
    chatId: given.chatId,
    threadId: given.threadId,
    selfId: given.selfId,
  };
  const plain = { ...request, chat, origin: { kind: origin.kind, participants: people.map(({ who }) => who) } };
  const [first] = people;
  if (origin.kind !== 'hand' || !first) return plain;
  const who = named?.origin ? { people: [{ who: first.who, name: shown(named.name) }], byKey: true } : { people };
  return { ...plain, requester: { ...who, chatName: shown(given?.name) } };
}
