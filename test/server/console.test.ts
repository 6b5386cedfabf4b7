import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { BETWEEN_WATCHES_MS } from '../../src/server/console/watchers.ts';
import { FakeClock } from '../support/clock.ts';
import { hasPostgres, startPostgres } from '../support/postgres.ts';
import { OWNER } from '../support/service.ts';
import { shell, startHere } from './console-support.ts';

const PATIENT = { timeout: 20_000 };
const ROOMY = { limits: { cards: 10_000 } };

async function start(settings = {}) {
  const clock = new FakeClock();
  const daemon = await startHere({ clock, settings });
  const graceOf = async (id: string) => (await daemon.service.store.approval(id))?.status.graceUntil;
  const untilStranded = (id: string) => vi.waitUntil(() => graceOf(id), PATIENT);
  /** The owner on another surface. */
  async function elsewhere() {
    const attendance = daemon.service.engine.surfaces.register('desk').attend(OWNER, { requested() {}, settled() {} });
    await attendance.presence(true);
    return attendance;
  }
  return { ...daemon, clock, page: await daemon.visit(), graceOf, untilStranded, elsewhere };
}

describe('presence', () => {
  it('lasts only while a page is visible', async () => {
    const { page, ask } = await start();
    expect(await ask()).toMatchObject({ source: 'absent' });
    await page.show();
    expect(await ask()).toMatchObject({ state: 'pending' });
    await page.hide();
    expect(await ask()).toMatchObject({ source: 'absent' });
  });

  it('holds until the last of two pages is hidden', async () => {
    const { page, ask } = await start();
    await Promise.all([page.show('one'), page.show('two')]);
    await page.hide('one');
    expect(await ask()).toMatchObject({ state: 'pending' });
  });

  it('lets a card expire when the page stays hidden for the grace period', async () => {
    const { page, ask, clock, settled, untilStranded } = await start();
    await page.show();
    const { id } = await ask();
    await page.hide();
    await untilStranded(id);
    clock.advance(30_000);
    expect(await settled(id)).toMatchObject({ state: 'expired', source: 'absent' });
  });

  it('takes every card back when the page returns within the grace period', async () => {
    const { page, ask, untilStranded, graceOf } = await start(ROOMY);
    await page.show();
    const asked = await Promise.all(Array.from({ length: 450 }, (_, n) => ask(shell(`job ${n}`))));
    await page.hide();
    await untilStranded(asked[449].id);
    await page.show();
    await expect
      .poll(() => Promise.all(asked.map(({ id }) => graceOf(id))), PATIENT)
      .toEqual(Array(450).fill(undefined));
  });

  it('ends when a page stops asking', async () => {
    const { page, ask, clock, untilStranded } = await start();
    await page.show();
    const { id } = await ask();
    clock.advance(2 * BETWEEN_WATCHES_MS);
    expect(await untilStranded(id)).toBe(clock.now() + 30_000);
  });

  it('writes nothing for cards that wait elsewhere, and takes them over when their holder goes', async () => {
    const { page, ask, audit, elsewhere, graceOf } = await start();
    const desk = await elsewhere();
    const { id } = await ask();
    const before = await audit();
    await page.show();
    await page.hide();
    await page.show();
    expect(await audit()).toEqual(before);
    await desk.leave();
    expect(await graceOf(id)).toBeUndefined();
  });

  it('tells a waiting page of a change', async () => {
    const { page, ask } = await start();
    const { seen } = await page.show();
    const watching = page.call('watch', { page: 'one', seen });
    await ask();
    expect(await watching).toMatchObject({ waiting: 1, paused: false });
  });
});

