import { describe, expect, it } from 'vitest';
import { toApproval } from '../../src/core/model/approval.ts';
import { ANA, ANA_ON_SLACK, CALL, failure, hand, OWNER, setUp, withOwner } from './kit.ts';

const KEYBOARD = { keyboard: true };
const asking = (terms) => ({ tool: 'deploy', action: 'ask', ...terms });
const TWO_OWNERS = ['telegram:1001', 'telegram:2001'];

describe('the keyboard may answer', () => {
  it.each([
    ['for the only owner', {}, true],
    ['for any of several owners', { owners: TWO_OWNERS }, true],
    ['not under a quorum', { owners: TWO_OWNERS, rules: [asking({ quorum: 2 })] }, undefined],
    ['not without self-approval', { owners: TWO_OWNERS, rules: [asking({ selfApproval: false })] }, undefined],
  ])('%s', async (_, settings, may) => {
    const { ask } = await withOwner(settings);
    expect((await ask(KEYBOARD)).keyboard).toBe(may);
  });

  it('only if whoever could be sitting there is an approver, under any of their names', async () => {
    const rules = [asking({ approvers: ['slack:U0ANA'], chat: 'slack:C0DEPLOY' })];
    const { ask } = await setUp({ people: { ana: ['telegram:2001', 'slack:U0ANA'] }, rules });
    expect((await ask({ ...KEYBOARD, origin: hand(ANA_ON_SLACK) })).keyboard).toBe(true);
    expect((await ask({ ...KEYBOARD, origin: hand(ANA, OWNER) })).keyboard).toBeUndefined();
    expect((await ask(KEYBOARD)).keyboard).toBeUndefined();
  });

  it('when nobody is present', async () => {
    const { ask } = await setUp();
    expect(await ask(KEYBOARD)).toMatchObject({ source: 'absent', keyboard: true });
  });

  it('not with a key that names no person, nor for an asker that has no prompt', async () => {
    const { service, gate, ask, stateOf } = await withOwner();
    const other = service.gate({ agent: 'ci', tenant: 'default' });
    const { asked } = await other.ask({ ...CALL, ...KEYBOARD });
    expect(asked.keyboard).toBeUndefined();
    await expect(other.answeredAtTerminal(asked.id)).rejects.toMatchObject(failure('bad-request'));
    const plain = await ask();
    await expect(gate.answeredAtTerminal(plain.id)).rejects.toMatchObject(failure('bad-request'));
    expect(await stateOf(plain)).toBe('pending');
  });
});

describe('an answer at the keyboard', () => {
  it('closes the card, is audited, lets the next one through, and makes no lease', async () => {
    const { ask, gate, owner, stateOf, audit } = await withOwner({ limits: { cards: 2 } });
    const inSession = { ...KEYBOARD, sessionId: 's' };
    const [first, second] = [await ask({ ...CALL, ...inSession }), await ask(inSession)];
    await gate.answeredAtTerminal(first.id, 'succeeded');
    expect(await stateOf(first)).toBe('cancelled/terminal');
    expect((await audit(first.id)).slice(-2)).toMatchObject([
      { event: 'settled', source: 'terminal' },
      { event: 'finished', outcome: 'succeeded' },
    ]);
    await expect(gate.claim(first.id, CALL)).rejects.toMatchObject(failure('not-approved'));
    expect(await owner.answer(first)).toMatchObject({ ok: false, atTerminal: true });
    expect((await gate.get(second.id)).expiresAt).toBeDefined();
    // It does not count toward the cap on unapproved cards.
    expect(await stateOf(await ask(inSession))).toBe('pending');
  });

  it.each([
    ['deny', 'succeeded'],
    ['approve', 'never-ran'],
  ])('corrects a tap on %s that came too late', async (decision, outcome) => {
    const { ask, gate, owner, outcomeOf, audit, service } = await withOwner();
    const asked = await ask({ ...CALL, ...KEYBOARD });
    await owner.answer(asked, decision);
    await gate.answeredAtTerminal(asked.id, outcome);
    expect(await outcomeOf(asked)).toBe(outcome);
    expect(toApproval(await service.store.approval(asked.id))).toMatchObject({ atTerminal: true, outcome });
    expect((await audit(asked.id)).slice(-2).map(({ event }) => event)).toEqual(['corrected', 'finished']);
    await expect(gate.claim(asked.id, CALL)).rejects.toMatchObject({ name: 'CountersignError' });
  });

  it('revokes the grant of a tap that came too late, and no other', async () => {
    const { cs, ask, gate, owner, verdictOn, audit } = await withOwner();
    await owner.answer(await ask({ ...CALL, tool: 'other' }), 'allow-always');
    const asked = await ask({ ...CALL, ...KEYBOARD });
    await owner.answer(asked, 'allow-always');
    expect(await cs.grants.list()).toHaveLength(2);
    await gate.answeredAtTerminal(asked.id, 'succeeded');
    expect(await verdictOn(CALL)).toBe('pending');
    expect(await verdictOn({ ...CALL, tool: 'other' })).toBe('approved/grant');
    expect((await audit()).filter(({ event }) => event === 'grant-revoked')).toHaveLength(1);
  });

  it('keeps the first outcome that is reported', async () => {
    const { ask, gate, outcomeOf } = await withOwner();
    const asked = await ask(KEYBOARD);
    for (const outcome of [undefined, 'failed', 'never-ran']) await gate.answeredAtTerminal(asked.id, outcome);
    expect(await outcomeOf(asked)).toBe('failed');
  });
});
