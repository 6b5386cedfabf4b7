import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readVariables } from '../../src/config/environment.ts';
import { parseSettings } from '../../src/config/settings.ts';
import { loadSettingsFile } from '../../src/config/settings-file.ts';
import { warningsOf } from '../../src/config/warnings.ts';
import { parseYaml } from '../../src/config/yaml-file.ts';
import { call, policyOf, shell } from '../policy/support.ts';
import { mistakeIn } from './support.ts';

const read = (yaml) => parseSettings(parseYaml(yaml, 'countersign.yaml').data);
const denying = (line) => `rules:\n  - action: deny\n    ${line}\n`;
const verdicts = (rules, calls) => calls.map((one) => policyOf(rules).decide(one).action);

describe('a rule that could never match', () => {
  it.each([
    ['command: git push:*', 'write "git push"'],
    ['command: rm -rf:*', 'write "rm -rf"'],
    ['command: Bash(git push:*)', 'write command: "git push"'],
    ['tool: Bash(git push:*)', 'write command: "git push"'],
    ['tool: Read(./.env)', 'tool: Read, args: { file_path: "./.env" }'],
    ['tool: WebFetch(domain:example.com)', 'url: "https://example.com/*"'],
    ['tool: Edit|Write', '[Edit, Write]'],
    ['tool: deploy, publish', '[deploy, publish]'],
    ['tool: mcp__github__.*', '"mcp__github__*"'],
    ['command: git push, git reset', '[git push, git reset]'],
    ['command: git {push,reset}', '[git push, git reset]'],
    ['args: { path: "*.{pem,key}" }', '["*.pem", "*.key"]'],
    ['command: “git push”', 'curly quotes; write "git push"'],
    ['args: { env: ‘prod’ }', 'curly quotes; write "prod"'],
    ['command: git push —force', 'a long dash; write "git push --force"'],
    ['command: rm –rf', 'a long dash; write "rm -rf"'],
    ['command: git\u00a0push', 'no-break or invisible space; write "git push"'],
    ['tool: de\u200bploy', 'write "deploy"'],
    ['tool: ｄｅｐｌｏｙ', 'full-width characters; write "deploy"'],
    ['tool: deploy.', 'write "deploy"'],
    ['tool:\u00a0deploy', 'line 3: this line has a no-break'],
    ['tool: `deploy`', 'remove the backticks'],
    ['args: { usd: ">500" }', '{ gt: 500 }'],
    ['args: { usd: <= 1_000 }', '{ lte: 1000 }'],
    ['args:\n      usd: >500', '{ gt: 500 }'],
    ['args: { usd: { gt: 50, lt: 5 } }', 'no number is within'],
    ['args: { usd: { over: 50 } }', 'gt, gte, lt and lte'],
    ['args: { env: prod, staging }', '"staging" stands alone'],
    ['args: { env:\u00a0prod }', 'a plain space after each colon'],
  ])('is refused with the right spelling: %s', (line, advice) => {
    expect(mistakeIn(() => read(denying(line)))).toContain(advice);
  });

  it.each([
    'command: npm run test:*',
    'command: cut -d, -f1',
    'command: grep "a|b"',
    'tool: github.*',
    'args: { command: "*curl*| sh*" }',
    'args: { subject: "It’s late — sorry" }',
    `args: { body: '*{"a":1,"b":2}*' }`,
  ])('is not mistaken for %s', (line) => expect(read(denying(line)).rules).toHaveLength(1));

  it('denies under each reading where there are two, and allows only as written', () => {
    const calls = [shell('terraform destroy'), call('deploy', { env: 'live' })];
    const matches = [{ command: 'terraform destroy:*' }, { args: { env: 'prod|live' } }];
    const under = (action) => matches.map((match) => ({ ...match, action }));
    expect(verdicts(under('deny'), calls)).toEqual(['deny', 'deny']);
    expect(verdicts(under('allow'), calls)).toEqual(['ask', 'ask']);
  });
});

describe('bounds for a number', () => {
  const refunds = [0, 0.5, 50, 50.01, '20', [20], true].map((usd) => call('refund', { usd }));

  it('allow only a number within them', () => {
    const rules = [{ args: { usd: { gt: 0, lte: 50 } }, action: 'allow' }];
    expect(verdicts(rules, refunds)).toEqual(['ask', 'allow', 'allow', 'ask', 'ask', 'ask', 'ask']);
  });

  it('deny whatever is no number too, but no call that lacks the argument', () => {
    const rules = [{ args: { usd: { gte: 50 } }, action: 'deny' }];
    expect(verdicts(rules, refunds)).toEqual(['ask', 'ask', 'deny', 'deny', 'deny', 'deny', 'deny']);
    expect(verdicts(rules, [call('ping')])).toEqual(['ask']);
  });

  it('may be written with a trailing zero', () => {
    expect(read(denying('args: { usd: { lt: 0.50 } }')).rules[0]?.match.args).toEqual({ usd: { lt: 0.5 } });
  });
});

it('denies a pattern for the line in any command of it', () => {
  const rules = [{ args: { command: 'rm *' }, action: 'deny' }, { action: 'allow' }];
  const lines = ['cd /srv && rm -rf data', 'sudo rm x', "sh -c 'rm x'", 'echo rm x'].map((line) => shell(line));
  expect(verdicts(rules, lines)).toEqual(['deny', 'deny', 'deny', 'allow']);
});

it.each([
  ['tool: shell', 1],
  ['tool: Bash', 1],
  ['command: git', 1],
  ['command: git status', 0],
  ['tool: deploy', 0],
])('with an allow of %s above an ask about git push, warns %i times', (match, count) => {
  const settings = read(`rules: [{ ${match}, action: allow }, { command: git push, action: ask }]`);
  expect(warningsOf(settings)).toHaveLength(count);
});

describe('files as they are found', () => {
  const folder = () => {
    const cwd = mkdtempSync(join(tmpdir(), 'config-'));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    return cwd;
  };

  it('reads lines that end in a bare CR', () => {
    const cwd = folder();
    writeFileSync(join(cwd, 'countersign.yaml'), `# Ours\n${denying('tool: wipe')}`.replaceAll('\n', '\r'));
    expect(loadSettingsFile(cwd, new Map()).settings.rules).toMatchObject([{ match: { tool: ['wipe'] } }]);
  });

  it('ignores a folder named .env', () => {
    const cwd = folder();
    mkdirSync(join(cwd, '.env'));
    expect([...readVariables({ cwd, env: { A: 'b' } })]).toEqual([['A', 'b']]);
  });
});
