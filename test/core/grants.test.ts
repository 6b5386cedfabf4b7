import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { AskRequest } from '../../src/api/types.ts';
import type { SettingsInput } from '../../src/index.ts';
import { Service } from '../../src/library/service.ts';
import { Sqlite } from '../../src/store/sqlite-driver.ts';
import {
  ANA,
  AUTONOMOUS,
  CALL,
  failure,
  GROUP,
  HOUR,
  hand,
  IN_GROUP,
  OWNER,
  refusal,
  setUp,
  withOwner as withAnyCalls,
} from './kit.ts';

const TWO_OWNERS = { owners: ['telegram:1001', 'telegram:2001'] };
const RULE = { tool: 'deploy', action: 'ask' } as const;

/** Unless told otherwise, every call is the same one. */
async function withOwner(settings?: SettingsInput) {
  const world = await withAnyCalls(settings);
  const ask = (request?: Partial<AskRequest>) => world.ask({ ...CALL, ...request });
  return { ...world, ask, verdictOn: (request?: Partial<AskRequest>) => world.verdictOn({ ...CALL, ...request }) };
}

async function granted(settings: SettingsInput = {}, decision: 'allow-always' | 'allow-hour' = 'allow-always') {
  const world = await withOwner({ limits: { presence: '3d' }, ...settings });
  const first = await world.ask();
  await world.owner.answer(first, decision, { name: 'Olivia' });
  const [grant] = await world.cs.grants.list();
  return { ...world, first, grant };
}

describe('the offer', () => {
  test('says what would be covered', async () => {
    const { ask, owner } = await withOwner();
    await ask();
    expect(owner.cards).toMatchObject([
      { options: ['approve', 'deny', 'allow-hour', 'allow-always'], grant: { kind: 'call', tool: 'deploy' } },
    ]);
  });

  test.each([
    ['the rule forbids grants', { grants: false }, {}],
    ['the rule has a quorum', { quorum: 2 }, {}],
    ['the turn is autonomous', { askFrom: 'unattended' }, { origin: AUTONOMOUS }],
    ['no owner takes part', { askFrom: 'anyone' }, { origin: hand() }],
  ] as const)('is absent where %s', async (_, terms, request) => {
    const { ask, owner } = await withOwner({ ...TWO_OWNERS, rules: [{ ...RULE, ...terms }] });
    expect(await owner.answer(await ask(request), 'allow-always')).toMatchObject(refusal('not-offered'));
    expect(owner.cards[0].options).toEqual(['approve', 'deny']);
  });

  test('can be taken by owners only', async () => {
    const { cs, ask, attend } = await setUp({ rules: [{ ...RULE, approvers: 'participants' }] });
    const ana = await attend(ANA, IN_GROUP);
    const asked = await ask({ chat: GROUP, origin: hand(ANA, OWNER) });
    expect(await ana.answer(asked, 'allow-hour')).toMatchObject(refusal('forbidden'));
    expect(await cs.grants.list()).toEqual([]);
  });
});

