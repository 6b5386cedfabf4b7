import { isApproval } from '../../src/core/model/record.ts';
import { toView } from '../../src/library/view.ts';
import { verifyChain } from '../../src/store/audit-chain.ts';
import { awaitsRunner, type Call, claimBy, endsBy, isOpen, isPending, mayShareQueue } from './call.ts';
import { MS, TOKEN } from './cast.ts';
import { hold } from './invariant.ts';
import { checkLetters, WRITER } from './letters.ts';
import { type Card, cardsOf } from './people.ts';
import { checkQuestions } from './questions.ts';
import { CASHIER, checkRefunds } from './refunds.ts';
import type { World } from './world.ts';

const AT_KEYBOARD = 'answered at the terminal';
const ENDING = /Approved|Denied|Expired|Cancelled|Answered at the terminal/;
const OUTCOME = /succeeded|failed|handed off|never ran|unknown/;
/** How long an asker's answer may be held for the denier's note. */
const NOTE_MS = 60_000;

function dueAt({ model }: World, call: Call) {
  if (isPending(call)) return Math.min(endsBy(call), model.abandonedAt(call));
  if (awaitsRunner(call)) return claimBy(call);
  return call.outcome ? Infinity : (call.alive?.atMost ?? Infinity);
}

function checkProgress(world: World) {
  const pending = world.model.stored.filter(isPending);
  // A request that another program ended leaves its queue to the daemon, which must first hear of it.
  for (const call of world.isSteady || !world.hadLibrary ? pending : []) {
    const hasTurn = isOpen(call) || pending.some((other) => isOpen(other) && mayShareQueue(other, call));
    hold('every request settles', hasTurn, `${call.name} is queued behind nothing`);
  }
  if (!world.isSteady) return;
  for (const call of world.model.stored)
    hold('every request settles', world.now < dueAt(world, call), `${call.name} is overdue`);
  for (const { call } of world.waits) {
    const heldMs = call.ending?.state === 'denied' ? NOTE_MS : 0;
    hold(
      'every request settles',
      world.now < (call.ending?.at ?? Infinity) + heldMs,
      `${call.name}'s asker still waits`,
    );
  }
}

function checkCard(world: World, { bot, shown, place, call }: Card) {
  const { text, buttons, messageId } = shown;
  const what = `${call.name} in ${place}, message ${messageId}: ${JSON.stringify(text.replace(/(word )+/g, '…'))}`;
  hold('a card appears only where it belongs', call.shown?.places.has(place), what);
  hold('no secret is shown', !text.includes(TOKEN), what);
  const offersGrant = buttons.some((label) => label.endsWith('Always allow'));
  hold('every card ends up true', buttons.length === 0 || offersGrant === call.grantable, `grants on ${what}`);
  const above = bot.messages.slice(0, Number(messageId)).filter((message) => bot.placeOf(message) === place);
  const isWhole = text.includes(call.args.text.replace(TOKEN, '')) || above.some(({ file }) => file);
  hold('nothing runs without a valid approval', isWhole, `not all is shown of ${what}`);
  const state = ENDING.exec(text)?.[0].toLowerCase();
  const due = call.atKeyboard ? AT_KEYBOARD : call.ending?.state;
  hold('every card ends up true', [undefined, due, call.ending?.state].includes(state), `a lie on ${what}`);

  if (!world.isSteady || !world.arePlatformsSteady || !bot.known.has(messageId) || bot.frozen.has(messageId)) return;
  const { ending, outcome } = call;
  const namesWho = ending?.source !== 'answer' || text.includes(`${ending.by}`);
  const isTrue = state === due && OUTCOME.exec(text)?.[0] === outcome?.replace('-', ' ') && namesWho;
  hold('every card ends up true', isTrue && buttons.length > 0 === !ending, what);
}

/** What must hold whenever the product has come to rest. */
export function checkAtRest(world: World) {
  checkProgress(world);
  checkQuestions(world);
  checkLetters(world);
  checkRefunds(world);
  const cards = cardsOf(world);
  for (const card of cards) checkCard(world, card);
  for (const { call, place } of world.mayHaveStrays ? [] : cards) {
    const copies = cards.filter((other) => other.call === call && other.place === place).length - 1;
    const asked = world.model.reposts.get(place) ?? 0;
    hold('a card appears only where it belongs', copies <= asked, `${call.name} is repeated in ${place}`);
  }
  if (!world.isSteady || !world.arePlatformsSteady) return;
  for (const call of world.model.stored.filter(isOpen)) {
    const isExcused = world.model.desk.present || world.model.troubleAt >= (call.pushedAt ?? 0) - MS.presence;
    hold('every card ends up true', isExcused || cards.some((card) => card.call === call), `${call.name} has no card`);
  }
}

/** What must hold once every deadline has passed. */
export async function checkAtEnd({ model, host }: World) {
  const { store } = host.service;
  for (const call of model.stored) {
    const { name, id = '', ending, outcome } = call;
    hold('every request settles', ending && (outcome || ending.state !== 'approved'), `${name} never ended`);
    const record = await store.approval(id);
    const view = record && toView(record);
    const agrees = view?.state === ending.state && view.source === ending.source && view.outcome === (outcome ?? null);
    hold('the audit is whole', agrees, `${name} is stored as ${view?.state} ${view?.source} ${view?.outcome}`);
  }
  const records = (await store.approvalsAfter(0, 10_000)).filter(
    (record) => isApproval(record) && ![WRITER.agent, CASHIER.agent].includes(record.ask.agent),
  );
  hold('the audit is whole', records.length === model.stored.length, 'a request is not in the audit');
  const chain = await verifyChain(store);
  hold('the audit is whole', chain.ok, JSON.stringify(chain));
}
