import type { ApprovalView, AskRequest } from '../../src/api/types.ts';
import { awaitsRunner, type Call, expiresAt, isOpen, isPending } from './call.ts';
import { chatOf, IDENTITIES, identityOf, MS, platformOf, SESSIONS, TOKEN } from './cast.ts';
import { hold } from './invariant.ts';
import { MAYBE, YES } from './model.ts';
import { TOOLS } from './rules.ts';
import { ruleFor } from './terms.ts';
import type { World } from './world.ts';

const USUAL_TOOLS = [...TOOLS, 'mail', 'mail', 'poll', 'deploy'];
const TOO_LONG_FOR_A_CARD = 'word '.repeat(900);
const TEXTS = ['a', 'a', 'b', 'a secret', `use ${TOKEN}`, `use ${TOKEN}`];
const RUNNERS = ['runner-a', 'runner-b', 'runner-c'];

function requestOf(call: Call): AskRequest {
  const { name, session, tool, args, maxWaitMs } = call;
  return {
    tool,
    args,
    reason: name,
    callId: name,
    turnId: call.turn,
    sessionId: session.id,
    parents: session.parent ? [{ id: session.parent }] : undefined,
    chat: session.chat ? chatOf(session.chat) : undefined,
    origin: { kind: call.hand ? 'hand' : 'autonomous', participants: call.participants.map(identityOf) },
    maxWait: maxWaitMs ? `${maxWaitMs / 1000}s` : undefined,
    attached: call.attached,
    detached: call.detached,
    keyboard: call.keyboard,
  };
}

/** Mostly a call that the test picks out, and sometimes any. */
export function someCall({ model, random }: World, test: (call: Call) => unknown): (Call & { id: string }) | undefined {
  const fitting = model.stored.filter(test);
  const calls = random.percent(15) ? model.stored : fitting;
  return calls.length > 0 ? (random.pick(calls) as Call & { id: string }) : undefined;
}

function checkView({ lags }: World, call: Call, view: ApprovalView) {
  const isTrue = view.state === 'pending' || (view.state === call.ending?.state && view.source === call.ending.source);
  hold('what is acknowledged is stored', view.id === call.id && isTrue, `${call.name} was said to be ${view.state}`);
  // A request that has ended keeps the times of the clock that it ended under.
  const times = [expiresAt(call), expiresAt({ ...call, sentAt: undefined })].flatMap((at) => lags.map((ms) => at - ms));
  const isOnTime = view.expiresAt === undefined || times.includes(view.expiresAt);
  hold('each ending has its cause', isOnTime, `${call.name} expires at ${view.expiresAt}`);
  if (view.source === 'absent' || view.source === 'ineligible')
    hold('a refusal says to leave it alone', /another way/.test(view.message ?? ''), `${view.message}`);
}

export function submit(world: World, asked: Partial<Call> & Pick<Call, 'session' | 'tool' | 'participants'>) {
  const { calls, setup } = world.model;
  const usual = { agent: 'default', turn: 'turn', args: { text: 'a' }, hand: true, attached: false, awaited: false };
  const fresh = {
    askedAt: 0,
    watchedUntil: 0,
    approvers: [],
    grantable: false,
    votes: [],
    acknowledged: 0,
    runners: new Map(),
  };
  const request = { ...usual, ...asked, name: `call-${calls.length}` };
  const call: Call = { ...request, ...fresh, rule: ruleFor(setup, request) };
  calls.push(call);
  world.log(JSON.stringify({ ...asked, args: call.args.text.slice(0, 8) }));
  sendAsk(world, call);
  return call;
}

function sendAsk(world: World, call: Call) {
  const { now } = world;
  if (call.awaited) world.turnTo(world.host);
  const asking = world.gate(call).ask(requestOf(call), { awaited: call.awaited });
  world.send(
    `ask ${call.name}`,
    asking.then(({ asked }) => asked),
    (view) => {
      checkView(world, call, view);
      call.watchedUntil = Math.max(call.watchedUntil, now);
    },
    (code) => hold('what is valid is accepted', false, `${call.name}: ${code}`),
  );
  world.demand(() => hold('what is valid is accepted', call.id, `${call.name} was not stored`));
}

export function ask(world: World, session = world.random.pick(SESSIONS)) {
  const { random, model } = world;
  const here = IDENTITIES.filter((who) => platformOf(who) === platformOf(session.chat ?? who));
  submit(world, {
    agent: random.percent(80) ? 'default' : 'other',
    session,
    turn: `turn-${Math.floor(model.calls.length / 4) + random.below(2)}`,
    tool: random.pick(USUAL_TOOLS),
    args: { text: random.percent(4) ? TOO_LONG_FOR_A_CARD : random.pick(TEXTS) },
    hand: random.percent(92),
    participants: [...new Set([random.pick(here), random.percent(60) ? here[0] : random.pick(here)])],
    maxWaitMs: random.percent(20) ? random.pick([10_000, 90_000]) : undefined,
    ...(random.percent(20) ? { detached: true } : { attached: random.percent(20), awaited: random.percent(15) }),
    keyboard: random.percent(50),
  });
}

