import { describe, expect, test } from 'vitest';
import { REFUSALS } from '../../src/core/model/refusals.ts';
import { ANA, CALL, IN_GROUP, MINUTE, OWNER, refusal, STRANGER, withOwner } from './kit.ts';

describe('an answer', () => {
  test('is refused for the first reason that applies, with a message, and changes nothing', async () => {
    const { ask, attend, owner, stateOf } = await withOwner();
    const [uncovered, stranger] = [await attend(STRANGER, IN_GROUP), await attend(STRANGER)];
    const asked = await ask({ tool: 'shell', args: { command: 'ls' } });
    const tampered = { id: asked.id, contentHash: 'other' };
    const results = [
      await owner.answer({ ...tampered, id: 'unknown' }),
      await uncovered.answer(tampered),
      await stranger.answer(tampered, 'deny'),
      await owner.answer(tampered, 'allow-always'),
      await owner.answer(asked, 'allow-always'),
      await owner.answer(asked, 'yes' as never),
    ];
    const reasons = ['not-found', 'not-found', 'forbidden', 'hash-mismatch', 'not-offered', 'not-offered'];
    expect(results).toEqual(reasons.map((name) => ({ ...refusal(name), message: expect.stringMatching(/^\w.*\.$/) })));
    expect(await stateOf(asked)).toBe('pending');
    await owner.answer(asked, 'deny');
    expect(await uncovered.answer(tampered)).toMatchObject({ ...refusal('approval-settled'), state: 'denied' });
  });

  test('settles its own request and no other', async () => {
    const { cs, owner } = await withOwner();
    const outcomes = ['send_mail', 'drop_table'].map((tool) =>
      cs.approvals.request({ tool, args: {}, sessionId: tool }),
    );
    const [mail, drop] = [await owner.next(), await owner.next()];
    await owner.answer(drop);
    await owner.answer(mail, 'deny');
    expect(await Promise.all(outcomes)).toEqual([
      { approvalId: mail.id, approved: false, source: 'answer', message: expect.stringContaining('a person denied') },
      { approvalId: drop.id, approved: true, by: OWNER },
    ]);
  });

  test('is stored by the time it resolves', async () => {
    const { approved, service } = await withOwner();
    const { id } = await approved();
    expect((await service.store.approval(id))?.status).toMatchObject({
      settlement: { state: 'approved' },
      lease: { status: 'active' },
    });
  });

  test('reaches every client that was pushed the approval, present or not, and no other', async () => {
    const { ask, attend, owner, clock } = await withOwner();
    const [gone, never] = [await attend(), await attend(OWNER, undefined, false)];
    const asked = await ask();
    await gone.attendance.presence(false);
    await owner.answer(asked, 'deny');
    const heard = [[asked.id, { state: 'denied', source: 'answer', at: clock.now(), by: OWNER }]];
    expect([owner.settled, gone.settled, never.settled]).toEqual([heard, heard, []]);
  });
});

test('the content hash covers session, turn, call, tool and arguments, and nothing else', async () => {
  const { ask, service } = await withOwner();
  const base = { ...CALL, sessionId: 's', turnId: 't', callId: 'c' };
  const other = (agent: string, change: object) =>
    service.gate({ agent, tenant: 'default' }).ask({ ...base, ...change });
  const { contentHash } = await ask(base);
  for (const [field, value] of Object.entries({ sessionId: 'x', turnId: 'x', callId: 'x', tool: 'x', args: {} })) {
    expect((await other(field, { [field]: value })).asked.contentHash).not.toBe(contentHash);
  }
  expect((await other('talker', { reason: 'why', title: 'Title' })).asked.contentHash).toBe(contentHash);
});

describe('the message for the model', () => {
  test('has one form', () => {
    for (const entry of Object.values(REFUSALS)) {
      const { message } = typeof entry === 'function' ? entry('some' as never) : entry;
      expect(message).toMatch(/^Not approved: .+\. The call did not run\. .+\.$/);
    }
  });

  test("carries the denier's note and never their name", async () => {
    const { ask, gate, owner } = await withOwner();
    const asked = await ask();
    await owner.answer(asked, 'deny', { note: 'Use staging.', name: 'Olivia' });
    const view = await gate.get(asked.id);
    expect(view).toMatchObject({ by: null, message: expect.stringMatching(/Their note: Use staging\.$/) });
    expect(JSON.stringify(view)).not.toMatch(/Olivia|"1001"|telegram/);
  });

  test('is held for a note that follows, which only the denier can give, once', async () => {
    const { cs, owner, service } = await withOwner();
    const outcome = cs.approvals.request(CALL);
    const card = await owner.next();
    await owner.answer(card, 'deny', { noteFollows: true });
    const add = (who: typeof OWNER, note: string) =>
      service.engine.write((writer) => writer.addNote(card.id, who, note));
    expect([await add(ANA, 'Mine.'), await add(OWNER, 'Too early.'), await add(OWNER, 'Again.')]).toEqual([
      false,
      true,
      false,
    ]);
    expect(await outcome).toMatchObject({ message: expect.stringMatching(/Their note: Too early\.$/) });
  });

  test.each([
    [undefined, MINUTE],
    ['20s', 20_000],
  ])('with maxWait %s, is held for %i ms at most', async (maxWait, ms) => {
    const { cs, owner, pass } = await withOwner();
    const heard: unknown[] = [];
    void cs.approvals.request({ ...CALL, maxWait }).then((outcome) => heard.push(outcome));
    await owner.answer(await owner.next(), 'deny', { noteFollows: true });
    await pass(ms - 1);
    expect(heard).toEqual([]);
    await pass(1);
    expect(heard).toMatchObject([{ approved: false, source: 'answer' }]);
  });
});