describe('open approvals', () => {
  it('are answered once, for the call that was shown', async () => {
    const { page, ask, settled, audit } = await start();
    await page.show();
    const asked = await ask();
    expect(await page.answer({ ...asked, contentHash: 'other' })).toMatchObject({ refusal: 'hash-mismatch' });
    expect(await page.answer(asked)).toEqual({ ok: true, waits: false });
    expect(await page.answer(asked, 'deny')).toMatchObject({ refusal: 'approval-settled' });
    expect(await settled(asked.id)).toMatchObject({ state: 'approved', by: OWNER });
    expect((await audit()).at(-1)).toMatchObject({ surface: 'console', actor: 'telegram:1001' });
  });

  it('take one vote of a quorum, and none from an owner who is no approver', async () => {
    const approvers = ['telegram:1001', 'telegram:2002'];
    const rules = [{ tool: 'shell', action: 'ask', approvers, chat: 'telegram:-5', quorum: 2 }];
    const { page, ask, visit, linkFor } = await start({ owners: ['telegram:1001', 'telegram:3003'], rules });
    await page.show();
    const asked = await ask();
    const other = await visit(await linkFor({ platform: 'telegram', userId: '3003' }));
    expect((await other.card(asked.id)).buttons).toEqual([]);
    expect(await other.answer(asked)).toMatchObject({ refusal: 'forbidden' });
    expect(await page.answer(asked)).toEqual({ ok: true, waits: true });
    expect((await page.card(asked.id)).buttons.map(({ data }) => data)).toEqual(['deny', 'deny-note']);
  });

  it('are listed up to a limit, and found by a filter however many wait', async () => {
    const { page, ask } = await start(ROOMY);
    await page.show();
    await Promise.all(Array.from({ length: 510 }, (_, n) => ask(shell(`job ${n}`))));
    const last = await ask(shell('late', { scope: { project: '/srv/blog' } }));
    const soonest = await ask(shell('soon', { maxWait: '1m' }));
    const { rows, more } = await page.call('open');
    expect([rows.length, rows[0].id, more]).toEqual([50, soonest.id, true]);
    for (const filter of [{ text: 'LATE' }, { project: '/srv/blog' }]) {
      expect(await page.call('open', filter)).toMatchObject({ rows: [{ id: last.id }], more: false });
    }
  });

  it('are drawn again only when they have changed', async () => {
    const { page, ask } = await start();
    await page.show();
    const asked = await ask();
    const again = { id: asked.id, known: (await page.card(asked.id)).stamp };
    expect(await page.call('card', again)).toEqual({});
    await page.answer(asked);
    expect(await page.call('card', again)).toMatchObject({ card: { open: false, buttons: [] } });
  });

  it('stay small in a list, and whole on request', async () => {
    const { page, ask } = await start();
    await page.show();
    const filler = 'echo hello\n'.repeat(10_000);
    const { id } = await ask(shell(`${filler}rm -r \u202Edata\n${filler}`));
    expect(JSON.stringify(await page.call('open')).length).toBeLessThan(10_000);
    const text = `${filler}rm -r ⟨U+202E⟩data\n${filler}`;
    expect((await page.card(id)).files[0].sections).toContainEqual({ title: 'Command', text });
  });

  it('are withdrawn by a pause', async () => {
    const { page, ask, settled } = await start();
    await page.show();
    const { id } = await ask();
    await page.call('pause', { paused: true });
    expect(await settled(id)).toMatchObject({ source: 'paused' });
    expect(await page.show()).toMatchObject({ paused: true, waiting: 0 });
  });

  it('refuse bad input by name', async () => {
    const { page } = await start();
    expect((await page.call('open', { limit: 'x' })).error.message).toContain('`limit`');
    expect((await page.answer({ id: 'a', contentHash: 'b' }, 'maybe')).error.message).toContain('`decision`');
    expect((await page.call('card', { id: 'a' })).error.code).toBe('not-found');
  });
});

describe('history', () => {
  it("finds what a card says or an id, and not the record's own field names", async () => {
    const { page, ask } = await start();
    const [wanted] = [await ask(shell('Deploy "100%" now')), await ask(shell('deploy 1000 now'))];
    const found = async (text: string) => (await page.call('history', { text, all: true })).items.map(({ id }) => id);
    expect(await found('deploy "100%')).toEqual([wanted.id]);
    expect(await found(wanted.id)).toEqual([wanted.id]);
    expect(await found('fingerprint')).toEqual([]);
    expect(await found('')).toHaveLength(2);
  });

  it('pages without a gap or a repeat', async () => {
    const { page, ask } = await start();
    const asked = await Promise.all(Array.from({ length: 45 }, (_, n) => ask(shell(`job ${n}`))));
    const ids: string[] = [];
    let cursor;
    do {
      const { items, next } = await page.call('history', { text: 'job', all: true, cursor });
      ids.push(...items.map(({ id }) => id));
      cursor = next;
    } while (cursor);
    expect(ids).toEqual(asked.map(({ id }) => id).reverse());
  });

  it('offers one person once, whichever platform they answered on', async () => {
    const { page, ask, visit, linkFor } = await start({
      owners: ['ana'],
      people: { ana: ['telegram:1001', 'slack:U1'] },
    });
    await page.show();
    await page.answer(await ask(shell('one')));
    await (await visit(await linkFor({ platform: 'slack', userId: 'U1' }))).answer(await ask(shell('two')));
    expect((await page.call('history-filters')).people).toEqual([{ value: 'ana', label: 'ana' }]);
    expect((await page.call('history', { person: 'ana' })).items).toHaveLength(2);
    expect((await page.call('history', { person: 'bo' })).items).toEqual([]);
  });
});

