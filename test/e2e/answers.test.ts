import { describe, expect, it } from 'vitest';
import { FakeClock } from '../support/clock.ts';
import { useFake } from '../support/use-fake.ts';
import { inProcess, PLACES, PLATFORMS, peopleOf, shell } from './kit.ts';

describe.each(PLATFORMS)('answers on %s', (_, start) => {
  describe.each(PLACES)('in %s', (place) => {
    async function setUp() {
      const fake = await useFake(start);
      const people = peopleOf(fake);
      const { rules } = people.askedIn(place);
      const clock = new FakeClock();
      return { fake, clock, ...people, ...(await inProcess([fake], { clock, settings: { rules } })) };
    }

    it('tells a duplicate or stale tap what stands, and decides nothing else by it', async () => {
      const { fake, clock, ana, gate, service, ask, settled, card, ended, press } = await setUp();
      const denied = await ask({ tool: 'first' });
      const first = await card('first');
      press(ana, first, 'Deny');
      await settled(denied);
      expect((await fake.tap(ana, first, 'Approve')).reply).toContain('already denied');
      const audit = await service.store.auditAfter(0, 100);
      expect(audit.filter(({ event }) => event === 'settled')).toMatchObject([{ state: 'denied' }]);

      await ask({ tool: 'second' });
      const second = await card('second');
      clock.advance(5 * 60_000);
      await ended(second, 'Expired');
      const next = await ask({ tool: 'second' });
      const third = await card('second');
      expect((await fake.tap(ana, second, 'Approve')).reply).toContain('expired');
      expect((await gate.get(next.id)).state).toBe('pending');

      await gate.cancel(next.id);
      await ended(third, 'Cancelled');
      expect((await fake.tap(ana, third, 'Approve')).reply).toContain('cancelled');
      await expect(gate.claim(next.id, { tool: 'second', args: {} })).rejects.toMatchObject({ code: 'not-approved' });
    });

    it('passes a reason for a denial to the asker, whole', async () => {
      const { fake, ana, ask, settled, card, ended } = await setUp();
      const asked = await ask();
      const seen = await card();
      const { submitNote } = await fake.tap(ana, seen, 'Deny with reason');
      await ended(seen, 'Denied');
      const note = '/tmp is full: use <staging> & `retry`\n明天再试';
      expect(await submitNote?.(note)).toContain('will get your reason');
      expect(await settled(asked)).toMatchObject({ state: 'denied', message: expect.stringContaining(note) });
      await ended(seen, '明天再试');
    });

    it('puts the whole of a long command there before its card', async () => {
      const { fake, askedIn, ask, card } = await setUp();
      const command = `${'echo filler\n'.repeat(500)}rm -r data`;
      await ask(shell(command));
      const seen = await card('rm -r data');
      const { where } = askedIn(place);
      expect(fake.messages).toMatchObject([{ where, file: { content: expect.stringContaining(command) } }, { where }]);
      expect(fake.messages[1]).toBe(seen);
    });
  });

  it.each(['group', 'thread'] as const)('refuses a member of the %s who may not answer, privately', async (place) => {
    const fake = await useFake(start);
    const { ana, bo, typedIn, card, press } = peopleOf(fake);
    const rules = [{ tool: 'ship', action: 'ask', approvers: 'participants' }];
    const { gate, ask, settled } = await inProcess([fake], { settings: { rules } });
    const asked = await ask(typedIn(fake[place], ana));
    const seen = await card();
    for (const label of ['Approve', 'Always allow', 'Deny', 'Deny with reason']) {
      expect(await fake.tap(bo, seen, label)).toEqual({ reply: expect.stringContaining('not allowed') });
    }
    expect((await fake.tap(ana, seen, 'Approve', { in: fake.otherGroup })).reply).toContain('no such request');
    expect(fake.messages).toMatchObject([{ where: fake[place], edits: 0 }]);
    expect((await gate.get(asked.id)).state).toBe('pending');
    press(ana, seen, 'Approve');
    expect((await settled(asked)).by?.userId).toBe(ana);
  });

  it('answers its commands, each in the menu', async () => {
    const fake = await useFake(start);
    const { ana, bo, idOf, chatOf, typedIn, card, ended, press } = peopleOf(fake);
    const { ask } = await inProcess([fake]);
    const dm = { userId: ana };
    expect(fake.menu()).toEqual(expect.arrayContaining(['pending', 'history', 'away', 'back', 'whoami', 'help']));
    const ids = await fake.command(bo, fake.group, 'whoami');
    expect([ids.includes(idOf(bo)), ids.includes(chatOf(fake.group))]).toEqual([true, true]);
    expect(await fake.command(bo, { userId: bo }, 'nonsense')).toContain('pending');

    await ask({ tool: 'secret_plan', ...typedIn(fake.group, ana) });
    const original = await card();
    await fake.until(() => fake.messages.some(({ text }) => text.includes('Waiting for an owner')));
    const inGroup = await fake.command(ana, fake.group, 'pending');
    expect([inGroup.includes('waiting elsewhere'), inGroup.includes('secret_plan')]).toEqual([true, false]);
    expect(await fake.command(ana, dm, 'pending')).toContain('1 request');
    const copy = await card();
    press(ana, copy, 'Deny');
    await Promise.all([ended(original, 'Denied'), ended(copy, 'Denied')]);
    expect([original.where, copy.where]).toEqual([dm, dm]);
    expect(await fake.command(ana, dm, 'history')).toContain('secret_plan');
    expect(await fake.command(ana, fake.group, 'history')).not.toContain('secret_plan');

    await fake.command(ana, fake.group, 'away');
    expect((await ask()).source).toBe('absent');
    await fake.command(ana, dm, 'back');
    expect((await ask()).state).toBe('pending');
  });
});
