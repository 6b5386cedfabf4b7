import { PassThrough } from 'node:stream';
import { describe, expect, it, vi } from 'vitest';
import { TERMINAL } from '../../src/base/identity.ts';
import { shell, startHere } from '../server/console-support.ts';
import { FakeClock } from '../support/clock.ts';
import { startFakeTelegram } from '../support/fake-telegram/index.ts';
import { useFake } from '../support/use-fake.ts';

async function start({ isTTY = true, greeted = undefined, rules = [], owners = [], env = {}, language = 'en' } = {}) {
  const clock = new FakeClock();
  const input = new PassThrough();
  const output = Object.assign(new PassThrough(), { isTTY });
  let screen = '';
  output.setEncoding('utf8').on('data', (text) => {
    screen += text;
  });
  const onInterrupt = vi.fn();
  const daemon = await startHere({
    clock,
    env,
    settings: { owners, rules, language },
    terminal: { input, output, onInterrupt, greeted },
  });
  const see = (text: string) => vi.waitUntil(() => screen.includes(text), { timeout: 20_000, interval: 5 });
  const type = (text: string) => input.write(text);
  return { ...daemon, clock, input, onInterrupt, see, type, screen: () => screen };
}

describe('the terminal', () => {
  it('takes an edit, shows the card again, and then needs an answer', async () => {
    const { ask, settled, type, see, screen } = await start({
      rules: [{ tool: 'mail', action: 'ask', editable: ['subject', 'body'] }],
    });
    const { id } = await ask({
      tool: 'mail',
      display: undefined,
      args: { subject: 'Helo', body: 'a\nb' },
      acceptsEdits: true,
    });
    // The line starts with the present text, which Ctrl-U clears.
    for (const [line, answer] of [
      ['edit', '"edit subject" or "edit body"'],
      ['edit subject', 'New subject'],
      ['\x15y', 'changed ‹subject›'],
      ['edit body', 'double quotes'],
      ['\x15"c\\nd"', 'changed ‹body›'],
    ]) {
      type(`${line}\n`);
      await see(answer);
    }
    expect(screen()).not.toContain('Approved');
    type('y\n');
    expect(await settled(id)).toMatchObject({ state: 'approved', edits: { subject: 'y', body: 'c\nd' } });
  });

  it('speaks the configured language', async () => {
    const rules = [{ tool: 'shell', action: 'ask', editable: 'command' }];
    const { ask, settled, type, see, screen } = await start({ language: 'zh', rules });
    const { id } = await ask({ ...shell('npm publish'), acceptsEdits: true });
    await see('批准吗？y 批准，n 拒绝，"edit command" 修改');
    type('edit\n');
    await see('command 的新内容');
    type('\n');
    await see('内容相同');
    type('no，先别发\n');
    await see('已拒绝。');
    expect((await settled(id)).message).toContain('先别发');
    expect(screen()).not.toMatch(/Approve|Denied/);
  });

  it('lists all that wait, and answers those and no later one', async () => {
    const { ask, settled, type, see, screen } = await start();
    const asked = [];
    for (let n = 0; n < 8; n++) asked.push(await ask(shell(`rm old-${n}`)));
    await see('Type "review"');
    type('review\n');
    await see('"approve all"');
    expect(screen()).toContain('rm old-7');
    await ask(shell('rm late'));
    type('approve all\n');
    await see('Approved 8 of 8.');
    for (const { id } of asked) expect((await settled(id)).state).toBe('approved');
    await see('rm late');
    expect(screen()).toMatch(/Approve\? .*$/);
  });

  it.each([
    ['2', { choices: ['us'], text: null }],
    ['7\n', undefined],
    ['y', { choices: [], text: 'y' }],
  ])('takes %j for a question', async (line, answer) => {
    const { service, type, see } = await start();
    const { questions } = service.gate({ agent: 'default', tenant: 'default' });
    const { view } = await questions.put({ question: 'Which region?', options: ['eu', 'us'] });
    await see('2. ‹us›');
    type(`${line}\n`);
    await see(answer ? 'Answered.' : 'not offered');
    expect((await questions.get(view.id)).answer).toEqual(answer ?? null);
  });

  it('prints a notice, and lets a question wait behind an approval', async () => {
    const { service, ask, settled, type, see } = await start();
    const { questions } = service.gate({ agent: 'default', tenant: 'default' });
    expect((await questions.put({ text: 'All green' }, { waitMs: 9000 })).view.state).toBe('delivered');
    await see('All green');
    const { view } = await questions.put({ question: 'Which region?' });
    const { id } = await ask();
    type('\n');
    await see('Approve?');
    type('y\n');
    expect((await settled(id)).state).toBe('approved');
    expect((await questions.get(view.id)).state).toBe('pending');
  });

  it.each([
    ['y', { state: 'approved', by: TERMINAL }],
    [' YES ', { state: 'approved' }],
    ['n', { state: 'denied' }],
    ['no, use staging', { state: 'denied', message: expect.stringContaining('use staging') }],
    ['\nyes but not now\nok\nn', { state: 'denied' }],
  ])('takes %j', async (line, outcome) => {
    const { ask, type, settled, screen } = await start();
    const { id } = await ask();
    expect(screen().split('Approve?')[0]).toContain('npm publish');
    type(`${line}\n`);
    expect(await settled(id)).toMatchObject(outcome);
  });

  it('neither shows a card nor takes its answer before the greeting is over', async () => {
    let release;
    const greeted = new Promise((resolve) => {
      release = resolve;
    });
    const { ask, type, settled, screen, see } = await start({ greeted });
    const { id } = await ask();
    type('y\n');
    await see('y');
    expect(screen()).not.toContain('Approve?');
    release();
    await see('Approve?');
    type('n\n');
    expect(await settled(id)).toMatchObject({ state: 'denied' });
  });

  it('shows one card at a time, and spends a doubled answer on the first only', async () => {
    const { ask, type, settled, screen, see } = await start();
    const [first, second] = [await ask(shell('first')), await ask(shell('second'))];
    expect(screen()).not.toContain('second');
    type('y\ny\n');
    await see('second');
    type('n\n');
    expect([(await settled(first.id)).state, (await settled(second.id)).state]).toEqual(['approved', 'denied']);
  });

  it('takes nothing that was typed before the card as an answer', async () => {
    const { ask, type, settled, see } = await start();
    type('y\nyes');
    await see('yes');
    const { id } = await ask();
    type('\nn\n');
    expect(await settled(id)).toMatchObject({ state: 'denied' });
  });

  it.each([['waiting'], ['just arrived']])('does not move an answer from a withdrawn card to one %s', async (when) => {
    const { ask, gate, type, settled, see, clock } = await start();
    const first = await ask(shell('ls'));
    const waiting = when === 'waiting' ? await ask(shell('rm -r data')) : undefined;
    await gate.cancel(first.id);
    const second = waiting ?? (await ask(shell('rm -r data')));
    type('y\n');
    await see('just as you answered');
    clock.skip(1000);
    type('n\n');
    expect(await settled(second.id)).toMatchObject({ state: 'denied' });
  });

  it('shows the whole of a long command, and no control character of it', async () => {
    const { ask, screen } = await start();
    const filler = 'echo hello\n'.repeat(1000);
    await ask(shell(`${filler}rm -r data\x1B[2K\n${filler}`));
    expect(screen()).toContain('rm -r data\\x1B[2K');
  });

  it('stays present however long nobody types', async () => {
    const { ask, clock, service } = await start();
    for (let minutes = 0; minutes < 30; minutes++) {
      clock.advance(60_000);
      await service.store.write(async () => {});
    }
    expect(await ask()).toMatchObject({ state: 'pending' });
  });

  it('is absent once its input has ended, and says so', async () => {
    const { ask, input, see } = await start();
    input.end();
    await see('no longer asked here');
    expect(await ask()).toMatchObject({ source: 'absent' });
  });

  it('passes Ctrl-C on', async () => {
    const { type, onInterrupt } = await start();
    type('\x03');
    await expect.poll(() => onInterrupt).toHaveBeenCalled();
  });

  it('prints a link to the console when asked, which answers as the terminal', async () => {
    const { type, see, screen, visit, ask, settled } = await start();
    type('console\n');
    await see('/console/#');
    const page = await visit(/http\S+/.exec(screen())?.[0]);
    const asked = await ask();
    await page.answer(asked);
    expect(await settled(asked.id)).toMatchObject({ by: TERMINAL });
  });

  it('prints no link where its output goes to a file', async () => {
    const { type, see, screen } = await start({ isTTY: false });
    type('console\n');
    await see('only on a terminal');
    expect(screen()).not.toContain('#');
  });
});

describe('beside a bot, the terminal', () => {
  async function startWithBot(more: string[]) {
    const chat = await useFake(startFakeTelegram);
    const started = await start({ env: chat.env, owners: [`telegram:${chat.users[0]}`, ...more] });
    const { id } = await started.ask();
    return { ...started, chat, id, card: await chat.until(() => chat.messages[0]) };
  }

  it('asks too if it is an owner', async () => {
    const { see, type, settled, id } = await startWithBot(['terminal:local']);
    await see('Approve?');
    type('y\n');
    expect(await settled(id)).toMatchObject({ state: 'approved', by: TERMINAL });
  });

  it('gives way to a tap', async () => {
    const { see, chat, card, screen } = await startWithBot(['terminal:local']);
    await chat.tap(chat.users[0], card, 'Deny');
    await see('Denied.');
    expect(screen()).toContain('Approve?');
  });

  it('asks nothing if it is no owner', async () => {
    expect((await startWithBot([])).screen()).toBe('');
  });
});
