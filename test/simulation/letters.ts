// Calls that are edited, reviewed together and replaced: who does that, and what must hold of it. Each text of a
// letter is unique, so a message's own words say which edition it shows.

import type { ApprovalRecord } from '../../src/core/model/format.ts';
import type { AuditEntry } from '../../src/core/model/store-port.ts';
import type { Shown } from '../support/memory-adapter.ts';
import { IDENTITIES, identityOf, OWNERS, personOf, platformOf, TOKEN } from './cast.ts';
import { hold } from './invariant.ts';
import type { World } from './world.ts';

export const WRITER = { agent: 'writer' };

export interface Letter {
  name: string;
  /** Every text that it has had, the present one last. */
  texts: string[];
  /** Holds a secret, so that an edit can be judged only at the claim. */
  rest: { key?: string };
  replaces?: string;
  id?: string;
  /** The people who have approved its present text. */
  voters: Set<string>;
  ending?: AuditEntry;
  claimed?: boolean;
  /** What owners have sent: a decision or a new text, with the words of the message that they were looking at. */
  sent: { who: string; words: string; saw: string }[];
}

/** What each message said when it last had buttons. A stale client still shows that. */
const seen = new WeakMap<Shown, string>();

const textOf = ({ texts }: Letter) => texts.at(-1) ?? '';
export const isOpenLetter = ({ id, ending }: Letter) => id !== undefined && !ending;

function messagesOf({ bots, letters }: World) {
  return bots.flatMap((bot) =>
    bot.messages.flatMap((shown) => {
      if (shown.buttons.length > 0) seen.set(shown, shown.text);
      const saw = seen.get(shown) ?? shown.text;
      const about = letters.filter(({ name }) => saw.includes(`${name}-`));
      return about.length > 0 && shown.offered.length > 0 ? { bot, shown, saw, about } : [];
    }),
  );
}

export function writeLetters(world: World) {
  const { random, letters } = world;
  const sessionId = random.pick([undefined, 'letters']);
  do {
    const name = `letter-${letters.length}`;
    const rest = random.percent(30) ? { key: TOKEN } : {};
    const replaces = random.percent(25) ? random.pick(['one', 'two']) : undefined;
    letters.push({ name, texts: [`${name}-first`], rest, replaces, voters: new Set(), sent: [] });
    const args = { body: `${name}-first`, ...rest };
    const asking = world
      .gate(WRITER)
      .ask({ tool: 'letter', args, callId: name, sessionId, replaces, acceptsEdits: true });
    world.send(`write ${name} in ${sessionId}, replacing ${replaces}`, asking, () => {});
  } while (random.percent(55));
}

export function tapOnLetters(world: World) {
  const { random } = world;
  const stale = random.percent(25);
  const messages = messagesOf(world).filter(({ shown }) => stale || shown.buttons.length > 0);
  if (messages.length === 0) return;
  const { bot, shown, saw, about } = random.pick([...messages, ...messages.slice(-2)]);
  if (!bot.events) return;
  const owner = bot.placeOf(shown);
  const who = random.percent(85) ? owner : random.pick(IDENTITIES.filter((one) => platformOf(one) === bot.platform));
  const labels = shown.offered.map(({ label }) => label).filter((label) => /Approve|Edit|all$/.test(label));
  do {
    const label = random.pick(labels);
    const text = `${about[0].name}-${random.below(1e9)}-${random.pick(['plain', 'plain', 'press', 'rival', TOKEN])}`;
    const words = label === 'Edit' ? text : label.split(' ')[0].toLowerCase();
    if (who === owner && OWNERS.includes(personOf(who)))
      for (const letter of about) letter.sent.push({ who, words, saw });
    const tapping = bot.tap(identityOf(who).userId, shown, label, {
      data: shown.offered.find((one) => one.label === label)?.data,
    });
    const answering = tapping.then(({ reply, submitNote }) => reply ?? (bot.events && submitNote?.(text)));
    world.send(`${who} taps ${label} on message ${shown.messageId} in ${owner}`, answering, (reply) => {
      if (reply?.startsWith('Changed')) hold('what is acknowledged is stored', about[0].texts.includes(text), text);
      if (reply !== 'All approved.') return;
      const listed = about.filter((letter) => saw.includes(textOf(letter)));
      hold(
        'what is acknowledged is stored',
        listed.every(({ ending }) => ending?.state === 'approved'),
        saw,
      );
    });
  } while (random.percent(35));
}

