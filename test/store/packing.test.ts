import fc from 'fast-check';
import { expect, test } from 'vitest';
import { copyJson } from '../../src/base/canonical.ts';
import { Layout } from '../../src/store/layout.ts';
import { statusText } from '../../src/store/record-text.ts';
import { askRow, toRecord } from '../../src/store/rows.ts';
import { setUp } from '../core/kit.ts';
import { freshSqlite, open } from './databases.ts';

const ALLOW = { rules: [{ name: 'all', tool: '*', action: 'allow' }] };
const HOOK = {
  tool: 'Bash',
  args: { command: 'git status', cwd: '/home/dev/shop' },
  display: { kind: 'command', command: 'command', cwd: 'cwd', syntax: 'bash' },
  scope: { project: '/home/dev/shop' },
  sessionId: 's',
  turnId: 't',
  callId: 'c',
  title: 'Claude Code in shop',
  reason: 'Look',
  maxWait: '1m',
  attached: true,
  keyboard: true,
  claim: { claimId: 'claim-1', result: 'handed-off' },
};
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const text = fc.oneof(fc.string({ unit: 'binary', minLength: 1 }), fc.constantFrom('default', 'a/b', '0', '\ud800'));

test('an allowed request comes back from its row as it was, whatever it holds', async () => {
  const { service, gate } = await setUp(ALLOW);
  let written: object;
  service.engine.subscribe(({ record }) => {
    written = record;
  });
  const changes = fc.record(
    {
      ...Object.fromEntries(['sessionId', 'turnId', 'title', 'reason', 'server'].map((name) => [name, maybe(text)])),
      args: fc.record({
        command: fc.oneof(text, fc.constant(`TOKEN=ghp_${'aB3x'.repeat(9)} ls`)),
        cwd: text,
        more: fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.parse(JSON.stringify(value))),
      }),
      display: fc.constantFrom(undefined, { kind: 'command', command: 'command' }),
      parents: fc.constantFrom([{ id: 'a' }], [{ id: 'x' }, { id: 'y' }]),
      scope: maybe(fc.record({ user: text })),
      maxWait: fc.constant(undefined),
      claim: fc.constantFrom(undefined, { claimId: 'claim-1' }),
    },
    { requiredKeys: [] },
  );
  let calls = 0;
  await fc.assert(
    fc.asyncProperty(changes, async (changed) => {
      const { asked } = await gate.ask({ ...HOOK, ...changed, callId: `c${calls++}` });
      expect(copyJson(await service.store.approval(asked.id))).toStrictEqual(copyJson(written));
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("a hook's command leaves nothing to its differences, and its stored form keeps its meaning", async () => {
  const { service, ask } = await setUp(ALLOW, { newId: () => 'id-1' });
  await ask(HOOK);
  const record = await service.store.approval('id-1');
  expect(askRow(record).ask).toMatch(/^\[\d.*,\{\}\]$/);
  const stored = {
    ask: '[5,"Bash","telegram:1","ls","/p",0,"s","t","c","Title","Why",60000,{}]',
    presentation: '["owners",true,"all"]',
    status: '[[],[],["approved","rule",5],["consumed",9,"claim-1"],"succeeded"]',
  };
  expect(toRecord({ id: 'id-1', seq: 1, ...stored })).toMatchInlineSnapshot(`
    {
      "ask": {
        "agent": "default",
        "attached": true,
        "callId": "c",
        "contentHash": "4c7d155e1a94fe226aae821760d376c9e577d6df6fcfb611827a09fee9ea97f0",
        "createdAt": 5,
        "deadline": 60005,
        "digest": "TF4gfGuyHTXndvIMMLnBtO",
        "display": {
          "command": "command",
          "cwd": "cwd",
          "kind": "command",
          "syntax": "bash",
        },
        "effects": [],
        "estimate": {},
        "facts": {
          "command": "ls",
          "cwd": "/p",
          "params": {},
        },
        "fingerprint": "sha256:948efd98f1e642a454e9f48fe36b586e3181c0a2f8881464c987d64f5229b2e3",
        "keyboard": true,
        "keys": {
          "agent": "["default","default"]",
          "call": "Xj5NgkVAevyXe402wcanzA c",
          "parents": [],
          "session": "7Nq3n-df3k43iZPUAJ0W55",
          "turn": "hAbPQjYG7TlChexnl-hYxH",
          "twin": "Qm4uJqSDBPpEFuVf2InKwU",
        },
        "kind": "dispatch",
        "origin": {
          "kind": "hand",
          "participants": [
            {
              "platform": "telegram",
              "userId": "1",
            },
          ],
        },
        "program": "daemon",
        "reason": "Why",
        "scope": {
          "agent": "default",
          "project": "/p",
          "tenant": "default",
          "user": "default",
        },
        "sessionId": "s",
        "title": "Title",
        "tool": "Bash",
        "turnId": "t",
      },
      "id": "id-1",
      "presentation": {
        "ownerOnly": true,
        "place": "owners",
        "rule": "all",
      },
      "seq": 1,
      "status": {
        "lease": {
          "claimId": "claim-1",
          "expiresAt": 9,
          "status": "consumed",
        },
        "outcome": "succeeded",
        "pushes": [],
        "settlement": {
          "at": 5,
          "source": "rule",
          "state": "approved",
        },
        "votes": [],
      },
    }
  `);
});

test('any object comes back from a layout as it was', () => {
  const inner = new Layout('a', 'b');
  const layout = new Layout('a', ['one', inner], ['many', [inner]], 'b');
  const value = maybe(fc.jsonValue({ maxDepth: 1 }));
  const plain = fc.record({ b: value, unnamed: value, a: value }, { requiredKeys: [] });
  const nested = fc.record({ many: fc.option(fc.array(plain)), one: fc.option(plain) }, { requiredKeys: [] });
  const stored = (data) => JSON.parse(JSON.stringify(data));
  fc.assert(
    fc.property(plain, nested, (first, second) => {
      const object = { ...first, ...second };
      expect(layout.unpack(stored(layout.pack(object)))).toStrictEqual(stored(object));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('each place in the row of a request that got a card keeps its meaning', () => {
  // Every value is the name of its field.
  const row = {
    ask: JSON.stringify([
      ...['tool', ['params', 'command', 'cwd', 'diff'], 'createdAt', 'agent', ['tenant', 'user', 'agent', 'project']],
      ...['kind', 'effects', 'estimate', ['kind', [['platform', 'userId']]], 'contentHash', 'fingerprint', 'digest'],
      ['agent', 'session', 'parents', 'twin', 'call', 'turn'],
      ...['sessionId', 'program', 'callId', 'anonymous', 'acceptsEdits', 'process', { title: 'title' }],
    ]),
    presentation: JSON.stringify([
      ...['place', 'ownerOnly', 'rule', ['approvers', 'askFrom', 'quorum', 'selfApproval', 'rule']],
      ...[['leaseMs', 'graceMs'], 'people', 'does', ['does', 'text', 'span', 'why', 'detail'], ['key', 'coverage']],
      { revision: 'revision' },
    ]),
    status: JSON.stringify([
      [['seat', ['platform', 'userId'], 'received', 'outboxed', { away: 'away' }]],
      [[['platform', 'userId'], 'decision', 'at', 'name', { memberOf: 'memberOf' }]],
      ['state', 'source', 'at', ['platform', 'userId']],
      ['status', 'expiresAt', 'claimId', 'aliveUntil', 'unheard'],
      ...['outcome', 'pushedAt', 'expiresAt', { note: 'note' }],
    ]),
  };
  const record = toRecord({ id: 'id', seq: 1, ...row });
  const misplaced = [];
  JSON.stringify([record.ask, record.presentation, record.status], (name, value) => {
    if (typeof value !== 'object' && value !== name) misplaced.push([name, value]);
    return value;
  });
  expect(misplaced).toEqual([]);
  const { ask, presentation } = askRow(record);
  expect({ ask, presentation, status: statusText(record.status) }).toEqual(row);
});

test('audit entries come back as they were written, from any row on', async () => {
  const entry = fc.record(
    {
      at: fc.constantFrom(0, 7),
      event: fc.constantFrom('requested', 'settled', 'finished'),
      approvalId: fc.constantFrom('a', 'a', 'a', undefined),
      agent: fc.constantFrom('default', 'default', 'default', '0'),
      state: text,
      outcome: text,
      actor: text,
    },
    { requiredKeys: ['at', 'event', 'approvalId', 'agent'] },
  );
  const store = await open(await freshSqlite());
  const fields = fc.sample(entry, { seed: 1, numRuns: 200 });
  const written = copyJson(await store.write(async (tx) => fields.map((each) => tx.audit({ ...each }))));
  for (let from = 0; from < 200; from++) expect(await store.auditAfter(from, 3)).toEqual(written.slice(from, from + 3));
  expect((await store.auditRows(0, 200)).filter(({ entry }) => /^\["\w+",-/.test(entry)).length).toBeGreaterThan(10);
});
