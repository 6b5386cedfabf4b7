import { describe, expect, it } from 'vitest';
import { FakeClock } from '../support/clock.ts';
import { startWithOwner } from '../support/owner.ts';
import { HOUR, MINUTE, OWNER, SECOND, withOwner } from './kit.ts';

const SESSION = { sessionId: 's', title: 'Codex in shop', scope: { project: '/shop' } };
const AT_DESK = { attended: true, replyWithin: '1h', text: 'Done.' };

async function setUp(settings = {}, options = {}) {
  const world = await withOwner({ limits: { presence: '1d' }, ...settings }, options);
  const { gate, service, ask, owner, pass } = world;
  return {
    ...world,
    async report(event, more = {}) {
      await pass(1);
      return gate.reportSession({ ...SESSION, event, ...more });
    },
    async tapped(more = {}) {
      const asked = await ask({ sessionId: 's', keyboard: true, ...more });
      await owner.answer(asked);
      return asked;
    },
    async notices() {
      const records = await service.store.approvalsAfter(0, 100);
      return records.flatMap(({ ask }) => ask.question ?? []);
    },
    states: async () => (await service.engine.sessions.list()).map(({ state }) => state),
  };
}

describe('the end of a turn', () => {
  it('is told once, after a minute in which nobody typed there', async () => {
    const { report, pass, notices } = await setUp();
    await report('typed');
    expect(await report('finished', AT_DESK)).toEqual({});
    await pass(59 * SECOND);
    await report('typed');
    await report('finished', AT_DESK);
    await pass(59 * SECOND);
    expect(await notices()).toEqual([]);
    await pass(HOUR);
    expect(await notices()).toEqual([{ kind: 'notice', ending: 'finished', text: 'Done.', options: [] }]);
  });

  it('is told after a restart too', async () => {
    const clock = new FakeClock();
    const first = await setUp({}, { clock });
    await first.report('finished', AT_DESK);
    await first.service.close();
    const { pass, notices } = await setUp({}, { clock, dataDir: first.dataDir });
    await pass(MINUTE);
    expect(await notices()).toHaveLength(1);
  });

  it.each([
    ['its own card', {}],
    ["a sub-agent's card", { sessionId: 's/a', parents: [{ id: 's' }] }],
  ])('is told at once, and takes a reply, after a tap on %s', async (_, more) => {
    const { report, tapped, notices } = await setUp();
    await tapped(more);
    await report('finished', AT_DESK);
    expect(await notices()).toMatchObject([{ takesReply: true }]);
  });

  it('waits for the minute if the keyboard was used after that tap', async () => {
    const { report, tapped, gate, notices } = await setUp();
    await tapped();
    await report('typed');
    await report('finished', AT_DESK);
    await gate.answeredAtTerminal((await tapped()).id);
    await report('finished', AT_DESK);
    expect(await notices()).toEqual([]);
  });

  it('of a headless run is told only if it raised a card, and takes no reply', async () => {
    const { report, tapped, pass, notices } = await setUp();
    await report('finished', { replyWithin: '1h' });
    await pass(HOUR);
    expect(await notices()).toEqual([]);
    await tapped();
    expect(await report('finished', { replyWithin: '1h' })).toEqual({});
    expect(await notices()).toHaveLength(1);
  });

  it.each([
    ['calls', true],
    ['prompts', false],
  ])('counts replies in a row between %s', async (between, takesAnother) => {
    const { report, tapped, pass, notices, service } = await setUp();
    const ignore = () => {};
    const sink = { requested: ignore, settled: ignore };
    await service.engine.surfaces
      .register('phone', 'tests')
      .attend(OWNER, sink, undefined, { asked: ignore, closed: ignore })
      .presence(true);
    const finish = () => report('finished', { ...AT_DESK, replyLimit: { count: 1, between } });
    await tapped();
    await finish();
    await report('resumed');
    await finish();
    await pass(SECOND);
    await tapped();
    await finish();
    expect((await notices()).map(({ takesReply = false }) => takesReply)).toEqual([true, false, takesAnother]);
  });

  it('is never told with turnNotices: false', async () => {
    const { report, tapped, pass, notices, states } = await setUp({ turnNotices: false });
    await tapped();
    await report('finished', AT_DESK);
    await pass(HOUR);
    expect([await notices(), await states()]).toEqual([[], ['idle']]);
  });

  it('keeps only the start and the end of long last words, masked', async () => {
    const { report, pass, notices } = await setUp();
    await report('finished', {
      ...AT_DESK,
      text: `Set DB_PASSWORD=Tr0ub4dor3xQ ${'and so on '.repeat(999)}Shall I push?`,
    });
    await pass(MINUTE);
    const [{ text }] = await notices();
    expect(text).toMatch(/^Set DB_PASSWORD=.{0,750}Shall I push\?$/s);
    expect(text).not.toContain('Tr0ub4dor3xQ');
  });
});

it('says nothing of a prompt that has a card, or after which the agent has gone on', async () => {
  const { report, ask, owner, pass, notices, states } = await setUp();
  await report('stuck', AT_DESK);
  await pass(SECOND);
  const asked = await ask({ sessionId: 's' });
  await report('stuck', AT_DESK);
  await owner.answer(asked);
  await pass(MINUTE);
  expect([await notices(), await states()]).toEqual([[], ['working']]);
});

it('lists a session as it stands, until it ends or falls silent', async () => {
  const { report, ask, owner, pass, states } = await setUp();
  await report('typed');
  expect(await states()).toEqual(['working']);
  const asked = await ask({ sessionId: 's' });
  expect(await states()).toEqual(['waiting']);
  await owner.answer(asked);
  await report('interrupted', { title: undefined, scope: undefined });
  expect(await states()).toEqual(['idle']);
  await report('ended');
  expect(await states()).toEqual([]);
  await report('typed');
  await pass(12 * HOUR);
  expect(await states()).toEqual([]);
});

it('shows the sessions to an owner who asks, and to nobody else', async () => {
  const { chat, daemon, owner } = await startWithOwner();
  expect((await daemon.api('POST', '/v1/sessions', { ...SESSION, event: 'typed' })).status).toBe(200);
  expect(await chat.command(owner, { userId: owner }, 'status')).toContain('Codex in shop: working');
  const stranger = chat.users[1];
  expect(await chat.command(stranger, { userId: stranger }, 'status')).not.toContain('shop');
  expect(await chat.command(owner, chat.group, 'status')).not.toContain('shop');
});
