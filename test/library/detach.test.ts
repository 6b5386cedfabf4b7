import { describe, expect, it, vi } from 'vitest';
import { telegram } from '../../src/adapters/telegram/index.ts';
import { connect } from '../../src/client/index.ts';
import { createCountersign } from '../../src/index.ts';
import { FakeClock } from '../support/clock.ts';
import { startFakeTelegram } from '../support/fake-telegram/index.ts';
import { KEYS, memoryLog, OWNER, startService } from '../support/service.ts';
import { tempDir } from '../support/temp.ts';
import { useFake } from '../support/use-fake.ts';

const ANA = { platform: 'telegram', userId: '2001' };
const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const PENDING = { name: 'NotApprovedError', source: 'pending' };

/** One store and one tool, for programs that come and go. */
function world() {
  const [dataDir, clock] = [tempDir(), new FakeClock()];
  const ship = vi.fn(() => 'shipped');
  async function start(settings = {}, { isDaemon = false } = {}) {
    const library = isDaemon ? undefined : { agent: 'default', tenant: 'default' };
    const program = await startService({ dataDir, clock, settings, library });
    const deploy = (callId, options = {}, guardian = program.cs) =>
      guardian.guard('deploy', ship, { detach: true })({ env: callId }, { callId, ...options });
    async function leave(...call) {
      const error = await deploy(...call).catch((refusal) => refusal);
      expect(error).toMatchObject(PENDING);
      return error.approvalId;
    }
    return { ...program, deploy, leave };
  }
  return { clock, ship, start };
}

describe.each(['library', 'client'])('through the %s', (door) => {
  async function open(settings = {}) {
    const { start, ...rest } = world();
    const program = await start(settings);
    const guardian = door === 'client' ? connect({ url: await program.listen(), key: KEYS.default }) : program.cs;
    const deploy = (options = {}) => program.deploy('job', options, guardian);
    return { ...rest, owner: await program.attend(), deploy, gate: program.gate };
  }

  it('leaves one card, and runs the call once, days after the tap', async () => {
    const { owner, deploy, clock, ship } = await open();
    const onPending = vi.fn();
    for (const _ of [1, 2]) await expect(deploy({ onPending })).rejects.toMatchObject(PENDING);
    expect([owner.cards.length, onPending.mock.calls.length]).toEqual([1, 2]);
    await owner.answer(await owner.next());
    clock.skip(6 * DAY);
    const results = await Promise.all([deploy(), deploy()].map((run) => run.catch(({ source }) => source)));
    expect([results.sort(), ship.mock.calls.length]).toEqual([['shipped', 'spent'], 1]);
  });

  it.each([
    ['by default', {}, 7 * DAY],
    ['under `limits`', { limits: { lease: '1m' } }, MINUTE],
    ["under a rule's `lease`", { rules: [{ tool: 'deploy', action: 'ask', lease: '1m' }] }, MINUTE],
  ])('lets the approval lapse %s', async (_name, settings, ms) => {
    const { owner, deploy, clock } = await open(settings);
    await expect(deploy()).rejects.toMatchObject(PENDING);
    await owner.answer(await owner.next());
    clock.skip(ms);
    await expect(deploy()).rejects.toMatchObject({ source: 'lapsed' });
  });

  it.each([
    ['by default', {}, 7 * DAY],
    ['under `limits`', { limits: { wait: '1h' } }, 60 * MINUTE],
    ["under a rule's `wait`", { rules: [{ tool: 'deploy', action: 'ask', wait: '3d' }] }, 3 * DAY],
  ])('lets the card wait %s', async (_name, settings, ms) => {
    const { deploy, clock, gate } = await open(settings);
    const { approvalId } = await deploy().catch((refusal) => refusal);
    expect((await gate.get(approvalId)).expiresAt).toBe(clock.now() + ms);
  });

  it('tells of a denial, and runs at once what a rule allows', async () => {
    const { owner, deploy } = await open({ rules: [{ args: { env: 'job' }, tool: 'deploy', action: 'ask' }] });
    await expect(deploy()).rejects.toMatchObject(PENDING);
    await owner.answer(await owner.next(), 'deny');
    await expect(deploy()).rejects.toMatchObject({ source: 'answer' });
    expect(await (await open({ rules: [{ tool: 'deploy', action: 'allow' }] })).deploy()).toBe('shipped');
  });

  it.each([
    [{ callId: undefined }, /needs a `callId`/],
    [{ attached: true }, /`attached`/],
  ])('refuses %j', async (options, cause) => {
    const { deploy, owner } = await open();
    await expect(deploy(options)).rejects.toMatchObject({ code: 'bad-request', message: expect.stringMatching(cause) });
    expect(owner.cards).toEqual([]);
  });
});

