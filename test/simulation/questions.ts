// Questions and notices among the approvals: who puts and answers them, and what must hold of them.

import type { QuestionView } from '../../src/api/types.ts';
import { replyRef } from '../../src/chat-surface/adapter.ts';
import type { AuditEntry } from '../../src/core/model/store-port.ts';
import { chatOf, IDENTITIES, identityOf, MS, OWNERS, personOf, platformOf, SESSIONS, TOKEN } from './cast.ts';
import { hold } from './invariant.ts';
import type { World } from './world.ts';

const AGENT = { agent: 'curious' };
const OPTIONS = ['Approve', 'Deny it', 'Later'];

export interface Question {
  name: string;
  kind: 'one' | 'several' | 'notice' | 'notice with reply';
  /** Where it was typed, and by whom. Without a chat it is for the owners. */
  chat?: string;
  typist: string;
  id?: string;
  pushedAt?: number;
  unsent?: boolean;
  ending?: AuditEntry;
  /** What the right people have sent: labels and texts, by identity. */
  sent: { who: string; words: string }[];
}

function mayAnswer({ chat, typist }: Question, who: string, place: string) {
  if (chat) return place === chat && personOf(who) === personOf(typist);
  const owner = personOf(who);
  const isTheirs = !OWNERS.includes(personOf(typist)) || owner === personOf(typist);
  return place === who && OWNERS.includes(owner) && isTheirs;
}

function cardsOf({ bots, questions }: World) {
  return bots.flatMap((bot) =>
    bot.messages.flatMap((shown) => {
      const question = questions[Number(/question-(\d+)/.exec(shown.text)?.[1])];
      return question ? { bot, shown, question, place: bot.placeOf(shown) } : [];
    }),
  );
}

function checkView(question: Question, { id, state, answer }: QuestionView) {
  const { name, ending, sent } = question;
  const isTrue = id === question.id && (state === 'pending' || state === ending?.state);
  hold('what is acknowledged is stored', isTrue, `${name} was said to be ${state}`);
  for (const words of [...(answer?.choices ?? []), ...(answer?.text ? [answer.text] : [])]) {
    hold(
      'only the right people decide',
      sent.some((each) => each.words === words),
      `${name} got ${words}`,
    );
  }
}

export function putQuestion(world: World) {
  const { random, questions } = world;
  const { id: sessionId, chat } = random.pick(SESSIONS);
  const typist = random.pick(IDENTITIES.filter((who) => platformOf(who) === platformOf(chat ?? who)));
  const kind = random.pick(['one', 'one', 'several', 'notice', 'notice with reply']);
  const question: Question = { name: `question-${questions.length}`, kind, chat, typist, sent: [] };
  questions.push(question);
  const text = `${question.name} ${TOKEN}`;
  const putting = world.gate(AGENT).questions.put({
    ...(kind.startsWith('notice')
      ? { text, reply: kind !== 'notice' }
      : { question: text, options: OPTIONS, multiple: kind === 'several' }),
    sessionId,
    callId: question.name,
    chat: chat ? chatOf(chat) : undefined,
    origin: { kind: 'hand', participants: [identityOf(typist)] },
  });
  world.send(`${typist} puts ${question.name} (${kind}) in ${chat}`, putting, ({ view }) => checkView(question, view));
}

