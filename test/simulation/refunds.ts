// Calls that draw on a budget, and past it ask two people and escalate to a third: who does that, and what must hold.

import type { ApprovalRecord } from '../../src/core/model/format.ts';
import type { AuditEntry } from '../../src/core/model/store-port.ts';
import { IDENTITIES, identityOf, PEOPLE, personOf, platformOf } from './cast.ts';
import { hold } from './invariant.ts';
import type { World } from './world.ts';

export const CASHIER = { agent: 'cashier' };

const BUDGET = { max: 100, perMs: 200_000 };
const ESCALATE_MS = 30_000;
const CHAT = 'slack:C00000003';
/** `second` has no account on Slack, and so is asked in a DM. `guest` is on call. */
export const FINANCE = ['second', 'member'];

export const REFUND_RULES = [
  { tool: 'refund', action: 'allow' as const, budget: { sum: 'usd', max: BUDGET.max, per: `${BUDGET.perMs}ms` } },
  {
    tool: 'refund',
    action: 'ask' as const,
    approvers: FINANCE,
    chat: CHAT,
    askFrom: 'unattended' as const,
    quorum: 2,
    wait: '2m',
    escalate: [{ after: `${ESCALATE_MS}ms`, to: ['guest'] }],
  },
];

export interface Refund {
  name: string;
  usd: number;
  id?: string;
  pushedAt?: number;
  escalated?: boolean;
  /** When it took from the budget, unless it has given that back. */
  spentAt?: number;
  tappers: Set<string>;
  voters: Set<string>;
  ending?: AuditEntry;
}

export const isOpenRefund = ({ id, ending }: Refund) => id !== undefined && !ending;

function cardsOf({ bots, refunds }: World) {
  return bots.flatMap((bot) =>
    bot.cards.flatMap((shown) => {
      const refund = refunds.find(({ name }) => shown.text.includes(`${name}-order`));
      return refund ? { bot, shown, refund } : [];
    }),
  );
}

export function askRefunds(world: World) {
  const { random, refunds } = world;
  do {
    const name = `refund-${refunds.length}`;
    const usd = random.pick([20, 45, 45, 70, -5]);
    refunds.push({ name, usd, tappers: new Set(), voters: new Set() });
    const claim = random.percent(50) ? { claimId: name, result: 'succeeded' as const } : undefined;
    const request = { tool: 'refund', args: { usd, order: `${name}-order` }, callId: name, sessionId: name, claim };
    world.turnTo(random.pick(world.daemons));
    world.send(`ask ${name} for ${usd}`, world.gate(CASHIER).ask(request), () => {});
  } while (random.percent(55));
}

export function tapOnRefunds(world: World) {
  const { random } = world;
  const card = random.pick(cardsOf(world).filter(({ shown }) => shown.buttons.length > 0));
  if (!card?.bot.events) return;
  const { bot, shown, refund } = card;
  const place = bot.placeOf(shown);
  const who = place === CHAT ? random.pick(IDENTITIES.filter((one) => platformOf(one) === 'slack')) : place;
  refund.tappers.add(who);
  world.send(`${who} approves ${refund.name} in ${place}`, bot.tap(identityOf(who).userId, shown, 'Approve'), () => {});
  if (mayApprove(refund, who)) {
    const isHeard = () => refund.ending || refund.voters.has(personOf(who));
    world.demand(() => hold('what is valid is accepted', isHeard(), `${who} on ${refund.name}`));
  }
}

function mayApprove({ escalated }: Refund, who: string) {
  return FINANCE.includes(personOf(who)) || (personOf(who) === 'guest' && !!escalated);
}

export function auditRefund({ refunds, model }: World, entry: AuditEntry, { ask }: ApprovalRecord) {
  const { at, event, state, source, outcome, actor = '' } = entry;
  const refund = refunds.find(({ name }) => name === ask.callId);
  hold('the audit is whole', refund, `${event} of no refund`);
  const { name, usd } = refund;
  const used = refunds.reduce((sum, one) => sum + ((one.spentAt ?? -Infinity) > at - BUDGET.perMs ? one.usd : 0), 0);
  const fits = usd >= 0 && used + usd <= BUDGET.max;
  if (event === 'requested') refund.id = entry.approvalId;
  else if (event === 'pushed') {
    hold('each ending has its cause', !fits, `${name} asked, with ${used} used`);
    refund.pushedAt = at;
  } else if (event === 'escalated') {
    const { pushedAt = 0 } = refund;
    const wasDue = refund.pushedAt !== undefined && at >= pushedAt + ESCALATE_MS;
    const lostPeople = model.troubleAt >= pushedAt || FINANCE.some((person) => model.away.get(person));
    hold(
      'each ending has its cause',
      !refund.escalated && !refund.ending && (wasDue || lostPeople),
      `${name} escalated`,
    );
    refund.escalated = true;
  } else if (event === 'voted' || source === 'answer') {
    hold('only the right people decide', refund.tappers.has(actor) && mayApprove(refund, actor), `${name} by ${actor}`);
    refund.voters.add(personOf(actor));
    hold('only the right people decide', refund.voters.size === (event === 'voted' ? 1 : 2), `the votes on ${name}`);
  } else if (state === 'approved') {
    hold('nothing runs without a valid approval', source === 'rule' && fits, `${name} passed, with ${used} used`);
    refund.spentAt = at;
  } else if (outcome === 'never-ran') refund.spentAt = undefined;
  if (event === 'settled') refund.ending = entry;
}

export function checkRefunds(world: World) {
  for (const { name, pushedAt = Infinity, escalated, ending } of world.isSteady ? world.refunds : []) {
    hold(
      'every request settles',
      ending || escalated || world.now < pushedAt + ESCALATE_MS,
      `${name} did not escalate`,
    );
  }
  for (const { bot, shown, refund } of cardsOf(world)) {
    const place = bot.placeOf(shown);
    const what = `${refund.name} in ${place}: ${JSON.stringify(shown.text)}`;
    const places = [CHAT, ...PEOPLE.second, ...(refund.escalated ? PEOPLE.guest : [])];
    hold('a card appears only where it belongs', places.includes(place), what);
    hold('every card ends up true', shown.text.includes('budget is used up') === refund.usd >= 0, what);
    if (!world.isSteady || !world.arePlatformsSteady || !bot.known.has(shown.messageId)) continue;
    hold(
      'every card ends up true',
      bot.frozen.has(shown.messageId) || shown.buttons.length > 0 === !refund.ending,
      what,
    );
  }
}