describe('grants', () => {
  it('are given from a card, listed and revoked', async () => {
    const { page, ask } = await start();
    await page.show();
    const status = shell('shopctl status');
    await page.answer(await ask(status), 'allow-always');
    expect(await ask(status)).toMatchObject({ source: 'grant' });
    const [grant] = (await page.call('grants')).items;
    expect(JSON.stringify(grant.blocks[0])).toContain('shopctl status');
    expect(JSON.stringify(grant.blocks)).not.toContain('(1)');
    expect(await page.call('revoke', { ids: [grant.id] })).toEqual({ revoked: 1 });
    expect(await ask(status)).toMatchObject({ state: 'pending' });
  });
});

it.skipIf(!hasPostgres())('serves one link, session and presence from any replica', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const env = { COUNTERSIGN_DATABASE_URL: await postgres.freshUrl() };
  const [one, two] = [await startHere({ env }), await startHere({ env })];
  const page = await two.visit(await one.linkFor());
  await page.show();
  const { id, contentHash } = await one.ask();
  await page.hide();
  await vi.waitUntil(async () => (await one.service.store.approval(id))?.status.graceUntil, PATIENT);
  await one.post('answer', { approvalId: id, contentHash, decision: 'approve' }, page.session);
  expect(await two.settled(id)).toMatchObject({ state: 'approved' });
  expect((await page.call('history', { text: 'PUBLISH' })).items).toMatchObject([{ id }]);
});

describe('questions', () => {
  it('are listed with approvals, and answered apart from them', async () => {
    const { page, gate } = await start();
    await page.show();
    const { id } = (await gate.questions.put({ question: 'Which?\u202e', options: ['eu', 'us'] })).view;
    const notice = (await gate.questions.put({ text: 'Done' })).view;
    expect((await page.call('open')).rows).toMatchObject([{ id, gist: 'Which?⟨U+202E⟩' }, { id: notice.id }]);
    expect(await page.card(id)).toMatchObject({ buttons: [], question: { options: ['eu', 'us'], onlyTells: false } });
    expect((await page.card(notice.id)).question).toMatchObject({ isNotice: true, onlyTells: true });
    expect(await page.call('answer-question', { id, choices: [0, 1] })).toMatchObject({ refusal: 'not-offered' });
    expect(await page.call('answer-question', { id, choices: [1] })).toEqual({ ok: true });
    await page.call('notice-seen', { id: notice.id });
    expect((await gate.questions.get(id)).answer).toEqual({ choices: ['us'], text: null });
    expect((await gate.questions.get(notice.id)).state).toBe('delivered');
    expect((await page.call('history', { all: true })).items).toEqual([]);
  });
});

describe('edits and reviews', () => {
  it('edits a card, whose earlier hash then approves nothing', async () => {
    const { page, ask } = await start({ rules: [{ tool: 'shell', action: 'ask', editable: ['command'] }] });
    await page.show();
    const asked = await ask(shell('npm publsh', { acceptsEdits: true }));
    const { id, contentHash, editable } = await page.card(asked.id);
    expect(editable).toEqual([{ argument: 'command', value: 'npm publsh' }]);
    expect(await page.call('edit', { approvalId: id, contentHash, argument: 'command', value: 'npm publish' })).toEqual(
      { ok: true },
    );
    expect(await page.answer(asked)).toMatchObject({ refusal: 'hash-mismatch' });
    expect(await page.answer(await page.card(id))).toMatchObject({ ok: true });
  });

  it('lists the queued requests, and answers all only when each is shown whole', async () => {
    const { page, ask, gate } = await start();
    await page.show();
    const [first, second] = [await ask(shell('one', { sessionId: 's' })), await ask(shell('two', { sessionId: 's' }))];
    const { listed } = await page.call('review', { id: first.id });
    expect(await page.card(second.id)).toMatchObject({ queued: true, buttons: [] });
    const command = 'word '.repeat(10_000);
    await ask(shell(command, { sessionId: 's' }));
    expect(JSON.stringify((await page.call('review', { id: first.id })).parts)).toContain(command);
    const long = await ask(shell('word '.repeat(50_000), { sessionId: 's' }));
    expect(await page.call('review', { id: first.id })).not.toHaveProperty('listed');
    expect(await page.call('answer-all', { listed, decision: 'approve' })).toEqual({
      results: [{ ok: true }, { ok: true }],
      waits: false,
    });
    expect([(await gate.get(second.id)).state, (await gate.get(long.id)).state]).toEqual(['approved', 'pending']);
  });
});