it('refuses a canAnswer, which would not be there for the tap', async () => {
  const { cs } = await world().start();
  const deploy = cs.guard('deploy', () => {}, { detach: true, canAnswer: () => true });
  await expect(deploy({}, { callId: 'job' })).rejects.toThrow(/canAnswer.*rule/);
});

it('notices a runner that died as soon as for any call', async () => {
  const { start, clock } = world();
  const { leave, attend, gate, idle } = await start();
  const owner = await attend();
  const id = await leave('job');
  await owner.answer(await owner.next());
  await gate.claim(id, { tool: 'deploy', args: { env: 'job' } });
  clock.advance(11 * MINUTE);
  await idle();
  expect((await gate.get(id)).outcome).toBe('unknown');
});

describe('after a restart', () => {
  const inSession = { sessionId: 's' };
  async function leaveTwo() {
    const place = world();
    const first = await place.start();
    await first.attend();
    const ids = [await first.leave('a', inSession), await first.leave('b', inSession)];
    await first.cs.close();
    return { ...place, ids };
  }

  it.each([
    ['the same settings', {}],
    ['one more owner', { owners: ['telegram:1001', 'telegram:2001'] }],
    ['other rules', { rules: [{ tool: 'deploy', action: 'ask', wait: '3d' }] }],
  ])('with %s, the card and the one behind it can be answered, and each runs once', async (_name, settings) => {
    const { start, ship } = await leaveTwo();
    const { attend, deploy } = await start(settings);
    const owner = await attend();
    for (const _ of [1, 2]) expect(await owner.answer(await owner.next())).toEqual({ ok: true });
    expect([await deploy('a', inSession), await deploy('b', inSession)]).toEqual(['shipped', 'shipped']);
    await expect(deploy('a', inSession)).rejects.toMatchObject({ source: 'spent' });
    expect(ship).toHaveBeenCalledTimes(2);
  });

  it('with another owner, asking again puts each card to that one alone', async () => {
    const { start, ids } = await leaveTwo();
    const { attend, deploy, leave } = await start({ owners: ['telegram:2001'] });
    const ana = await attend(ANA);
    expect(ana.cards).toEqual([]);
    expect([await leave('a', inSession), await leave('b', inSession)]).toEqual(ids);
    const card = await ana.next();
    expect(await (await attend(OWNER)).answer(card)).toMatchObject({ refusal: 'forbidden' });
    await ana.answer(card);
    await ana.answer(await ana.next());
    expect([await deploy('a', inSession), await deploy('b', inSession)]).toEqual(['shipped', 'shipped']);
  });

  it('a daemon on the store takes the taps, and the claim still goes by the rules of the program', async () => {
    const { start, ship } = await leaveTwo();
    const daemon = await start(
      { owners: ['telegram:2001'], rules: [{ tool: '*', action: 'allow' }] },
      { isDaemon: true },
    );
    const owner = await daemon.attend();
    for (const _ of [1, 2]) await owner.answer(await owner.next());
    const rules = [{ tool: 'deploy', args: { env: 'b' }, action: 'ask', quorum: 2 }];
    const { deploy } = await start({ owners: ['telegram:1001', 'telegram:2001'], rules });
    expect(await deploy('a', inSession)).toBe('shipped');
    await expect(deploy('b', inSession)).rejects.toMatchObject({ source: 'lapsed' });
    expect(ship).toHaveBeenCalledOnce();
  });

  it('a program that reaches nobody leaves the queued request waiting', async () => {
    const { start, ids } = await leaveTwo();
    const { gate } = await start({}, { isDaemon: true });
    await gate.cancel(ids[0]);
    expect((await gate.get(ids[1])).state).toBe('pending');
  });
});

it('has sent its card by the time that a program closes, and hears the tap when it is back', async () => {
  const chat = await useFake(startFakeTelegram);
  const [owner] = chat.users;
  const dataDir = tempDir();
  async function runOnce() {
    const adapters = [telegram({ token: chat.env.TELEGRAM_BOT_TOKEN, apiUrl: chat.env.TELEGRAM_API_URL })];
    const cs = await createCountersign({ owners: [`telegram:${owner}`], dataDir, adapters, logger: memoryLog() });
    const deploy = cs.guard('deploy', () => 'shipped', { detach: true });
    return deploy({}, { callId: 'job' })
      .catch(({ source }) => source)
      .finally(() => cs.close());
  }
  expect(await runOnce()).toBe('pending');
  const cards = chat.messages.filter(({ buttons }) => buttons.length > 0);
  expect(cards).toHaveLength(1);
  const tapped = chat.tap(owner, cards[0], 'Approve');
  expect([await runOnce(), await runOnce()]).toEqual(['shipped', 'spent']);
  await tapped;
});
