import { describe, expect, it } from 'vitest';
import { useFake } from '../support/use-fake.ts';
import { inProcess, PLATFORMS, peopleOf, shell } from './kit.ts';

describe.each(PLATFORMS)('on %s', (_, start) => {
  async function setUp(place: 'a DM' | 'a thread', terms = {}, settings = {}) {
    const fake = await useFake(start);
    const people = peopleOf(fake);
    const { rules } = people.askedIn(place, terms);
    return { fake, ...people, ...(await inProcess([fake], { settings: { rules, ...settings } })) };
  }

  it.each(['a DM', 'a thread'] as const)(
    'an edit in %s makes a new card, and the old one approves nothing',
    async (place) => {
      const { fake, ana, cs, card, ended, press } = await setUp(place, { editable: ['subject', 'body'] });
      const sending = cs.guard('mail', (args) => args)({ subject: 'Helo', body: 'Hi' });
      const old = await card('Helo');
      const { submitNote } = await fake.tap(ana, old, 'Edit subject');
      expect(await submitNote?.('Hello @everyone https://example.com')).toContain('Changed');
      const edited = await card('Hello @everyone');
      expect(edited.text).toMatch(/changed .?subject.*it was .?Helo/);
      expect([edited.linked, edited.pinged.includes('everyone')]).toEqual([[], false]);
      await ended(old, 'was edited');
      expect((await fake.tap(ana, old, 'Approve')).reply).toContain('edited since');
      press(ana, edited, 'Approve');
      expect(await sending).toEqual({ subject: 'Hello @everyone https://example.com', body: 'Hi' });
      await ended(old, 'Approved');
    },
  );

  it('a long edit reaches the chat as a file before its card', async () => {
    const { fake, ana, ask, card } = await setUp('a DM', { editable: ['body'] });
    await ask({ args: { body: 'Hi' }, acceptsEdits: true });
    const body = `${'line\n'.repeat(500)}end`;
    await (await fake.tap(ana, await card('Hi'), 'Edit')).submitNote?.(body);
    const edited = await card('changed');
    expect(fake.messages[fake.messages.indexOf(edited) - 1].file?.content).toContain(body);
  });

  it('seven editable arguments, grants and a review fit under one card', async () => {
    const editable = [...'abcdefg'];
    const { fake, ask } = await setUp('a DM', { editable });
    for (const value of ['x', 'y'])
      await ask({ args: Object.fromEntries(editable.map((name) => [name, value])), acceptsEdits: true });
    const { buttons } = await fake.until(() => fake.messages.find((seen) => seen.buttons.includes('Review all')));
    expect(buttons.filter((label) => label.startsWith('Edit'))).toHaveLength(7);
  });

  it.each([
    ['commands', (n: number) => shell(`rm -r build/old-${n}`)],
    ['tool calls', (n: number) => ({ tool: 'refund', args: { order: `old-${n}`, usd: n } })],
  ])('forty %s queue with one mention, and are approved by one tap', async (_, call) => {
    const { fake, ana, ask, settled, ended, press } = await setUp('a thread');
    const asked = await Promise.all(Array.from({ length: 40 }, (_, n) => ask(call(n))));
    const offering = (label: string) => fake.until(() => fake.messages.find(({ buttons }) => buttons.includes(label)));
    press(ana, await offering('Review all'), 'Review all');
    const list = await offering('Approve all');
    for (let n = 0; n < 40; n++) expect(list.text).toContain(`old-${n}`);
    press(ana, list, 'Approve all');
    for (const one of asked) expect((await settled(one)).state).toBe('approved');
    await ended(list, 'Approved by');
    expect(fake.messages.flatMap(({ pinged }) => pinged)).toEqual([ana]);
  });

  it('says in Chinese that a card was replaced', async () => {
    const { fake, ask, ended } = await setUp('a DM', {}, { language: 'zh' });
    await ask({ tool: 'yesterday', replaces: 'deploy' });
    const old = await fake.until(() => fake.messages[0]);
    await ask({ tool: 'today', replaces: 'deploy' });
    expect(await ended(old, '已被更新的请求取代')).toBe(true);
  });
});
