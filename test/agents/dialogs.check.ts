import { describe, expect, it } from 'vitest';
import { claudeCode } from './support/agents.ts';
import { setUpDesk } from './support/desk.ts';

const question = (text: string, labels: string[], multiSelect = false) => ({
  question: text,
  header: 'Choice',
  multiSelect,
  options: labels.map((label) => ({ label, description: `Use ${label}` })),
});
const ask = (...questions) => ({ tool: 'AskUserQuestion', input: { questions } });
const DATABASE = question('Which database?', ['Postgres', 'SQLite']);

/** Claude Code names the plan's file in its instructions. */
const plan = (text: string) => [
  (request: string) => claudeCode.write(/\/[\w/.-]+\/\.claude\/plans\/[\w-]+\.md/.exec(request)[0], text),
  { tool: 'ExitPlanMode', input: {} },
];
const IN_PLAN_MODE = ['go', '--permission-mode', 'plan'];

describe("Claude Code's questions", () => {
  it('are answered from chat: one option, several, or typed words', async () => {
    const questions = [
      DATABASE,
      question('Which tests?', ['Unit', 'Browser', 'Load'], true),
      question('Which name?', ['A', 'B']),
    ];
    const desk = await setUpDesk(claudeCode, [ask(...questions), 'All done.']);
    await desk.terminal();
    const first = await desk.answer('SQLite', 'Which database?');
    const tests = await desk.card('Which tests?');
    for (const label of ['Unit', 'Load', 'Done']) await desk.chat.tap(desk.owner, tests, label);
    await desk.reply(await desk.card('Which name?'), 'Corner shop');

    const heard = (await desk.heard(1)).replaceAll('\\"', '');
    for (const answer of ['database?=SQLite', 'tests?=Unit, Load', 'name?=Corner shop'])
      expect(heard).toContain(answer);
    await desk.message(/has finished/);
    expect(first.text).not.toContain('terminal');
  });

  it('close in chat once answered at the keyboard', async () => {
    const desk = await setUpDesk(claudeCode, [ask(DATABASE), 'All done.']);
    const terminal = await desk.terminal();
    const card = await desk.card('Which database?');
    await terminal.choose('Postgres');
    await desk.shows(card, /answered at the terminal/i);
    expect((await desk.heard(1)).replaceAll('\\"', '')).toContain('database?=Postgres');
  });
});

describe("Claude Code's plan", () => {
  it("is a card with no grant, whose denial's note is the feedback", async () => {
    const script = [...plan('Rewrite everything'), ...plan('Mend the basket'), 'All done.'];
    const desk = await setUpDesk(claudeCode, script);
    await desk.terminal(IN_PLAN_MODE);
    const first = await desk.card('Rewrite everything');
    expect(first.text).toContain('plan?');
    expect(first.buttons.join()).not.toMatch(/allow/i);
    await (await desk.chat.tap(desk.owner, first, 'Deny with reason')).submitNote('Only the basket');
    expect(await desk.heard(2)).toContain('Only the basket');

    const second = await desk.answer('Approve', 'Mend the basket');
    expect(await desk.heard(4)).toMatch(/approved your plan/i);
    await desk.shows(second, /Approved · succeeded/);
  });

  it('closes in chat once approved at the keyboard', async () => {
    const desk = await setUpDesk(claudeCode, [...plan('Mend the basket'), 'All done.']);
    const terminal = await desk.terminal(IN_PLAN_MODE);
    const card = await desk.card('plan?');
    await terminal.choose('Yes');
    await desk.shows(card, /Answered at the terminal · succeeded/);
    expect(await desk.heard(2)).toMatch(/approved your plan/i);
  });
});
