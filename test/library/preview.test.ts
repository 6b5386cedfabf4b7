import { expect, test, vi } from 'vitest';
import { sha256 } from '../../src/base/canonical.ts';
import { connect } from '../../src/client/index.ts';
import { runGuarded } from '../../src/integrations/frameworks/run-guarded.ts';
import { MASK } from '../../src/text/mask.ts';
import { KEYS, startService } from '../support/service.ts';

const CONTENT = 'the whole of a private letter\n';
const write = (path, more = {}) => ({
  tool: 'Write',
  args: { file_path: path, content: CONTENT },
  display: { kind: 'diff', path: 'file_path', added: 'content' },
  scope: { project: '/shop' },
  ...more,
});

async function start(rules = []) {
  const world = await startService({ settings: { rules } });
  const stored = async (id) => JSON.stringify(await world.service.store.approval(id));
  return {
    ...world,
    stored,
    owner: await world.attend(),
    ask: async (request) => (await world.gate.ask(request)).asked,
  };
}

test.each(['the library', 'the client'])("a function's own lines are on its card, masked, through %s", async (door) => {
  const { cs, owner, listen } = await start();
  const guardian = door === 'the library' ? cs : connect({ url: await listen(), key: KEYS.default });
  const preview = (args) => [`Deletes ${args.ids.splice(0).length} orders`, 'DB_PASSWORD=Tr0ub4dor3xQ'];
  const result = guardian.guard('purge', (args) => args, { preview })({ ids: [1, 2] });
  const card = await owner.next();
  expect(card.preview).toEqual([
    { kind: 'line', text: 'Deletes 2 orders' },
    { kind: 'line', text: `DB_PASSWORD=${MASK}` },
  ]);
  await owner.answer(card);
  expect(await result).toEqual({ ids: [1, 2] });
});

test("a framework's tool takes its preview by name", async () => {
  const { cs, owner } = await start();
  const options = { preview: { purge: ({ table }) => `Empties ${table}` } };
  const call = { tool: 'purge', input: { table: 'orders' }, id: 'call_1', position: () => undefined, context: {} };
  const attempt = runGuarded(cs, options, call, () => 'done');
  const card = await owner.next();
  expect(card.preview).toEqual([{ kind: 'line', text: 'Empties orders' }]);
  await owner.answer(card);
  expect(await attempt).toEqual({ ran: true, result: 'done' });
});

test('nothing is measured for a call that a rule or a grant settles', async () => {
  const { cs, owner } = await start([
    { tool: 'peek', action: 'allow' },
    { tool: 'wipe', action: 'deny' },
  ]);
  const preview = vi.fn(() => 'a line');
  const call = (tool) => cs.guard(tool, () => 'ran', { preview })({});
  await call('peek');
  await expect(call('wipe')).rejects.toMatchObject({ source: 'rule' });
  const first = call('list_orders');
  await owner.answer(await owner.next(), 'allow-always');
  expect([await first, await call('list_orders')]).toEqual(['ran', 'ran']);
  expect(preview).toHaveBeenCalledTimes(1);
});

test('a preview that fails leaves the card, which says "not measured"', async () => {
  const { cs, owner } = await start();
  const result = cs.guard('purge', () => 'ran', { preview: () => Promise.reject(new Error('no database')) })({});
  const card = await owner.next();
  expect(card.preview).toEqual([{ kind: 'unmeasured', text: 'purge' }]);
  await owner.answer(card);
  expect(await result).toBe('ran');
});

test('asking for a preview stores and pushes nothing', async () => {
  const { ask, owner, service, idle } = await start();
  const before = await service.store.auditAfter(0, 100);
  await expect(ask(write('/shop/a', { canPreview: true }))).rejects.toMatchObject({ code: 'preview-needed' });
  await idle();
  expect([owner.cards, await service.store.auditAfter(0, 100)]).toEqual([[], before]);
});

test('contents are stored only for a call that a person was shown', async () => {
  const { ask, owner, stored } = await start([{ tool: 'write_file', action: 'allow' }]);
  const preview = [{ kind: 'file', path: '/shop/b', change: 'created', patch: `+${CONTENT}` }];
  const shown = await ask(write('/shop/a', { sessionId: 's' }));
  const queued = await ask(write('/shop/b', { sessionId: 's', preview }));
  await owner.answer(await owner.next(), 'allow-always');
  const granted = await ask(write('/shop/c'));
  const allowed = await ask({ tool: 'write_file', args: { path: '/shop/d', content: CONTENT } });
  const several = await ask({ tool: 'write_file', args: { files: [{ path: '/shop/e', content: CONTENT }] } });

  expect(await stored(shown.id)).toContain('private letter');
  for (const { id } of [queued, granted, allowed, several]) expect(await stored(id)).not.toContain('private letter');
  expect(granted).toMatchObject({
    source: 'grant',
    facts: { diff: { path: '/shop/c' }, params: { content: { bytes: 30, digest: `sha256:${sha256(CONTENT)}` } } },
  });
});
