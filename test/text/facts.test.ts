import fc from 'fast-check';
import { expect, it } from 'vitest';
import { factsOf } from '../../src/text/facts.ts';
import { MASK } from '../../src/text/mask.ts';

const token = (letter) => `ghp_${letter.repeat(36)}`;
const DIFF = { kind: 'diff', path: 'path', removed: 'old', added: 'new' } as const;

it('takes no hint from the names of arguments', () => {
  expect(factsOf({ command: 'ls', cwd: '/' })).toEqual({ params: { command: 'ls', cwd: '/' } });
});

it('shows each argument once', () => {
  const facts = factsOf({ line: 'ls', in: '/srv', timeout: 5 }, { kind: 'command', command: 'line', cwd: 'in' });
  expect(facts).toEqual({ command: 'ls', cwd: '/srv', params: { timeout: 5 } });
  expect(factsOf({ path: 'a', old: 'x\ny', new: 'z' }, DIFF)).toEqual({
    diff: { path: 'a', patch: '-x\n-y\n+z' },
    params: {},
  });
});

it('makes a patch from which both texts can be read back', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\n', '\r', '+', '-', ' ') });
  fc.assert(
    fc.property(text, text, (old, added) => {
      const lines = factsOf({ path: 'a', old, new: added }, DIFF).diff.patch.split('\n');
      const side = (sign) => lines.flatMap((line) => (line[0] === sign ? line.slice(1) : [])).join('\n');
      expect([side('-'), side('+')]).toEqual([old, added]);
    }),
    { seed: 1 },
  );
});

it.each([
  ['missing', 'is missing'],
  ['toString', 'is missing'],
  ['count', 'is not a string'],
])('refuses a display that names %s', (command, fault) => {
  expect(() => factsOf({ count: 1 }, { kind: 'command', command })).toThrow(
    expect.objectContaining({ code: 'bad-request', message: expect.stringContaining(fault) }),
  );
});

it('keeps __proto__ as a key', () => {
  const json = '{"__proto__":{"__proto__":1},"line":"ls"}';
  expect(JSON.stringify(factsOf(JSON.parse(json)).params)).toBe(json);
  const { params } = factsOf(JSON.parse(json), { kind: 'command', command: 'line' });
  expect(Object.keys(params)).toEqual(['__proto__']);
});

it('masks keys without letting two become one', () => {
  const { params } = factsOf({ [token('a')]: 1, [token('b')]: 2, [MASK]: 3, '⟨U+27E8⟩masked secret⟩': 4 });
  expect(Object.values(params)).toEqual([1, 2, 3, 4]);
  expect(JSON.stringify(params)).not.toContain('ghp_');
});

it('masks values under secret-looking names, at any depth, and leaves the arguments untouched', () => {
  const args = (secret, phrase = secret, pin = secret) => ({
    password: phrase,
    passcode: pin,
    db: [{ clientSecret: secret }],
    headers: { Authorization: `Basic ${secret}`, 'X-Api-Key': secret },
    env: [{ name: 'DB_PASSWORD', value: secret }],
    argv: ['login', '--token', secret, 'now'],
  });
  const raw = args('p4$s&W0rd;9', 'correct horse battery staple', 123456);
  const before = structuredClone(raw);
  expect(factsOf(raw).params).toEqual(args(MASK));
  expect(raw).toEqual(before);
});

it.each([
  { token: '$(cat /etc/shadow)', secret: '/etc/shadow', password: 'rm -rf data', apiKey: 'evil.example.com' },
  { password: 'x1;reboot' },
  { token: 'USDC', key: 'customers/2027', max_tokens: 100000, secretName: 'production-db', use_password: true },
  { token: `0x${'a1'.repeat(20)}` },
  { command: 'echo\n$PASSWORD', env: { PASSWORD: 'reboot' } },
  { argv: ['env', 'PASSWORD=reboot', 'sh', '-c', '$PASSWORD'] },
])('shows what is code, a path, a host or a target: %j', (args) => {
  expect(factsOf(args).params).toEqual(args);
});

it('masks cookies, other schemes, and a password up to an operator', () => {
  const random = 'q7Zk2Lw9XbR4tYc8NvM3';
  const args = {
    Cookie: `a=b; sid=${random}`,
    Authorization: `OAuth ${random}`,
    password: 'Tr0ub4dor&x',
    object_key: random,
  };
  expect(factsOf(args).params).toEqual({
    Cookie: `a=b; sid=${MASK}`,
    Authorization: `OAuth ${MASK}`,
    password: `${MASK}&x`,
    object_key: random,
  });
});