/** Another call in a session that has a card open, which is how queues come about. */
export function followUp(world: World) {
  ask(world, someCall(world, (call) => isOpen(call) && call.session.id)?.session);
}

/** An agent that insists: the same call again under a new id, up to a flood. */
export function repeat(world: World) {
  const { random, model } = world;
  if (model.calls.length === 0) return;
  const { agent, session, turn, tool, args, hand, participants } = random.pick(model.calls.slice(-4));
  for (let times = random.pick([1, 1, 1, 3]); times > 0; times--)
    submit(world, { agent, session, turn, tool, args, hand, participants });
}

/** Asks for what an hour's grant covers, a moment before or after it ends. */
export async function outliveGrant(world: World) {
  const { random, model } = world;
  const grant = [...model.grants.values()].find(({ until }) => world.now + 1 < until && until < Infinity);
  if (!grant) return;
  if (world.stepsBack) world.stepBack();
  await world.pass(grant.until - world.now + random.pick([-1, 0, 0]));
  const { agent, session, tool, args, participants } = grant.from;
  world.turnTo(world.host);
  submit(world, { agent, session, turn: `turn-${model.calls.length}-late`, tool, args, participants });
  await world.settle();
}

export function retry(world: World) {
  const call = world.random.pick(world.model.calls.slice(-4));
  if (!call) return;
  if (!call.id || world.random.percent(75)) return sendAsk(world, call);
  const changed = world.gate(call).ask({ ...requestOf(call), args: { text: 'changed' } });
  world.send(`ask ${call.name} changed`, changed, () =>
    hold('nothing runs without a valid approval', false, `${call.name} was asked again with other arguments`),
  );
}

function takeUp(call: Call, claimId: string) {
  hold('nothing runs without a valid approval', call.alive, `${claimId} got ${call.name}`);
  call.runners.set(claimId, 'holding');
  hold('nothing runs twice', call.runners.size === 1, `${call.name} is run by ${[...call.runners.keys()]}`);
}

/** Waits by asking again, with a claim that the approval itself is to make. */
function stay(world: World, call: Call, waitMs: number, ended: () => void) {
  const claim = { claimId: `asker-${world.trace.length}`, whenApproved: true };
  world.model.intents.push({ kind: 'claim', call });
  // It comes too late to keep the request alive, though no timer may have fired yet.
  if (world.now >= world.model.abandonedAt(call)) world.model.intents.push({ kind: 'cancel', call });
  call.claimants = (call.claimants ?? 0) + 1;
  const asking = world.gate(call).ask({ ...requestOf(call), claim }, { waitMs, awaited: call.awaited });
  const answer = asking.then(({ asked }) => asked).finally(ended);
  world.send(`${claim.claimId} stays with ${call.name} for ${waitMs} ms`, answer, (view) => {
    call.claimants--;
    checkView(world, call, view);
    if (view.claimed) takeUp(call, claim.claimId);
  });
}

/** A detached agent that has ended is started anew. It knows only its call, so it asks again, and claims what is approved. */
export function comeBack(world: World) {
  const call = someCall(world, (each) => each.detached && (isPending(each) || each.ending?.state === 'approved'));
  if (!call?.detached) return;
  const claimId = `returner-${world.trace.length}`;
  world.model.intents.push({ kind: 'claim', call });
  const gate = world.gate(call);
  const answer = gate.ask({ ...requestOf(call), claim: { claimId } }).then(async ({ asked }) => {
    if (asked.state !== 'approved' || asked.claimed) return asked;
    return { ...asked, claimed: await gate.claim(asked.id, { tool: call.tool, args: call.args, claimId }) };
  });
  world.send(`${claimId} comes back for ${call.name}`, answer, (view) => {
    checkView(world, call, view);
    if (view.claimed) takeUp(call, claimId);
  });
  if (awaitsRunner(call))
    world.demand(() => hold('what is valid is accepted', !awaitsRunner(call), `${call.name} was not handed back`));
  if (world.random.percent(30)) comeBack(world);
}

