import type { Shown } from '../support/memory-adapter.ts';
import type { Bot } from './bot.ts';
import { audienceOf, type Call, isOpen, isPending, mayAnswer } from './call.ts';
import {
  chatOf,
  DESK,
  FOREIGN_DESK,
  IDENTITIES,
  identityOf,
  MS,
  OWNERS,
  personOf,
  platformOf,
  RULE_CHATS,
  SESSIONS,
} from './cast.ts';
import { hold } from './invariant.ts';
import { MAYBE, NO, YES } from './model.ts';
import type { World } from './world.ts';

const DECISIONS: Record<string, string> = {
  Approve: 'approve',
  Deny: 'deny',
  'Deny with reason': 'deny',
  'Allow 1 hour': 'allow-hour',
  'Always allow': 'allow-always',
};
const COUNTED = /^(Approved|Denied|Your approval counts)/;
const CHATS = [...new Set(SESSIONS.flatMap(({ chat }) => chat ?? [])), ...RULE_CHATS];

export interface Card {
  bot: Bot;
  shown: Shown;
  place: string;
  call: Call;
}

/** Every message that is or was a card, stray copies included. */
export function cardsOf({ bots, model }: World): Card[] {
  const callOn = ({ text }: Shown) => model.calls[Number(/call-(\d+)/.exec(text)?.[1])];
  return bots.flatMap((bot) =>
    bot.cards.filter(callOn).map((shown) => ({ bot, shown, place: bot.placeOf(shown), call: callOn(shown) })),
  );
}

function addressOf(place: string) {
  const { platform, ...address } = chatOf(place);
  return address;
}

/** Tells the model of an answer. Returns the check for a reply that says that it counted. */
function answer(world: World, call: Call, who: string, decision: string, isRightful: () => boolean) {
  // Asked anew each time, since a queued call may come to the front, under other terms, before the answer is heard.
  const isValid = () => isRightful() && (!decision.startsWith('allow') || OWNERS.includes(personOf(who)));
  const kinds = decision.startsWith('allow') ? [decision, 'approve'] : [decision];
  world.model.intents.push(...kinds.map((kind) => ({ kind, call, who, isValid })));
  if (isValid() && isOpen(call)) {
    const isHeard = () => call.ending || (decision !== 'deny' && call.votes.map(personOf).includes(personOf(who)));
    world.demand(() => hold('what is valid is accepted', isHeard(), `${decision} of ${call.name} by ${who}`));
  }
  return () => {
    hold('only the right people decide', isValid(), `${who} was told that ${decision} of ${call.name} counts`);
    const isStored = call.votes.includes(who) && ++call.acknowledged <= call.votes.length;
    hold('what is acknowledged is stored', isStored, `${decision} of ${call.name} by ${who}`);
  };
}

export function press(world: World, { bot, shown, place, call }: Card, who: string, label: string, from = place) {
  if (!bot.events) return;
  const isRightful = from === place && mayAnswer(call, who, place);
  const counted = answer(world, call, who, DECISIONS[label], () => isRightful);
  const tapping = bot.tap(identityOf(who).userId, shown, label, { in: addressOf(from) });
  world.send(`${who} taps ${label} on ${call.name} (message ${shown.messageId}) in ${from}`, tapping, (tapped) => {
    const { reply = '', submitNote } = tapped;
    hold('what is valid is accepted', reply || submitNote, 'a tap got no answer');
    if (submitNote || COUNTED.test(reply)) counted();
    if (isRightful && !reply.includes('could not be recorded')) bot.known.add(shown.messageId);
  });
}

export function tap(world: World) {
  const { random } = world;
  const stale = random.percent(15);
  const cards = cardsOf(world).filter(({ call, shown }) => stale || isOpen(call) || shown.buttons.length > 0);
  if (cards.length === 0) return;
  const card = random.pick(cards);
  const here = (each: string) => platformOf(each) === card.bot.platform;
  const rightful = audienceOf(card.call).flatMap(({ who, place }) => (place === card.place ? who : []));
  const offered = Object.keys(DECISIONS).filter((text) => card.shown.offered.some(({ label }) => label.endsWith(text)));
  do {
    const who = random.pick(rightful.length > 0 && random.percent(75) ? rightful : IDENTITIES.filter(here));
    const from = random.percent(92) ? card.place : random.pick([who, ...CHATS.filter(here)]);
    // A platform's report of a tap may name a topic's card by its group.
    const isSameGroup = chatOf(from).chatId === chatOf(card.place).chatId;
    press(world, card, who, random.percent(55) ? 'Approve' : random.pick(offered), isSameGroup ? card.place : from);
  } while (random.percent(35));
}

