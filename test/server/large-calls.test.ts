import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isLarge, LARGE_CHARS, letOthersIn } from '../../src/base/large.ts';
import { toApproval } from '../../src/core/model/approval.ts';
import { FOLDED, foldParams } from '../../src/text/fold.ts';
import { call, PROJECT, policyOf, shell } from '../policy/support.ts';
import { startService } from '../support/service.ts';
import { startApi } from './support.ts';

// Only built modules start a thread.
const built = (path) => import(new URL(`../../dist/${path}.js`, import.meta.url).href);
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const keys = (count) => Object.fromEntries(many(count, (n) => [`k${n}`, n]));

test('a call of very many values shows them all, masked, and runs', async () => {
  const { gate, attend, service } = await startService();
  const owner = await attend();
  const rows = many(30_000, (id) => ({ id, password: 'Tr0ub4dor3xQ' }));
  const args = { rows, table: 'people' };
  const { asked } = await gate.ask({ tool: 'import', args });
  const { table, ...others } = asked.facts.params;
  expect(table).toBe('people');
  expect(Object.keys(others)).toEqual([FOLDED]);
  expect(JSON.parse(others[FOLDED])).toEqual({ rows: rows.map(({ id }) => ({ id, password: '⟨masked secret⟩' })) });
  await owner.answer(asked, 'approve');
  await expect(gate.claim(asked.id, { tool: 'import', args: { ...args, rows: rows.slice(1) } })).rejects.toMatchObject({
    code: 'fingerprint-mismatch',
  });
  await gate.claim(asked.id, { tool: 'import', args });
  expect((await service.engine.store.approval(asked.id)).status.lease.status).toBe('dispatching');
});

test('folding loses no argument, whatever its name', () => {
  const names = fc.constantFrom('a', 'b', 'rows', '__proto__', FOLDED);
  const values = fc.constantFrom(1, 'text', many(9000, Number), many(60_000, Number));
  fc.assert(
    fc.property(fc.uniqueArray(fc.tuple(names, values), { selector: ([name]) => name }), (entries) => {
      const params = Object.fromEntries(entries);
      const folded = foldParams(params);
      if (folded === params) return void expect(JSON.stringify(params).length).toBeLessThan(LARGE_CHARS);
      const { [FOLDED]: text, ...kept } = folded;
      const back = [...Object.entries(kept), ...Object.entries(JSON.parse(text))];
      expect(JSON.stringify(back.sort())).toBe(JSON.stringify(entries.toSorted()));
    }),
    { seed: 3, numRuns: 30 },
  );
});

test('a large edit hides a secret that only its file gives away', async () => {
  const { gate, attend } = await startService();
  await attend();
  const filler = 'filler line\n'.repeat(30_000);
  const { asked } = await gate.ask({
    tool: 'Edit',
    args: { path: '/repo/.env', before: 'Tr0ub4dor3xQ', after: filler },
    display: { kind: 'diff', path: 'path', removed: 'before', added: 'after' },
    preview: [{ kind: 'file', path: '/repo/.env', change: 'edited', patch: '-PASSWORD=Tr0ub4dor3xQ\n+filler line' }],
  });
  expect(asked.facts.diff.patch).toContain('filler line');
  expect(JSON.stringify(asked)).not.toContain('Tr0ub4dor3xQ');
});

test('a body with too many different keys is refused, on a thread too', async () => {
  const { post } = await startApi();
  const body = { tool: 'save', args: keys(200_000) };
  expect((await post('/v1/approvals', body)).body.error).toEqual({
    code: 'limit-exceeded',
    message: expect.stringContaining('200000 different keys'),
  });
  const { readBody } = await built('server/body');
  await expect(readBody(Buffer.from(JSON.stringify(body)))).rejects.toMatchObject({ code: 'limit-exceeded' });
  const rows = many(260_000, () => ({ id: 1 }));
  expect(await readBody(Buffer.from(JSON.stringify(rows)))).toHaveLength(rows.length);
  await expect(readBody(Buffer.from(`[${'1,'.repeat(200_000)}12345678901234567890]`))).rejects.toThrow(/as a string/);
});

test('a large card that is surveyed on a thread is the same card', async () => {
  const { gate, attend, service } = await startService();
  await attend();
  const text = `${'plain\u200b '.repeat(50_000)}pаypal \\x1B`;
  const approval = toApproval(
    await service.engine.store.approval((await gate.ask({ tool: 'send', args: { text } })).asked.id),
  );
  const views = (await built('chat-surface/views/index')).createViews('en');
  const survey = await (await built('chat-surface/views/survey')).surveyIfLarge(approval, 'en');
  const format = { fits: () => true, alters: () => false };
  const options = { format, platform: 'telegram', dataOf: String, mention: [], ping: false };
  expect(survey.warnings).toHaveLength(1);
  expect(views.card(approval, { ...options, survey })).toEqual(views.card(approval, options));
  expect(views.card(approval, options).files).toHaveLength(2);
});