export function claimLetter(world: World) {
  const letter = world.random.pick(world.letters.filter(({ ending }) => ending?.state === 'approved').slice(-3));
  if (!letter?.id) return;
  const body = world.random.percent(60) ? textOf(letter) : world.random.pick(letter.texts);
  const claiming = world.gate(WRITER).claim(letter.id, { tool: 'letter', args: { body, ...letter.rest } });
  const refused = (code: string) =>
    hold('what is valid is accepted', code !== 'fingerprint-mismatch' || body !== textOf(letter), body);
  world.send(
    `claim ${body}`,
    claiming,
    () => hold('nothing runs without a valid approval', body === textOf(letter), body),
    refused,
  );
}

export function auditLetter({ letters }: World, entry: AuditEntry, { ask, status }: ApprovalRecord) {
  const { event, state, source, actor = '' } = entry;
  const letter = letters.find(({ name }) => name === ask.callId);
  hold('the audit is whole', letter, `${event} of no letter`);
  const text = textOf(letter);
  const wasSent = (words: string) =>
    letter.sent.some((one) => one.who === actor && one.words === words && one.saw.includes(text));
  if (event === 'requested') {
    const rival = letters.find((other) => isOpenLetter(other) && other.replaces && other.replaces === letter.replaces);
    hold('each ending has its cause', !rival, `${letter.name} left ${rival?.name} open`);
    letter.id = entry.approvalId;
  } else if (event === 'edited') {
    const { value } = status.edits?.[letter.texts.length - 1] ?? { value: '' };
    hold('only the right people decide', isOpenLetter(letter) && wasSent(value), `${text} was edited by ${actor}`);
    hold('no secret is shown', !JSON.stringify(status).includes(TOKEN), `${letter.name} stores a secret`);
    letter.texts.push(value);
    letter.voters.clear();
  } else if (event === 'voted' || source === 'answer') {
    hold(
      'only the right people decide',
      isOpenLetter(letter) && wasSent(state === 'denied' ? 'deny' : 'approve'),
      `${text} by ${actor}`,
    );
    letter.voters.add(personOf(actor));
  } else if (event === 'claimed') {
    const isValid =
      letter.ending?.state === 'approved' &&
      !text.endsWith('rival') &&
      letter.voters.size >= (text.endsWith('press') ? 2 : 1);
    hold('nothing runs without a valid approval', isValid, `${text} was claimed with ${[...letter.voters]}`);
    hold('nothing runs twice', !letter.claimed, text);
    letter.claimed = true;
  }
  if (event !== 'settled') return;
  const isReplaced = letters.some((other) => !other.id && other.replaces && other.replaces === letter.replaces);
  hold(
    'each ending has its cause',
    source === 'superseded' ? isReplaced : state !== 'approved' || source === 'answer',
    `${text} ended by ${source}`,
  );
  letter.ending = entry;
}

export function checkLetters(world: World) {
  for (const { bot, shown, about } of messagesOf(world)) {
    const { text, buttons, messageId } = shown;
    const what = `message ${messageId} in ${bot.placeOf(shown)}: ${JSON.stringify(text)}`;
    hold('no secret is shown', !text.includes(TOKEN), what);
    hold('a card appears only where it belongs', OWNERS.includes(personOf(bot.placeOf(shown))), what);
    if (!world.isSteady || !world.arePlatformsSteady || !bot.known.has(messageId) || bot.frozen.has(messageId))
      continue;
    hold('every card ends up true', buttons.length === 0 || about.some(isOpenLetter), `live buttons on ${what}`);
    hold(
      'every card ends up true',
      !buttons.includes('Approve') || text.includes(textOf(about[0])),
      `outdated ${what}`,
    );
  }
}
