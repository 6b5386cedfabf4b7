import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalJson } from '../../src/base/canonical.ts';
import { fingerprint, type Invocation, type JsonObject } from '../../src/index.ts';
import { CALL, failure, withOwner } from './kit.ts';

const RUNS = { seed: 8471, numRuns: 300 };
const scope = { tenant: 't', user: 'u', invocationId: 'i' };
const base: Invocation = { kind: 'dispatch', scope, capability: 'deploy', estimate: {}, input: {} };
const over = (input: unknown) => fingerprint({ ...base, input: input as JsonObject });
const expected = (invocation: object) =>
  `sha256:${createHash('sha256')
    .update(String(canonicalize({ version: 1, ...invocation })))
    .digest('hex')}`;
const nested = (levels: number): JsonObject => (levels === 1 ? {} : { deeper: nested(levels - 1) });

const text = fc.string({ unit: 'binary' });
const inputs = fc.dictionary(text, fc.jsonValue({ stringUnit: 'binary', maxDepth: 4 }));

test('it is the digest of the canonical JSON that an independent implementation gives', () => {
  const invocations = fc.record({
    kind: fc.constantFrom('dispatch', 'spawn'),
    scope: fc.record(
      { tenant: text, user: text, invocationId: text, project: text },
      { requiredKeys: ['tenant', 'user', 'invocationId'] },
    ),
    capability: text,
    estimate: fc.dictionary(text, fc.double({ min: 0, noNaN: true, noDefaultInfinity: true })),
    input: inputs,
  });
  fc.assert(
    fc.property(invocations, (one) => void expect(fingerprint(one as Invocation)).toBe(expected(one))),
    RUNS,
  );
});

test('the order of keys does not matter', () => {
  const reversed = (input: object) => Object.fromEntries(Object.entries(input).reverse());
  fc.assert(
    fc.property(inputs, (input) => void expect(over({ a: reversed(input) })).toBe(over({ a: input }))),
    RUNS,
  );
});

test('the order of a list, a type, and every part of the invocation do', () => {
  const all = [
    ...[[1, 2], [2, 1], ['1', 2], [[1], 2], null, {}, [], '\u00e9', 'e\u0301'].map((value) => over({ value })),
    ...[{}, { kind: 'spawn' as const }, { capability: 'x' }, { estimate: { usd: 1 } }].map((change) =>
      fingerprint({ ...base, ...change }),
    ),
    ...['tenant', 'user', 'agent', 'project', 'invocationId'].map((key) =>
      fingerprint({ ...base, scope: { ...scope, [key]: 'x' } }),
    ),
    over(JSON.parse('{"__proto__":1}')),
  ];
  expect(new Set(all).size).toBe(all.length);
});

test('a lone surrogate hashes as its escape', () => {
  expect(canonicalJson({ '\ud800': '\udfff' })).toBe('{"\\ud800":"\\udfff"}');
  expect(new Set(['\ud800', '\ud801', '\ufffd', '\\ud800'].map((value) => over({ value }))).size).toBe(4);
});

test('64 levels are taken, and 65 or a cycle refused', () => {
  const cycle: JsonObject = {};
  cycle.self = cycle;
  expect(over(nested(64))).toBe(expected({ ...base, input: nested(64) }));
  for (const input of [nested(65), cycle]) expect(() => over(input)).toThrow(/64 levels/);
});

test.each([Number.NaN, Infinity, 1n, Symbol('s'), () => 1, new Date(0), new Map(), Buffer.from('a'), undefined])(
  'a value that JSON cannot hold is refused: %s',
  (value) => expect(() => over({ list: [value] })).toThrow(/JSON cannot/),
);

test("a lease's fingerprint has the approval's id as its invocation id", async () => {
  const { cs, approved } = await withOwner();
  const { id } = await approved({ estimate: { usd: 2 } });
  const own = { tenant: 'default', user: 'default', agent: 'default', invocationId: id };
  const invocation = { kind: 'dispatch', scope: own, capability: 'deploy', estimate: { usd: 2 }, input: CALL.args };
  expect((await cs.leases.get(id))?.fingerprint).toBe(expected(invocation));
});

test('a decision that brings another fingerprint fails before anything is saved', async () => {
  const { service, ask, audit } = await withOwner();
  service.engine.policy.decide = () => ({ action: 'allow', rule: 'all', fingerprint: over({}) });
  await expect(ask()).rejects.toMatchObject(failure('fingerprint-mismatch'));
  expect(await audit()).toEqual([]);
});