export function answerQuestion(world: World) {
  const { random } = world;
  const stale = random.percent(15);
  const cards = cardsOf(world).filter(({ shown }) => (stale ? shown.offered : shown.buttons).length > 0);
  if (cards.length === 0) return;
  const { bot, shown, question, place } = random.pick(cards);
  if (!bot.events) return;
  const here = IDENTITIES.filter((who) => platformOf(who) === bot.platform);
  const rightful = here.filter((who) => mayAnswer(question, who, place));
  const who = random.pick(rightful.length > 0 && random.percent(75) ? rightful : here);
  const { userId } = identityOf(who);
  const isRightful = rightful.includes(who);
  const { label } = random.pick(shown.offered);
  const types = label.includes('✏️');
  const words = types ? `words of ${who}` : label.replace(/^.*\d\. /, '');
  const opensPrompt = random.percent(50);
  if (isRightful) question.sent.push({ who, words });

  async function act() {
    if (!types) return (await bot.tap(userId, shown, label)).reply;
    if (opensPrompt) return (await bot.tap(userId, shown, label)).submitNote?.(words);
    let reply: string | undefined;
    const answer = async (said: string) => {
      reply = said;
    };
    await bot.events?.note({ user: { userId }, ref: replyRef(shown), text: words, answer });
    return reply;
  }
  world.send(`${who}: ${words} on ${question.name} in ${place}`, act(), (reply) => {
    if (!reply?.startsWith('Your answer was passed on')) return;
    hold('what is acknowledged is stored', question.ending?.actor === who, `${who} answered ${question.name}`);
  });
  if (isRightful && !types && question.kind === 'one') {
    world.demand(() => hold('what is valid is accepted', question.ending, `${who} chose on ${question.name}`));
  }
}

/** Tries a question's id where an approval's belongs. */
export function mistakeQuestion(world: World) {
  const { id, name } = world.random.pick(world.questions) ?? {};
  if (!id) return;
  const gate = world.gate(AGENT);
  const trying = world.random.percent(50) ? gate.cancel(id) : gate.claim(id, { tool: 'question', args: {} });
  const refused = (code = '') => hold('nothing runs without a valid approval', code === 'not-found', `${name} ${code}`);
  world.send(`${name} is taken for an approval`, trying, () => refused(), refused);
}

export function auditQuestion(question: Question | undefined, entry: AuditEntry) {
  const { event, at, state, actor = '' } = entry;
  hold('the audit is whole', question && !question.ending, `${event} of ${question?.name}, which is not open`);
  const { name, sent, pushedAt = -Infinity } = question;
  if (event === 'requested') question.id = entry.approvalId;
  else if (event === 'pushed' || event === 'sent-late') question.pushedAt = at;
  else if (event === 'settled') question.ending = entry;
  else hold('nothing runs without a valid approval', ['picked', 'pushed-again'].includes(event), `${name} ${event}`);
  hold('nothing runs without a valid approval', state !== 'approved', `${name} was approved`);
  if (event !== 'picked' && state !== 'answered') return;
  const isValid = sent.some(({ who }) => who === actor) && at < pushedAt + MS.wait + (question.unsent ? MS.grace : 0);
  hold('only the right people decide', isValid, `${name} by ${actor}`);
}

export function checkQuestions(world: World) {
  const cards = cardsOf(world);
  for (const { bot, shown, question, place } of cards) {
    const { text, buttons, messageId } = shown;
    const { ending, kind } = question;
    const what = `${question.name} in ${place}: ${JSON.stringify(text)}`;
    hold('no secret is shown', !text.includes(TOKEN), what);
    hold(
      'a card appears only where it belongs',
      IDENTITIES.some((who) => mayAnswer(question, who, place)),
      what,
    );
    const saysAnswered = /Answered by|Reply from/.test(text);
    hold('every card ends up true', !saysAnswered || text.includes(`${ending?.actor}`), `a lie on ${what}`);
    if (!world.isSteady || !world.arePlatformsSteady || !bot.known.has(messageId) || bot.frozen.has(messageId))
      continue;
    const isOpen = !ending && kind !== 'notice';
    hold(
      'every card ends up true',
      buttons.length > 0 === isOpen && saysAnswered === (ending?.state === 'answered'),
      what,
    );
  }
  for (const question of world.questions) {
    const { name, ending, pushedAt = Infinity } = question;
    const wasSent = cards.some((card) => card.question === question);
    hold('what is acknowledged is stored', ending?.state !== 'delivered' || wasSent, `${name} never arrived`);
    hold(
      'every request settles',
      ending || !world.isSteady || world.now < pushedAt + MS.wait + (question.unsent ? MS.grace : 0),
      `${name} is overdue`,
    );
  }
}

export const isWaiting = ({ id, ending }: Question) => id && !ending;

export async function checkQuestionsAtEnd(world: World) {
  for (const question of world.questions) {
    if (question.id) checkView(question, await world.gate(AGENT).questions.get(question.id));
  }
}