describe('a grant', () => {
  test("approves without a card, on its issuer's authority, in any session or chat", async () => {
    const { ask, owner } = await granted();
    expect(await ask({ sessionId: 'x', chat: GROUP, origin: hand(ANA, OWNER) })).toMatchObject({
      state: 'approved',
      source: 'grant',
      by: OWNER,
    });
    expect(owner.cards).toHaveLength(1);
  });

  test('is a record of its own: the lease beside it is still for one call', async () => {
    const { cs, first, grant } = await granted();
    expect(grant).toMatchObject({ issuer: OWNER, issuerName: 'Olivia', uses: 0, coverage: { tool: 'deploy' } });
    expect(await cs.leases.get(first.id)).toMatchObject({ uses: 1, fingerprint: expect.any(String) });
  });

  test.each<Partial<AskRequest>>([
    { tool: 'drop' },
    { args: { env: 'staging' } },
    { server: 'other' },
    { kind: 'spawn' },
    { scope: { user: 'other' } },
    { scope: { project: 'other' } },
    { effects: ['network'] },
    { estimate: { usd: 1 } },
    { origin: hand(ANA) },
    { origin: AUTONOMOUS },
  ])('does not cover %j', async (change) => {
    const { verdictOn } = await granted({
      ...TWO_OWNERS,
      rules: [{ tool: '*', action: 'ask', askFrom: 'unattended' }],
    });
    expect([await verdictOn(change), await verdictOn()]).toEqual(['pending', 'approved/grant']);
  });

  test.each([
    { agent: 'other', tenant: 'default' },
    { agent: 'default', tenant: 'other' },
  ])('does not cover %j', async (agent) => {
    const { service } = await granted();
    expect((await service.gate(agent).ask(CALL)).asked.state).toBe('pending');
  });

  test('for an hour lasts exactly that', async () => {
    const { cs, clock, verdictOn } = await granted({}, 'allow-hour');
    clock.skip(HOUR - 1);
    expect(await verdictOn()).toBe('approved/grant');
    clock.skip(1);
    expect([await verdictOn(), await cs.grants.list()]).toEqual(['pending', []]);
  });

  test('outlives a restart', async () => {
    const { cs, dataDir, clock } = await granted();
    await cs.close();
    clock.advance(1000 * HOUR);
    expect(await (await setUp({}, { dataDir, clock })).verdictOn(CALL)).toBe('approved/grant');
  });

  test('is counted and audited at each use, and when it is given and revoked', async () => {
    const { cs, ask, grant, audit } = await granted();
    await Promise.all([ask(), ask()]);
    expect(await cs.grants.list()).toMatchObject([{ uses: 2 }]);
    expect([await cs.grants.revoke(grant.id), await cs.grants.revoke(grant.id)]).toEqual([true, false]);
    const events = (await audit()).filter(({ grantId }) => grantId === grant.id).map(({ event }) => event);
    expect(events).toEqual(['grant-issued', 'grant-used', 'grant-used', 'grant-revoked']);
  });

  test('is found by reading no more rows, however many there are', async () => {
    const { ask, owner, verdictOn } = await granted({ limits: { cards: 1000 } });
    const db = new Sqlite(':memory:');
    const all = vi.spyOn(Object.getPrototypeOf(db.prepare('select 1')), 'all');
    db.close();
    onTestFinished(() => all.mockRestore());
    const reads = async () => {
      await ask();
      all.mockClear();
      expect(await verdictOn()).toBe('approved/grant');
      return all.mock.results.map(({ value }) => value.length);
    };
    const few = await reads();
    await Promise.all(
      Array.from({ length: 200 }, async (_, n) => owner.answer(await ask({ tool: `tool${n}` }), 'allow-always')),
    );
    expect([few.length > 0, await reads()]).toEqual([true, few]);
  });
});

describe('what ends a grant stops both the next call and the claim of an earlier one:', () => {
  type World = Awaited<ReturnType<typeof granted>>;
  test.each<[string, (world: World) => unknown, string]>([
    ['revoking it', ({ cs, grant }) => cs.grants.revoke(grant.id), 'pending'],
    ['a rule that denies', ({ reload }) => reload({ rules: [{ ...RULE, action: 'deny' }] }), 'denied/rule'],
    ['a rule that forbids grants', ({ reload }) => reload({ rules: [{ ...RULE, grants: false }] }), 'pending'],
    ['another rule', ({ reload }) => reload({ rules: [{ ...RULE, name: 'new' }] }), 'pending'],
    ['its issuer ceasing to be an owner', ({ reload }) => reload({ owners: ['telegram:2001'] }), 'expired/absent'],
  ])('%s', async (_, change, next) => {
    const world = await granted();
    const earlier = await world.ask(CALL);
    await change(world);
    await expect(world.gate.claim(earlier.id, CALL)).rejects.toMatchObject(failure('lease-inactive'));
    expect([await world.outcomeOf(earlier), await world.verdictOn()]).toEqual(['never-ran', next]);
  });
});

test('a queued call is asked, not granted, if its rule has since forbidden grants', async () => {
  const { ask, owner, reload, stateOf } = await withOwner();
  const [first, second] = [await ask({ sessionId: 's' }), await ask({ sessionId: 's' })];
  reload({ rules: [{ ...RULE, grants: false }] });
  await owner.answer(first, 'allow-always');
  expect(await stateOf(second)).toBe('pending');
});

