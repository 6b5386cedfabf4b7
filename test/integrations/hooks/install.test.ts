import { existsSync, lstatSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { hookInstall, hookUninstall } from '../../../src/cli/commands/hook-install.ts';
import { agentNamed } from '../../../src/integrations/hooks/agents/index.ts';
import { withHooks, withoutHooks } from '../../../src/integrations/hooks/install/entries.ts';
import { installedHooks } from '../../../src/integrations/hooks/install/installed.ts';
import { tempDir } from '../../support/temp.ts';

const command = 'countersign';
let home;
let printed;

beforeEach(() => {
  home = tempDir();
  printed = '';
  const steering = /^(COUNTERSIGN_|XDG_DATA_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME|GEMINI_CLI_HOME|COPILOT_HOME)/;
  for (const name of Object.keys(process.env)) if (steering.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', home);
  vi.stubEnv('USERPROFILE', home);
  vi.spyOn(process.stdout, 'write').mockImplementation((text) => {
    printed += text;
    return true;
  });
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

const read = (file) => readFileSync(join(home, file), 'utf8');
const findings = (cwd = home) => installedHooks({ cwd, env: { HOME: home } });
function seed(text) {
  mkdirSync(join(home, '.claude'), { recursive: true });
  writeFileSync(join(home, '.claude/settings.json'), text, { mode: 0o600 });
}

describe.each([
  ['claude-code', '.claude/settings.json', 'PreToolUse', { timeout: 3660, onFailure: 'block' }],
  ['codex', '.codex/hooks.json', 'PreToolUse', { timeout: 3660, onFailure: 'block' }],
  ['gemini', '.gemini/settings.json', 'BeforeTool', { timeout: 3_660_000 }],
  ['cursor', '.cursor/hooks.json', 'beforeShellExecution', { timeout: 3660, failClosed: true }],
  ['copilot', '.copilot/hooks/countersign.json', 'preToolUse', { timeoutSec: 3660 }],
])('for %s', (agent, file, event, settings) => {
  it('sets the time-out in its unit and the fail-closed switch, and tells the hook its limit', async () => {
    expect(await hookInstall(agent, { command })).toBe(0);
    const [item] = JSON.parse(read(file)).hooks[event];
    const handler = item.hooks?.[0] ?? item;
    expect(handler).toMatchObject(settings);
    expect(handler.command ?? handler.bash).toMatch(
      /^countersign hook \S+ --keyboard on --timeout 3660 \|\| .*exit 2; }$/,
    );
    expect(findings()).toMatchObject([{ agent, problems: [] }]);
  });

  it('changes nothing the second time, replaces its hooks for another wait, and uninstalls', async () => {
    await hookInstall(agent, { command });
    const first = read(file);
    await hookInstall(agent, { command });
    expect(read(file)).toBe(first);
    await hookInstall(agent, { command, wait: '2h' });
    expect(JSON.parse(read(file))).toEqual(JSON.parse(first.replaceAll('3660', '7260')));
    await hookUninstall(agent);
    expect(Object.keys(JSON.parse(read(file)).hooks ?? {})).toEqual([]);
  });

  it('installs into one project', async () => {
    const project = tempDir();
    await hookInstall(agent, { command, project });
    expect(existsSync(join(home, file))).toBe(false);
    expect(findings(project)).toMatchObject([{ fix: `countersign hook install ${agent} --project` }]);
  });
});

it.each([
  ['claude-code', 'Bash Monitor PowerShell Write Edit NotebookEdit WebFetch mcp__a__b', 'Read Grep Glob', 'TodoWrite'],
  ['codex', 'Bash apply_patch mcp__a__b', '', 'update_plan'],
  ['gemini', 'run_shell_command write_file replace web_fetch mcp_a_b', 'read_file glob grep_search', 'write_todos'],
  ['cursor', 'Write Delete', 'Read Grep', 'Shell MCP:refund'],
  [
    'copilot',
    'bash write_bash powershell create edit apply_patch web_fetch github-create_issue',
    'view grep glob',
    'task',
  ],
])("sends us %s's acting and reading tools, and reports only on the acting ones", (agent, acting, reading, others) => {
  const { registrations } = agentNamed(agent).settings;
  const everyCall = registrations.filter(
    (one) => !one.waits && !one.followsPrompts && !/notification/i.test(one.event),
  );
  for (const { matcher, blocks } of everyCall.filter((one) => one.matcher)) {
    const sent = `${acting} ${reading} ${others}`.split(' ').filter((tool) => new RegExp(matcher).test(tool));
    expect(sent.join(' ')).toBe(blocks ? `${acting} ${reading}`.trim() : acting);
  }
});

it('keeps comments and other hooks, shows the change, and leaves the text as it was when uninstalled', async () => {
  const original = `{
\t// my model
\t"model": "big",
\t"hooks": {
\t\t"PreToolUse": [
\t\t\t// mine
\t\t\t{
\t\t\t\t"hooks": []
\t\t\t}
\t\t]
\t}
}
`;
  seed(original);
  await hookInstall('claude-code', { command });
  expect(printed).toMatch(/^\+\t+"command": "countersign hook claude-code/m);
  expect(parse(read('.claude/settings.json')).hooks.PreToolUse).toHaveLength(2);
  expect(statSync(join(home, '.claude/settings.json')).mode & 0o777).toBe(0o600);
  await hookUninstall('claude-code');
  expect(read('.claude/settings.json')).toBe(original);
});

it('loses nothing of any settings, however they are laid out', () => {
  const group = fc.record({ hooks: fc.array(fc.record({ command: fc.string() }), { maxLength: 2 }) });
  const event = fc.constantFrom('PreToolUse', 'SessionEnd', 'Stop');
  const hooks = fc.dictionary(event, fc.array(group, { minLength: 1, maxLength: 2 }), { minKeys: 1 });
  const settings = fc.record({ env: fc.jsonValue({ maxDepth: 2 }), hooks, last: fc.nat() }, { requiredKeys: [] });
  const agent = agentNamed('claude-code');
  const property = fc.property(settings, fc.constantFrom(0, 2, '\t'), (value, indent) => {
    const source = JSON.stringify(value, null, indent);
    const installed = withHooks(source, 'f', agent, { command: 'countersign hook claude-code', timeoutSec: 90 });
    expect(JSON.parse(installed).hooks.StopFailure).toHaveLength(1);
    expect(JSON.parse(withoutHooks(installed, 'f', agent))).toEqual(JSON.parse(source));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

it('removes only its own handler from a group that it shares', async () => {
  const group = { matcher: '*', hooks: [{ command: 'lint' }, { command: 'npx countersign hook claude-code' }] };
  seed(JSON.stringify({ hooks: { PreToolUse: [group] } }));
  await hookUninstall('claude-code');
  expect(read('.claude/settings.json')).toBe('{"hooks":{"PreToolUse":[{"matcher":"*","hooks":[{"command":"lint"}]}]}}');
});

it.each([
  ['{\n"a": oops}', 'line 2'],
  ['[]', 'JSON object'],
  ['{"hooks": []}', 'no object at hooks'],
  ['{"hooks": {"PreToolUse": {}}}', 'no list at hooks.PreToolUse'],
  ['{"hooks": {}, "hooks": {}}', 'twice'],
])('leaves the settings %j alone and says why', async (text, message) => {
  seed(text);
  await expect(hookInstall('claude-code')).rejects.toThrow(message);
  expect(read('.claude/settings.json')).toBe(text);
});

it('writes through a link to the settings', async () => {
  const dotfiles = tempDir({ 'codex.json': '{}' });
  mkdirSync(join(home, '.codex'));
  symlinkSync(join(dotfiles, 'codex.json'), join(home, '.codex/hooks.json'));
  await hookInstall('codex');
  expect(lstatSync(join(home, '.codex/hooks.json')).isSymbolicLink()).toBe(true);
  expect(read('.codex/hooks.json')).toContain('hook codex');
});

it('writes nothing in a dry run', async () => {
  await hookInstall('cursor', { dryRun: true, rules: join(home, 'rules.yaml') });
  expect(printed).toContain('failClosed');
  expect([existsSync(join(home, '.cursor')), existsSync(join(home, 'rules.yaml'))]).toEqual([false, false]);
});

it("writes this shell's daemon into the command, but never its key", async () => {
  vi.stubEnv('COUNTERSIGN_PORT', '9000');
  vi.stubEnv('COUNTERSIGN_DATA_DIR', '/srv/my data');
  vi.stubEnv('COUNTERSIGN_API_KEY', 'not-a-real-key');
  await hookInstall('gemini');
  expect(read('.gemini/settings.json')).toContain("--url http://127.0.0.1:9000 --data-dir '/srv/my data'");
  expect(read('.gemini/settings.json') + printed).not.toContain('not-a-real-key');
});

it('writes the starter rules with the chosen wait, and never over a file', async () => {
  const rules = join(home, 'rules.yaml');
  await hookInstall('codex', { rules, wait: '2h' });
  expect(read('rules.yaml')).toContain('wait: 2h');
  writeFileSync(rules, 'owners: []');
  await hookInstall('codex', { rules });
  expect(read('rules.yaml')).toBe('owners: []');
});

it.each([
  ['vim', {}, 'Choose one of'],
  ['codex', { wait: '10' }, '--wait'],
  ['codex', { project: '/no/such/folder' }, 'not a folder'],
])('refuses to install %s with %j', async (agent, options, message) => {
  await expect(hookInstall(agent, options)).rejects.toThrow(message);
});

it('finds what keeps an installed hook from guarding', () => {
  const handler = { command: '/no/such/countersign hook claude-code --timeout 900', timeout: 60 };
  seed(JSON.stringify({ disableAllHooks: true, hooks: { PreToolUse: [{ hooks: [handler] }] } }));
  const expected = [/is gone/, /900 s.*60 s/, /onFailure/, /no PreSkillShellCommand/, /disableAllHooks/];
  expect(findings()[0].problems).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});