export function watch(world: World) {
  const call = someCall(world, (each) => isPending(each) && each.attached) ?? someCall(world, isPending);
  if (!call) return;
  const { host, now } = world;
  world.turnTo(host);
  const waitMs = world.random.pick([5000, 60_000]);
  const wait = { call };
  world.waits.add(wait);
  const ended = () => {
    if (world.waits.delete(wait) && !host.dead) call.watchedUntil = Math.max(call.watchedUntil, world.now);
  };
  if (world.random.percent(60)) stay(world, call, waitMs, ended);
  else {
    const waiting = world.gate(call).get(call.id, { waitMs });
    world.send(`watch ${call.name} for ${waitMs} ms`, waiting.finally(ended), (view) => checkView(world, call, view));
  }
  world.afterwards(() => {
    if (world.waits.has(wait)) call.watchedUntil = Math.max(call.watchedUntil, now + waitMs);
  });
}

function checkWithdrawn(call: Call) {
  hold('what is acknowledged is stored', !isPending(call), `${call.name} was not withdrawn`);
}

export function cancel(world: World) {
  const call = someCall(world, (each) => isPending(each) || awaitsRunner(each));
  if (!call) return;
  const agent = world.random.percent(85) ? call.agent : 'stranger';
  if (agent === call.agent) world.model.intents.push({ kind: 'cancel', call });
  world.send(`cancel ${call.name} as ${agent}`, world.gate({ agent }).cancel(call.id), (view) => {
    hold('only the right people decide', agent === call.agent, `${agent} reached ${call.name}`);
    checkView(world, call, view);
    checkWithdrawn(call);
    const isLeft = awaitsRunner(call) && !world.model.wanted('release', call);
    hold('what is acknowledged is stored', !isLeft, `${call.name} kept its lease`);
  });
}

export function endTurn(world: World) {
  const call = someCall(world, isPending);
  if (!call) return;
  const { model } = world;
  const key = `${call.agent} ${call.turn}`;
  model.endedTurns.set(key, model.turnEnded(call) || MAYBE);
  world.send(`end ${key}`, world.gate(call).endTurn(call.turn), () => {
    model.endedTurns.set(key, YES);
    for (const each of model.stored) if (each.agent === call.agent && each.turn === call.turn) checkWithdrawn(each);
  });
}

export function claim(
  world: World,
  call = someCall(world, (each) => each.ending?.state === 'approved' && !each.outcome),
) {
  const { random, model } = world;
  const claimId = random.pick(RUNNERS);
  if (!call || call.runners.get(claimId) === 'ran' || !world.takeTurn(`${call.name} ${claimId}`)) return;
  const changed = random.percent(15) && random.pick([{ tool: 'other' }, { args: { text: 'changed' } }]);
  if (!changed) model.intents.push({ kind: 'claim', call });
  const claiming = world.gate(call).claim(call.id, { tool: call.tool, args: call.args, claimId, ...changed });
  world.send(`${claimId} claims ${call.name}${changed ? ' changed' : ''}`, claiming, () => {
    hold('nothing runs without a valid approval', !changed, `${claimId} got ${call.name} changed`);
    takeUp(call, claimId);
  });
  if (!changed && awaitsRunner(call))
    world.demand(() => hold('what is valid is accepted', !awaitsRunner(call), `${call.name} could not be claimed`));
  if (random.percent(30)) claim(world, call);
}

/** A runner's heartbeat, release or report. Sometimes it comes from one that never had the lease. */
export function run(world: World) {
  const { random, model, now } = world;
  const call = someCall(world, (each) => [...each.runners.values()].includes('holding'));
  if (!call) return;
  const [claimId = 'impostor', belief] = (random.percent(90) && [...call.runners][0]) || [];
  const move = belief === 'ran' ? 'report' : random.pick(['renew', 'renew', 'release', 'report', 'report']);
  if (!world.takeTurn(`${call.name} ${claimId}`)) return;
  const result = (['succeeded', 'failed', 'handed-off'] as const)[model.calls.indexOf(call) % 3];
  const gate = world.gate(call);
  const sending = move === 'report' ? gate.finish(call.id, claimId, result) : gate[move](call.id, claimId);
  const { alive } = call;
  const isReported = () => call.outcome === result || call.atKeyboard;
  const isHolder = belief && alive;
  world.send(`${claimId}: ${move} ${call.name}`, sending, () => {
    hold('nothing runs twice', isHolder, `${claimId} does not hold ${call.name}`);
    if (move === 'renew') alive.atLeast = now + MS.lease;
    if (move === 'report') hold('what is acknowledged is stored', isReported(), `${call.name} ${result}`);
  });
  if (!isHolder) return;
  model.intents.push({ kind: move === 'report' ? result : move, call });
  if (move === 'renew') alive.atMost = now + MS.lease;
  else if (move === 'release') call.runners.delete(claimId);
  else {
    call.runners.set(claimId, 'ran');
    world.demand(() => hold('what is valid is accepted', isReported(), `${call.name} lost its report`));
  }
}