test('heavy stages that are due together each get a turn of the event loop', async () => {
  const order = [];
  const stage = async (name) => {
    await letOthersIn();
    order.push(name);
    setImmediate(() => order.push('others'));
  };
  await Promise.all([stage('first'), stage('second')]);
  expect(order).toEqual(['first', 'others', 'second']);
});

test('data is large by its text or by its number of values', () => {
  expect([{ a: 'x'.repeat(LARGE_CHARS) }, many(70_000, () => 0), keys(30_000)].map(isLarge)).toEqual([
    true,
    true,
    true,
  ]);
  expect([undefined, { a: ['x'.repeat(100_000)] }].map(isLarge)).toEqual([false, false]);
});

const patchOf = (count) => call('apply_patch', { patch: many(count, (n) => `*** Add File: ${n}.ts\n`).join('') });
const EDITS = { does: ['read', 'edit', 'unknown'], action: 'allow' };

test.each([
  ['paths', call('write_file', { paths: many(2001, (n) => `${n}.ts`) })],
  ['files in a patch', patchOf(2001)],
  ['steps in a path', call('write_file', { path: 'a/'.repeat(200_001) })],
])('a call with too many %s is not read: it asks, or is denied if a deny might hide in it', (_, one) => {
  expect(policyOf([EDITS]).decide(one)).toMatchObject({ action: 'ask', grant: undefined });
  for (const hidden of [{ does: 'secret' }, { tool: '*', args: { path: '*.pem' } }]) {
    expect(policyOf([EDITS, { ...hidden, action: 'deny' }]).decide(one)).toMatchObject({
      action: 'deny',
      reason: expect.stringContaining('too many files'),
    });
  }
});

test.each([{ quorum: 2 }, { selfApproval: false }])(
  'a rule with %j cannot be hidden in a call that is not read',
  (terms) => {
    const decide = (match, one) =>
      policyOf([{ ...match, ...terms, action: 'ask' }], { owners: ['telegram:1', 'telegram:2'] }).decide(one).action;
    const inPem = { tool: 'apply_patch', args: { path: '*.pem' } };
    expect([
      decide(inPem, patchOf(2001)),
      decide({ does: 'destroy' }, patchOf(2001)),
      decide({ command: 'kubectl' }, shell(`kubectl delete pod a # ${'x'.repeat(140_000)}`)),
      decide({ command: 'kubectl' }, shell(`echo ${'x'.repeat(140_000)}`)),
      decide({ tool: 'apply_patch' }, patchOf(2001)),
    ]).toEqual(['deny', 'deny', 'deny', 'ask', 'ask']);
  },
);

test('a deny about another argument does not refuse a call with too many files', () => {
  const policy = policyOf([{ tool: 'copy', args: { region: 'eu' }, action: 'deny' }]);
  expect(policy.decide(call('copy', { region: 'us', paths: many(2001, (n) => `${n}.ts`) })).action).toBe('ask');
});

test.each([
  ['to', (n) => `reader.${n}@example.com`],
  ['to', (n) => `+1555000${n}`],
  ['resource_ids', (n) => `i-0a${n}`],
  ['links', (n) => `https://example.com/posts/${n}`],
])('a long list in `%s` that holds no files is allowed by its rule, unless a file hides in it', (name, make) => {
  const rules = [
    { does: 'secret', action: 'deny' },
    { tool: 'notify', action: 'allow' },
  ];
  const policy = policyOf(rules, {}, { protectedPaths: [`${PROJECT}/key1`] });
  const decide = (...last) => policy.decide(call('notify', { [name]: [...many(20_000, make), ...last] })).action;
  expect([decide(), decide('id_ed25519'), decide('https://a/../../.env'), decide('key1')]).toEqual([
    'allow',
    'deny',
    'deny',
    'deny',
  ]);
});

test('a call just within those limits is judged as any other', () => {
  expect(policyOf([EDITS]).decide(patchOf(2000)).action).toBe('allow');
  const encoded = call('upload', { file_data: `${'A'.repeat(63)}/`.repeat(60_000) });
  expect(policyOf([EDITS]).decide(encoded).action).toBe('allow');
});
