import { describe, expect, it } from 'vitest';
import { FakeClock } from '../support/clock.ts';
import { useFake } from '../support/use-fake.ts';
import { inProcess, PLATFORMS, peopleOf } from './kit.ts';

describe.each(PLATFORMS)('questions on %s', (platform, start) => {
  async function setUp(settings = {}) {
    const fake = await useFake(start);
    const people = peopleOf(fake);
    const clock = new FakeClock();
    const shown = (text) => fake.until(() => fake.messages.find((seen) => seen.text.includes(text)));
    // In Slack, a reply is a message in the thread.
    const reply = (userId, seen, text) =>
      platform === 'Slack'
        ? fake.say(userId, { ...fake.directChat(userId), threadId: fake.tsOf(seen) }, text)
        : fake.say(userId, seen.where, text, { replyTo: seen });
    return { fake, clock, shown, reply, ...people, ...(await inProcess([fake], { clock, settings })) };
  }

  it('never draws an option called Approve like an approval', async () => {
    const { fake, cs, ana, shown, press, ended } = await setUp();
    const asking = cs.ask('Ship it? @everyone https://example.com', { options: ['Approve', 'Deny'] });
    const card = await shown('Ship it?');
    expect(card).toMatchObject({ buttons: ['1. Approve', '2. Deny', '✏️ Other'], pinged: [], linked: [] });
    expect(card.text).toContain('no answer lets anything run');
    expect(JSON.stringify(card.payload)).not.toMatch(/"style":("success"|"primary"|"danger"|3|4)\b/);
    press(ana, card, 'Approve');
    expect(await asking).toMatchObject({ state: 'answered', answer: { choices: ['Approve'] }, by: { userId: ana } });
    await ended(card, 'Answered by');
    expect(card.text).not.toContain('Approved');
    expect((await fake.tap(ana, card, 'Deny')).reply).toContain('no longer waiting');
  });

  it('takes several options and a text from a participant, where they typed', async () => {
    const { fake, cs, bo, cy, shown, press, typedIn } = await setUp();
    const asking = cs.ask('Which?', { options: ['eu', 'us', 'ap'], multiple: true, ...typedIn(fake.thread, bo) });
    const card = await shown('Which?');
    expect(card.where).toEqual(fake.thread);
    expect((await fake.tap(cy, card, 'eu')).reply).toMatch(/not|cannot/);
    expect((await fake.tap(bo, card, 'Done')).reply).toContain('Choose an option');
    for (const label of ['3. ap', '1. eu']) {
      press(bo, card, label);
      await fake.until(() => card.buttons.includes(`🔹 ${label}`));
    }
    const { submitNote } = await fake.tap(bo, card, 'Other');
    expect(await submitNote?.('and <sa> & more')).toContain('passed on');
    expect((await asking).answer).toEqual({ choices: ['eu', 'ap'], text: 'and <sa> & more' });
  });

  it('takes a plain reply to a notice that waits for one', async () => {
    const { cs, ana, shown, reply, ended } = await setUp();
    const telling = cs.notify('Tests pass.', { reply: true });
    const card = await shown('Tests pass.');
    await reply(ana, card, 'now run <lint> & push');
    expect((await telling).answer).toEqual({ choices: [], text: 'now run <lint> & push' });
    await ended(card, 'Reply from');
  });

  it('sends a notice once, with no buttons, and never edits it', async () => {
    const { fake, cs, clock, idle } = await setUp();
    expect(await cs.notify('Backup done.')).toMatchObject({ state: 'delivered', message: null });
    clock.advance(3_600_000);
    await idle();
    expect(fake.messages).toMatchObject([{ text: expect.stringContaining('Backup done.'), buttons: [], edits: 0 }]);
  });

  it.each(['en', 'zh'])('fits the largest question in %s, with the whole in a file', async (language) => {
    const { fake, cs, ana, shown, press } = await setUp({ language });
    const wide = (index, length) => `${index}`.padEnd(length, '`*\u202e😀\n<');
    const options = Array.from({ length: 10 }, (_, at) => ({ label: wide(at, 200), description: wide(at, 1000) }));
    const asking = cs.ask(`Start${'word '.repeat(13_000)}end`, { options, multiple: true, title: wide(0, 5000) });
    const card = await shown('message.txt');
    expect(card.buttons).toHaveLength(12);
    expect(fake.messages[0].file?.content).toContain('word '.repeat(13_000));
    press(ana, card, card.buttons[9]);
    await fake.until(() => card.buttons[9].startsWith('🔹'));
    press(ana, card, card.buttons[11]);
    expect((await asking).answer?.choices).toEqual([options[9].label]);
    await fake.until(() => card.buttons.length === 0);
  });
});
