import { describe, expect, test } from 'vitest';
import { MASK } from '../../src/text/mask.ts';
import { ANA, BO, failure, GROUP, hand, IN_GROUP, OWNER, refusal, withOwner } from './kit.ts';

const TOKEN = `ghp_${'x7Kq2Mz9Lw4B'.repeat(3)}`;
const ARGS = { to: 'ana@example.com', subject: 'Helo' };
const MAIL = { tool: 'mail', action: 'ask', editable: ['to', 'subject'] };
const TEAM = { approvers: ['telegram:2001', 'telegram:2002'], chat: `telegram:${GROUP.chatId}`, askFrom: 'anyone' };

async function start({ rules = [MAIL], args = ARGS, ...request } = {}) {
  const world = await withOwner({ rules });
  const team = [await world.attend(ANA, IN_GROUP), await world.attend(BO, IN_GROUP)];
  const asked = await world.ask({ tool: 'mail', args, acceptsEdits: true, ...request });
  const now = () => world.gate.get(asked.id);
  const edit = async (argument, value, who = world.owner, shown?) => {
    const { id: approvalId, contentHash } = shown ?? (await now());
    return who.attendance.edit({ approvalId, contentHash, argument, value });
  };
  const claim = (changes) => world.gate.claim(asked.id, { tool: 'mail', args: { ...args, ...changes } });
  return { ...world, team, asked, now, edit, claim };
}

