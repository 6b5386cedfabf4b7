import { describe, expect, it } from 'vitest';
import { AGENTS, claudeCode, copilot, gemini } from './support/agents.ts';
import { RISKY, setUpDesk } from './support/desk.ts';
import { PATIENTLY } from './support/terminal.ts';

const SOON = { settings: { turnNotices: '1s' } };

describe.each([claudeCode, gemini, copilot])('$name on a terminal', (agent) => {
  it('goes on with each reply from chat, until it is interrupted', async () => {
    const desk = await setUpDesk(agent, [agent.shell(RISKY), 'The basket is mended.', 'The tests are written.']);
    const terminal = await desk.terminal();
    await desk.card('echo once');
    expect(await desk.command('status')).toMatch(/in shop: waiting for approval of sh -c/);
    await desk.answer('Approve', 'echo once');

    const first = await desk.card('The basket is mended.');
    expect(first.text).toContain('in shop has finished');
    await desk.reply(first, 'Now write tests');
    expect(await desk.heard(2)).toContain('Now write tests');

    const second = await desk.card('The tests are written.');
    expect(await desk.command('status')).toContain('waiting for a reply');
    await terminal.press(agent === copilot ? 'C-c' : 'Escape');
    await desk.chat.until(() => second.buttons.length === 0);
    await expect.poll(() => desk.command('status'), { ...PATIENTLY, interval: 1000 }).toContain('idle');
    await terminal.type('back at my desk');
    expect(await desk.heard(3)).toContain('back at my desk');
  });

  it('is not held when nothing came from chat, and is told of once it has been left alone', async () => {
    const desk = await setUpDesk(agent, ['Nothing to mend.', 'Still nothing.'], SOON);
    const terminal = await desk.terminal();
    expect((await desk.message(/has finished.*Nothing to mend/s)).buttons).toEqual([]);
    await terminal.type('look again');
    expect(await desk.heard(1)).toContain('look again');
  });
});

describe.each(AGENTS)('$name with no terminal', (agent) => {
  it('is never held, and tells only if it raised a card', async () => {
    const desk = await setUpDesk(agent, ['Quiet run.', agent.shell(RISKY), 'Loud run.'], SOON);
    await desk.headless();
    await Promise.all([desk.headless(), desk.answer('Approve')]);
    expect((await desk.message(/has finished.*Loud run/s)).buttons).toEqual([]);
    expect(desk.chat.messages).toHaveLength(2);
    expect(await desk.command('status')).toContain('No coding session');
  });
});

it.each([claudeCode, copilot])('$name tells of a turn that failed', async (agent) => {
  const refusal = { refuse: 'The model is out of order' };
  const desk = await setUpDesk(agent, Array(100).fill(refusal), SOON);
  await desk.terminal();
  expect((await desk.message(/in shop stopped with an error/)).text).toContain('out of order');
});

it("Claude Code's wait for a reply ends when someone types there", async () => {
  const desk = await setUpDesk(claudeCode, [claudeCode.shell(RISKY), 'The basket is mended.']);
  const terminal = await desk.terminal();
  await desk.answer('Approve');
  const notice = await desk.card('The basket is mended.');
  await terminal.type('back at my desk');
  expect(await desk.heard(2)).toContain('back at my desk');
  await desk.chat.until(() => notice.buttons.length === 0);
});

it.each([claudeCode, copilot])('$name is offered no reply that it would drop', async (agent) => {
  const answers = Array.from({ length: 9 }, (_, index) => `Answer ${index}.`);
  const desk = await setUpDesk(agent, [agent.shell(RISKY), ...answers]);
  await desk.terminal();
  await desk.answer('Approve');
  for (const words of answers.slice(0, 8)) await desk.reply(await desk.card(words), 'And then?');
  expect((await desk.message(/Answer 8/)).buttons).toEqual([]);
});