describe('a new grant', () => {
  test('settles the open and queued requests that it covers, and no other', async () => {
    const { cs, gate, ask, owner, stateOf } = await withOwner();
    const other = { tool: 'ship' };
    const [first, open, ahead, queued] = [
      await ask({ sessionId: 'a' }),
      await ask({ sessionId: 'b' }),
      await ask({ sessionId: 'c', ...other }),
      await ask({ sessionId: 'c' }),
    ];
    await owner.answer(first, 'allow-always');
    expect(await Promise.all([open, ahead, queued].map(stateOf))).toEqual([
      'approved/grant',
      'pending',
      'approved/grant',
    ]);
    const [grant, ...more] = await cs.grants.list();
    expect([grant.uses, more]).toEqual([2, []]);
    await gate.claim(open.id, CALL);
    await cs.grants.revoke(grant.id);
    await expect(gate.claim(queued.id, CALL)).rejects.toMatchObject(failure('lease-inactive'));
  });

  test('leaves an open card to a person if its rule has changed, or its twin was denied', async () => {
    const { ask, owner, reload, stateOf } = await withOwner();
    const [first, denied, twin] = [await ask({ sessionId: 'a' }), await ask(), await ask()];
    await owner.answer(denied, 'deny');
    await owner.answer(first, 'allow-hour');
    const other = { tool: 'ship' };
    const [second, stale] = [await ask({ sessionId: 'a', ...other }), await ask({ sessionId: 'b', ...other })];
    reload({ rules: [{ ...other, action: 'ask', grants: false }] });
    await owner.answer(second, 'allow-hour');
    expect([await stateOf(twin), await stateOf(stale)]).toEqual(['pending', 'pending']);
  });

  test('takes the place of a narrower one', async () => {
    const { cs, ask, owner } = await withOwner();
    await owner.answer(await ask({ estimate: { usd: 1 } }), 'allow-hour');
    await owner.answer(await ask({ estimate: { usd: 5 } }), 'allow-always');
    const grants = await cs.grants.list();
    expect(grants.map(({ ceiling, expiresAt }) => [ceiling, expiresAt])).toEqual([[{ usd: 5 }, undefined]]);
  });
});

describe('an owner who is removed', () => {
  test('has no grants when added again', async () => {
    const { reload, verdictOn } = await granted(TWO_OWNERS);
    reload({ owners: ['telegram:2001'] });
    reload(TWO_OWNERS);
    expect(await verdictOn()).toBe('pending');
  });

  test('loses them when someone else follows a start with no owners', async () => {
    const { cs, dataDir, clock } = await granted(TWO_OWNERS);
    await cs.close();
    const { reload, verdictOn } = await withAnyCalls({ owners: [] }, { dataDir, clock });
    reload({ owners: ['telegram:2001'] });
    reload(TWO_OWNERS);
    expect(await verdictOn(CALL)).toBe('pending');
  });

  test.each([
    ['with a name, at once', 'shop', 0],
    ['with no name, which may be another, only when they are back', 'default', 1],
  ])('loses them in a program %s', async (_, agent, left) => {
    const library = { agent, tenant: 'default' };
    const { cs, service, owner, dataDir, clock } = await withAnyCalls(TWO_OWNERS, { library });
    await owner.answer((await service.gate(library).ask({ ...CALL, origin: hand(OWNER) })).asked, 'allow-always');
    expect(await cs.grants.list()).toHaveLength(1);
    await cs.close();
    const without = await setUp({ owners: ['telegram:2001'] }, { dataDir, clock, library });
    expect(await without.cs.grants.list()).toHaveLength(left);
    await without.cs.close();
    expect(await (await setUp(TWO_OWNERS, { dataDir, clock, library })).cs.grants.list()).toEqual([]);
  });

  test.each([
    ['loses them at a restart', ['telegram:2001'], 'pending'],
    ['loses them if no owner is left', [], 'pending'],
    ['is not taken to be by a start with no settings at all', undefined, 'approved/grant'],
  ])('%s', async (_, owners, verdict) => {
    const { cs, dataDir, clock } = await granted(TWO_OWNERS);
    await cs.close();
    const between = await Service.open({ settings: { owners }, dataDir, clock });
    await between.start();
    await between.close();
    expect(await (await withAnyCalls(TWO_OWNERS, { dataDir, clock })).verdictOn(CALL)).toBe(verdict);
  });
});
