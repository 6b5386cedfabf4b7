import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { claudeCode, copilot, gemini } from './support/agents.ts';
import { RISKY, setUpDesk } from './support/desk.ts';
import { PATIENTLY } from './support/terminal.ts';

const { shell } = claudeCode;
const PROMPT = /Do you want to proceed/;
/** Runs until the test lets it end. */
const SLOW = "sh -c 'echo once >> ran; until [ -e enough ]; do sleep 0.1; done'";

describe('Claude Code shows its prompt and the card together', () => {
  it.each(['default', 'acceptEdits', 'auto', 'dontAsk', 'plan'])('and takes a tap in %s mode', async (mode) => {
    const desk = await setUpDesk(claudeCode, [shell(RISKY), shell('rm README.md'), 'All done.']);
    const terminal = await desk.terminal(['go', '--permission-mode', mode]);
    await terminal.sees(PROMPT);
    const approved = await desk.answer('Approve', 'echo once');
    await desk.answer('Deny', 'rm README.md');
    expect(await desk.heard(2)).toContain('a person denied');
    await desk.shows(approved, /Approved · succeeded/);
    expect([desk.read('ran'), desk.read('README.md')]).toEqual(['once\n', 'A shop.\n']);
  });

  it('and closes the card after Yes, No with advice, and Esc', async () => {
    const script = [shell(RISKY), shell('rm README.md'), shell('rm -r .git')];
    const desk = await setUpDesk(claudeCode, script, { settings: { limits: { cards: 1, wait: '1h' } } });
    const terminal = await desk.terminal();

    const first = await desk.card('echo once');
    await terminal.choose('Yes');
    await desk.shows(first, /Answered at the terminal · succeeded/);

    const second = await desk.card('rm README.md');
    await terminal.sees(/rm README.md.*Do you want to proceed/s);
    await terminal.select('No');
    await terminal.press('Tab');
    await terminal.type('keep it');
    await desk.shows(second, /Answered at the terminal · never ran/);

    const third = await desk.card('rm -r .git');
    await terminal.sees(/rm -r .git.*Do you want to proceed/s);
    await terminal.closeMenu('Escape');
    await desk.shows(third, /Answered at the terminal · never ran/);

    expect([first, second, third].flatMap(({ buttons }) => buttons)).toEqual([]);
    expect([desk.read('ran'), desk.read('README.md')]).toEqual(['once\n', 'A shop.\n']);
    const audit = await desk.daemon.cli(['audit'], { env: { COUNTERSIGN_DATA_DIR: desk.daemon.dataDir } }).exited;
    expect(audit.stdout).toContain('terminal');
  });

  it.each(['Deny', 'Approve'])('and corrects a tap on %s that lost to Yes', async (label) => {
    const desk = await setUpDesk(claudeCode, [shell(SLOW), 'All done.']);
    const terminal = await desk.terminal();
    await desk.card();
    await terminal.choose('Yes');
    await vi.waitUntil(() => desk.read('ran'), PATIENTLY);
    const card = await desk.answer(label);
    writeFileSync(join(desk.project, 'enough'), '');
    await desk.shows(card, /Answered at the terminal · succeeded/);
    expect(card.text).toContain('had no effect');
    expect(desk.read('ran')).toBe('once\n');
  });

  it('for a read that asks, too', async () => {
    const script = [];
    const rules = [{ tool: 'Read', action: 'ask' }];
    const desk = await setUpDesk(claudeCode, script, { settings: { rules } });
    script.push({ tool: 'Read', input: { file_path: join(desk.project, 'README.md') } });
    const terminal = await desk.terminal();
    const card = await desk.card();
    await terminal.choose('Yes');
    await desk.shows(card, /Answered at the terminal · succeeded/);
    expect(await desk.heard(1)).toContain('A shop.');
  });

  it("and leaves a prompt of Claude Code's own rules to the keyboard", async () => {
    const desk = await setUpDesk(claudeCode, [shell('ls')], { settings: { turnNotices: '0s' } });
    const settings = JSON.stringify({ permissions: { ask: ['Bash(ls)'] } });
    const terminal = await desk.terminal([...claudeCode.interactive, '--settings', settings]);
    await desk.message(/Claude Code in shop has asked for something at its terminal/);
    expect(await desk.command('status')).toContain('waiting at its terminal');
    await terminal.choose('Yes');
    expect(await desk.heard(1)).toContain('README.md');
  });
});

describe('Claude Code shows no prompt, and holds the call', () => {
  const owners = ['telegram:5000000101', 'telegram:5000000102'];
  it.each([
    ['with --phone-only', { install: ['--phone-only'] }],
    ['under a quorum', { settings: { owners, rules: [{ tool: 'Bash', action: 'ask', quorum: 2 }] } }],
  ])('%s', async (_, setup) => {
    const desk = await setUpDesk(claudeCode, [shell(RISKY), 'All done.'], setup);
    const terminal = await desk.terminal();
    const card = await desk.card();
    expect(await terminal.sees(/PreToolUse hook/)).not.toMatch(PROMPT);
    await terminal.press('Escape');
    await desk.shows(card, /Cancelled/);
    expect(desk.read('ran')).toBe('');
  });
});

describe('when the owner is away', () => {
  it.each([
    { agent: claudeCode, yes: 'Yes' },
    { agent: gemini, yes: 'Allow once' },
    { agent: copilot, yes: 'Yes' },
  ])('$agent.name asks at its terminal', async ({ agent, yes }) => {
    const desk = await setUpDesk(agent, [agent.shell(RISKY), 'All done.']);
    await desk.command('away');
    const terminal = await desk.terminal();
    await terminal.select(yes);
    expect(desk.read('ran')).toBe('');
    await terminal.choose(yes);
    await desk.heard(1);
    expect(desk.read('ran')).toBe('once\n');
  });

  it.each([claudeCode, gemini, copilot])('$name with no terminal is refused', async (agent) => {
    const desk = await setUpDesk(agent, [agent.shell(RISKY), 'All done.']);
    await desk.command('away');
    expect(await desk.headless()).toContain('All done.');
    expect(desk.read('ran')).toBe('');
  });
});