describe('an edit', () => {
  test('shows the card again, and only the edited call can be claimed', async () => {
    const { owner, asked, now, edit, claim, audit } = await start();
    expect(owner.cards[0].options).toContain('allow-always');
    expect(await edit('subject', 'Hello')).toEqual({ ok: true });
    expect(owner.cards[1]).toMatchObject({
      state: 'pending',
      facts: { params: { ...ARGS, subject: 'Hello' } },
      edits: [{ argument: 'subject', before: 'Helo', who: OWNER }],
      options: ['approve', 'deny'],
    });
    expect(await owner.answer(asked)).toMatchObject(refusal('hash-mismatch'));
    expect(await owner.answer(owner.cards[1], 'allow-always')).toMatchObject(refusal('not-offered'));
    await owner.answer(owner.cards[1]);
    expect(await now()).toMatchObject({ edits: { subject: 'Hello' }, message: expect.stringContaining('"Hello"') });
    for (const changes of [
      {},
      { subject: 'Other' },
      { subject: 'Hello', to: 'bo@example.com' },
      { subject: 'Hello', cc: '' },
    ]) {
      await expect(claim(changes)).rejects.toMatchObject(failure('fingerprint-mismatch'));
    }
    await claim({ subject: 'Hello' });
    expect(JSON.stringify(await audit(asked.id))).toMatch(/"edited"/);
    expect(JSON.stringify(await audit(asked.id))).not.toContain('Hello');
  });

  test('that is undone does not bring an earlier card back to life', async () => {
    const { owner, asked, edit } = await start();
    await edit('subject', 'Hello');
    await edit('subject', 'Helo');
    expect(await owner.answer(asked)).toMatchObject(refusal('hash-mismatch'));
  });

  test.each(['edit', 'tap'])('and a tap that race never approve what was not shown: the %s first', async (first) => {
    const { owner, asked, now, edit } = await start();
    const moves = [
      () => owner.attendance.edit({ approvalId: asked.id, contentHash: asked.contentHash, argument: 'to', value: 'x' }),
      () => owner.answer(asked),
    ];
    const results = await Promise.all((first === 'edit' ? moves : moves.reverse()).map((move) => move()));
    expect(results.map(({ ok }) => ok)).toEqual([true, false]);
    const { state, edits } = await now();
    expect([state, edits]).toEqual(first === 'edit' ? ['pending', { to: 'x' }] : ['approved', undefined]);
    expect((await edit('to', 'y', owner, asked)).ok).toBe(false);
  });

  test('starts the votes again', async () => {
    const { team, asked, now, edit, stateOf } = await start({ rules: [{ ...MAIL, ...TEAM, quorum: 2 }] });
    await team[0].answer(asked);
    await edit('subject', 'Hello', team[1]);
    await team[1].answer(await now());
    expect(await stateOf(asked)).toBe('pending');
    await team[0].answer(await now());
    expect(await stateOf(asked)).toBe('approved/answer');
  });

  test.each([
    ['a secret', 'subject', `use ${TOKEN}`, 'edit-secret'],
    ['a mask', 'subject', `use ${MASK}`, 'edit-secret'],
    ['the same text', 'subject', 'Helo', 'edit-unchanged'],
    ['too long a text', 'subject', 'x '.repeat(2049), 'edit-too-long'],
    ['a value that a rule denies', 'to', 'x@rival.com', 'edit-denied'],
    ['a value that nobody could approve', 'to', 'x@press.com', 'edit-unanswerable'],
    ['an argument that the rule does not name', 'constructor', 'x', 'not-editable'],
  ])('to %s is refused, and changes nothing', async (_, argument, value, why) => {
    const rules = [
      { args: { to: '*@rival.com' }, action: 'deny' },
      { args: { to: '*@press.com' }, action: 'ask', ...TEAM, askFrom: 'approvers' },
      MAIL,
    ];
    const { asked, edit, service } = await start({ rules });
    const before = await service.store.approval(asked.id);
    expect(await edit(argument, value)).toMatchObject(refusal(why));
    expect(await service.store.approval(asked.id)).toEqual(before);
  });

  test('is for those who may answer, and for an asker who will run it', async () => {
    const { edit, attend } = await start();
    expect(await edit('to', 'x', await attend(ANA))).toMatchObject(refusal('forbidden'));
    const other = await start({ acceptsEdits: false });
    expect(await other.edit('to', 'x')).toMatchObject(refusal('not-editable'));
  });

  test.each([`use ${TOKEN}`, `use ${MASK}`])('cannot change a value that is shown with a mask: %s', async (subject) => {
    const { owner, edit } = await start({ args: { ...ARGS, subject } });
    expect(owner.cards[0].editable).toEqual({ to: ARGS.to });
    expect(await edit('subject', 'x')).toMatchObject(refusal('not-editable'));
  });

  test('into a stricter rule goes to that rule’s approvers, and into an allowing one still needs a tap', async () => {
    const rules = [
      { args: { to: '*@press.com' }, action: 'ask', ...TEAM },
      { args: { to: 'me@example.com' }, action: 'allow' },
      MAIL,
    ];
    const { owner, team, asked, now, edit, stateOf } = await start({ rules, origin: hand(OWNER) });
    await edit('to', 'me@example.com');
    expect(await stateOf(asked)).toBe('pending');
    await edit('to', 'x@press.com');
    expect(await owner.answer(await now())).toMatchObject(refusal('forbidden'));
    expect(await team[0].answer(team[0].cards[0])).toEqual({ ok: true });
  });

  test.each([
    ['bo@example.com', undefined],
    ['x@rival.com', 'denies'],
    ['x@press.com', 'needs other approvals'],
  ])('to %s, beside a masked argument, is judged at the claim', async (to, why) => {
    const rules = [
      { args: { to: '*@rival.com' }, action: 'deny' },
      { args: { to: '*@press.com' }, action: 'ask', ...TEAM },
      MAIL,
    ];
    const { owner, now, edit, claim } = await start({ rules, args: { ...ARGS, key: TOKEN } });
    await edit('to', to);
    await owner.answer(await now());
    await (why ? expect(claim({ to })).rejects.toThrow(why) : expect(claim({ to })).resolves.toHaveProperty('claimId'));
  });

  test('reaches a diff’s text', async () => {
    const display = { kind: 'diff', path: 'to', added: 'subject' };
    const { owner, now, edit, claim } = await start({ display });
    await edit('subject', 'one\n-two\n');
    expect((await now()).facts.diff.patch).toBe('+one\n+-two\n+');
    await owner.answer(await now());
    await claim({ subject: 'one\n-two\n' });
  });
});

test('guard runs the edited call, and says what changed', async () => {
  const { cs, owner } = await withOwner({ rules: [MAIL] });
  const running = cs.guard('mail', (args, { edited }) => ({ args, edited }))(ARGS);
  const { id: approvalId, contentHash } = await owner.next();
  await owner.attendance.edit({ approvalId, contentHash, argument: 'subject', value: 'Hello' });
  await owner.answer(await owner.next());
  expect(await running).toEqual({
    args: { ...ARGS, subject: 'Hello' },
    edited: { values: { subject: 'Hello' }, message: expect.stringContaining('A person edited') },
  });
});

test.each([
  [{ to: 'a' }, /"subject" as editable, which this call lacks/],
  [{ to: 'a', subject: 7 }, /"subject" as editable, which is not text/],
])('an editable argument that is no text in %j is named', async (args, message) => {
  await expect(start({ args })).rejects.toThrow(message);
});

test.each([
  [{ editable: ['mail.to'] }, /"mail.to" is not the name of a top-level argument/],
  [{ editable: [...'abcdefgh'] }, /lists 8 arguments/],
  [{ action: 'allow' }, /editable.*has no effect/],
])('a rule with %j is refused', async (changes, message) => {
  await expect(withOwner({ rules: [{ ...MAIL, ...changes }] })).rejects.toThrow(message);
});