function respond(world: World, who: string, place: string, isRightful: (call: Call) => boolean) {
  const { random, model, serving } = world;
  const call = random.pick(model.stored.filter(isPending).concat(model.stored.slice(-1)));
  if (!call?.id) return;
  const decision = random.pick(['approve', 'approve', 'deny']);
  const sawIt = random.percent(80);
  const counted = answer(world, call, who, decision, () => sawIt && isRightful(call));
  const contentHash = sawIt ? (call.hash ?? '') : 'x';
  const answering = serving.seat(place, who).respond({ approvalId: call.id, decision, contentHash });
  world.send(
    `${who} at ${place}: ${decision} ${call.name}${sawIt ? '' : ' by another hash'}`,
    answering,
    ({ ok }) => ok && counted(),
  );
}

export function answerAtDesk(world: World) {
  respond(world, DESK.who, DESK.place, (call) => mayAnswer(call, DESK.who, DESK.place));
}

/** The library program knows nothing of the daemon's settings, so it goes by whom the card was put to. */
export function answerAtForeignDesk(world: World) {
  if (world.second?.role !== 'library') return;
  world.turnTo(world.second);
  const who = world.random.pick(IDENTITIES);
  respond(world, who, FOREIGN_DESK, (call) => !!call.shown?.approvers.includes(personOf(who)));
}

export function moveAtDesk(world: World) {
  const { model, now } = world;
  if (!world.takeTurn(DESK.place)) return;
  world.turnTo(world.host);
  const present = world.random.percent(60);
  model.desk.present = MAYBE;
  if (!present) model.troubleAt = now;
  world.send(
    `desk: ${present ? 'present' : 'absent'}`,
    world.host.seat(DESK.place, DESK.who).presence(present),
    () => {},
  );
  world.demand(() => {
    model.desk = { present: present ? YES : NO, until: now + MS.presence };
  });
}

export function command(world: World, who: string, name: string, place = who) {
  const { model } = world;
  const bot = world.bots.find(({ platform }) => platform === platformOf(who));
  const person = personOf(who);
  const isPresence = name === 'away' || name === 'back';
  if (!bot?.events || (isPresence && !world.takeTurn(person))) return;
  const isOwnerInDm = OWNERS.includes(person) && place === who;
  const event = { pause: 'paused', resume: 'resumed' }[name];
  if (event && isOwnerInDm) model.intents.push({ kind: event, who });
  if (isPresence) model.away.set(person, MAYBE);
  if (name === 'away') model.troubleAt = world.now;
  if (name === 'pending') model.reposts.set(place, (model.reposts.get(place) ?? 0) + 1);
  const earlier = model.stored.filter(isPending);
  world.send(
    `${who} says /${name} in ${place}`,
    bot.command(identityOf(who).userId, addressOf(place), name),
    (reply) => {
      if (/^(You are away|Welcome back)/.test(reply)) model.away.set(person, name === 'away' ? YES : NO);
      if (!reply.startsWith('Paused') || model.intents.some(({ kind }) => kind === 'resumed')) return;
      hold('what is acknowledged is stored', model.paused && !earlier.some(isPending), 'the pause left a request open');
    },
  );
}

export function speak(world: World) {
  const { random, model } = world;
  const who = random.pick(IDENTITIES);
  const place = random.pick([who, ...CHATS.filter((chat) => platformOf(chat) === platformOf(who))]);
  const isAway = model.away.get(personOf(who));
  command(world, who, isAway ? 'back' : random.pick(['away', 'pending', 'pending', 'whoami']), place);
}

export function pause(world: World) {
  const { random, model } = world;
  const who = random.percent(80) ? 'telegram:2' : random.pick(IDENTITIES);
  command(world, who, model.paused || random.percent(40) ? 'resume' : 'pause');
}
