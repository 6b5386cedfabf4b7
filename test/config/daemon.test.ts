import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { formatIdentity } from '../../src/base/identity.ts';
import { loadDaemonConfig } from '../../src/config/daemon.ts';
import { parseSettings } from '../../src/config/settings.ts';
import { tempDir } from '../support/temp.ts';
import { mistakeIn } from './support.ts';

const SECRET = 'Zq8'.repeat(12);
const [TELEGRAM, BOT, APP] = ['123456:', 'xoxb-', 'xapp-'].map((start) => start + SECRET);
const DISCORD = [SECRET, 'Gabcde', SECRET].join('.');

const load = (env = {}, files = {}) => loadDaemonConfig({ cwd: tempDir(files), env: { HOME: '/home/nobody', ...env } });
const fromYaml = (text, env = {}) => parseSettings(load(env, { 'countersign.yaml': text }).settings);
const ownersOf = (settings) => settings.owners.map(formatIdentity);

describe('the environment', () => {
  it('has defaults, which .env.example leaves alone', () => {
    const defaults = { host: '127.0.0.1', port: 8471, logLevel: 'info', agentKeys: [], settings: {} };
    const config = load({}, { '.env': readFileSync(new URL('../../.env.example', import.meta.url)) });
    expect(config).toMatchObject(defaults);
    expect(config.platforms).toEqual({});
  });

  it.each(['TELEGRAM_BOT_TOKEN 1:a', 'set COUNTERSIGN_PORT=1', 'export SLACK_BOT_TOKEN'])(
    'refuses the line %j of .env, which would be skipped',
    (line) => expect(mistakeIn(() => load({}, { '.env': `OTHER\n${line}` }))).toMatch(/\/.env, line 2: .* \w+=value$/),
  );

  it('points out a token under a near name, unless a bot is set', () => {
    expect(load({ DISCORD_TOKEN: DISCORD }).warnings).toEqual([expect.stringContaining('name it DISCORD_BOT_TOKEN')]);
    expect(load({ DISCORD_TOKEN: DISCORD, TELEGRAM_BOT_TOKEN: TELEGRAM }).warnings).toEqual([]);
  });

  it('reads the country cn as the language zh', () => expect(fromYaml('language: CN').language).toBe('zh'));

  it('wins over .env, unless its value is empty', () => {
    const config = load(
      { COUNTERSIGN_PORT: '0', COUNTERSIGN_HOST: '' },
      { '.env': 'COUNTERSIGN_PORT=1\nCOUNTERSIGN_HOST=::1' },
    );
    expect(config).toMatchObject({ port: 0, host: '::1' });
  });

  it.each([`\uFEFFTELEGRAM_BOT_TOKEN=${TELEGRAM}\r\n`, `export TELEGRAM_BOT_TOKEN = " ${TELEGRAM} " # bot`])(
    'reads an untidy .env',
    (text) => expect(load({}, { '.env': text }).platforms.telegram?.token).toBe(TELEGRAM),
  );

  it('cleans pasted tokens and addresses', () => {
    const { platforms } = load({
      ...{ TELEGRAM_BOT_TOKEN: ` "${TELEGRAM}"\n`, TELEGRAM_API_URL: 'http://localhost:1/' },
      ...{ SLACK_BOT_TOKEN: `'${BOT}'`, SLACK_APP_TOKEN: APP, SLACK_API_URL: 'http://localhost:2/api' },
      ...{ DISCORD_BOT_TOKEN: DISCORD, DISCORD_API_URL: 'http://localhost:3/api/' },
    });
    expect(platforms).toEqual({
      telegram: { token: TELEGRAM, apiUrl: 'http://localhost:1' },
      slack: { botToken: BOT, appToken: APP, apiUrl: 'http://localhost:2/api/' },
      discord: { token: DISCORD, apiUrl: 'http://localhost:3/api' },
    });
  });

  it('does not take every value with two dots for a Discord token', () => {
    expect(load({ TELEGRAM_BOT_TOKEN: 'a.b.c' }).platforms.telegram.token).toBe('a.b.c');
  });

  it.each([' Telegram:1 , slack: U2, ', '"telegram:1","slack:U2"', '[telegram:1, slack:U2]', 'telegram:1;slack:U2'])(
    "adds the owners %j to the file's",
    (COUNTERSIGN_OWNERS) => {
      expect(ownersOf(fromYaml('owners: discord:3', { COUNTERSIGN_OWNERS }))).toEqual([
        'discord:3',
        'telegram:1',
        'slack:U2',
      ]);
    },
  );

  it('takes each of an agent’s keys, and warns of one that is not set', () => {
    const { agentKeys, warnings } = load(
      { NEW: 'k1', OLD: 'k2' },
      { 'countersign.yaml': 'agents: { ci: { keyEnv: [NEW, OLD, GONE] } }' },
    );
    expect(agentKeys.map(({ agent, key }) => `${agent} ${key}`)).toEqual(['ci k1', 'ci k2']);
    expect(warnings).toEqual(['GONE is not set, so it is no key of ci.']);
  });

  it('gives each agent its key and tenant', () => {
    const files = {
      'a.yml': 'agents: { ci: { keyEnv: CI_KEY, tenant: acme }, bot: { keyEnv: BOT_KEY } }',
      '.env': 'CI_KEY=k1',
    };
    expect(load({ COUNTERSIGN_CONFIG: 'a.yml', BOT_KEY: 'k2' }, files).agentKeys).toEqual([
      { agent: 'ci', tenant: 'acme', key: 'k1' },
      { agent: 'bot', tenant: 'default', key: 'k2' },
    ]);
  });

  it('does not take a Python environment called .env for its own file', () => {
    expect(load({}, { '.env/bin/python': '' }).protectedPaths.join()).not.toContain('.env');
  });

  it('protects its own files, but not the rest of a shared data folder', () => {
    const cwd = tempDir({ 'countersign.yml': '' });
    const { protectedPaths } = loadDaemonConfig({ cwd, env: { HOME: cwd, COUNTERSIGN_DATA_DIR: '.' } });
    expect(protectedPaths).toEqual(
      ['api-key', '.env', '.config/countersign', 'countersign.yml'].map((name) => join(cwd, name)),
    );
  });

  it.each([
    [{ TELEGRAM_BOT_TOKEN: BOT }, /^TELEGRAM_BOT_TOKEN.*belongs in SLACK_BOT_TOKEN/],
    [{ TELEGRAM_BOT_TOKEN: DISCORD }, /belongs in DISCORD_BOT_TOKEN/],
    [{ DISCORD_BOT_TOKEN: TELEGRAM }, /belongs in TELEGRAM_BOT_TOKEN/],
    [{ SLACK_BOT_TOKEN: APP, SLACK_APP_TOKEN: BOT }, /^SLACK_BOT_TOKEN.*belongs in SLACK_APP_TOKEN/],
    [{ SLACK_BOT_TOKEN: BOT }, /^SLACK_APP_TOKEN: is not set/],
    [{ DISCORD_BOT_TOKEN: `Bot ${DISCORD}` }, /^DISCORD_BOT_TOKEN.*space/],
    [{ TELEGRAM_BOT_TOKN: TELEGRAM }, /did you mean TELEGRAM_BOT_TOKEN/],
    [{ TELEGRAM_BOT_TOKEN: TELEGRAM, TELEGRAM_API_URL: TELEGRAM }, /^TELEGRAM_API_URL.*http/],
    [{ COUNTERSIGN_OWNER: 'telegram:1' }, /did you mean COUNTERSIGN_OWNERS/],
    [{ COUNTERSIGN_OWNERS: 'telegarm:1' }, /^COUNTERSIGN_OWNERS.*did you mean telegram/],
    [{ COUNTERSIGN_OWNERS: TELEGRAM }, /^COUNTERSIGN_OWNERS.*token/],
    [{ COUNTERSIGN_OWNERS: `telegram:${TELEGRAM}` }, /^COUNTERSIGN_OWNERS.*token/],
    [{ COUNTERSIGN_OWNERS: BOT }, /^COUNTERSIGN_OWNERS.*token/],
    [{ COUNTERSIGN_PORT: '65536' }, /^COUNTERSIGN_PORT/],
    [{ COUNTERSIGN_HOST: 'localhost:80' }, /port goes in COUNTERSIGN_PORT/],
    [{ COUNTERSIGN_LOG_LEVEL: 'warning' }, /^COUNTERSIGN_LOG_LEVEL.*warn/],
    [{ COUNTERSIGN_DATABASE_URL: `mysql://a:${SECRET}@db` }, /postgres:\/\//],
    [{ COUNTERSIGN_CONFIG: 'missing.yaml' }, /^COUNTERSIGN_CONFIG.*no file/],
    [{ COUNTERSIGN_CONFIG: '.' }, /folder/],
  ])('names the mistake %# and prints no secret', (env, expected) => {
    const message = mistakeIn(() => load(env));
    expect(message).toMatch(expected);
    expect(message).not.toContain(SECRET.slice(0, 9));
  });

  it('refuses a .env that is not UTF-8', () => {
    expect(mistakeIn(() => load({}, { '.env': Buffer.from('\uFEFFA=1', 'utf16le') }))).toMatch(
      /\.env.*save it as UTF-8/,
    );
  });
});

describe('the YAML', () => {
  it.each([
    '\uFEFFowners:\r\n  - telegram:1\r\n  - discord:1234567890123456789\r\n',
    'owners: [ "Telegram:1 ", discord:1234567890123456789, ]',
    'owners: telegram:1, discord:1234567890123456789,',
    'owners:\n  - telegram: 1\n  - discord: 1234567890123456789\n  -\nrules:\nlimits:\n  wait:\nlanguage: ""',
    'owners: [ana]\npeople:\n  ana:\n    telegram: 1\n    discord: 1234567890123456789',
  ])('reads %j like the clean form', (text) => {
    expect(ownersOf(fromYaml(text))).toEqual(['telegram:1', 'discord:1234567890123456789']);
  });

  it('reads quoted numbers, flags and capitalised words', () => {
    const [rule] = fromYaml('rules: [{ action: Ask, quorum: "1", grants: no, selfApproval: "False" }]').rules;
    expect(rule).toMatchObject({ action: 'ask', grants: false, terms: { quorum: 1, selfApproval: false } });
  });

  it('keeps every digit of a number in a pattern', () => {
    const [rule] = fromYaml(
      'rules: [{ action: deny, args: { id: 1234567890123456789, version: 1.10, mode: 0755 } }]',
    ).rules;
    expect(rule?.match.args).toEqual({ id: ['1234567890123456789'], version: ['1.10'], mode: ['0755'] });
  });

  it('warns of a role that has nobody in it', () => {
    const { warnings } = load({}, { 'countersign.yaml': 'roles:\n  ops:\nrules: [{ action: ask, approvers: [ops] }]' });
    expect(warnings).toEqual([expect.stringContaining('Add someone to ops')]);
  });

  it.each([
    [
      'rules:\n  - tool: a\n    action: ask\n    qourum: 2',
      /^countersign.yaml, line 4, rules\[0\].qourum.*did you mean quorum/,
    ],
    ['\nowners: [1234567890123456789]', /line 2, owners\[0\].*"discord:1234567890123456789", in quotes/],
    ['owners:\n  - @some_name', /line 2.*numeric id/],
    ['owners: [discrod:1]', /did you mean discord/],
    ['owners:\n  - telegarm: 1', /line 1, owners.*telegram:123/],
    ['rules:\n  - command:\n    action: allow', /line 2, rules\[0\].command.*fill it in/],
    ['rules:\n  - args:\n      env:\n    action: allow', /line 3, rules\[0\].args.env/],
    ['rules:\n  - action: ask\n    approvers:', /line 3.*nobody could approve/],
    ['rules:\n  - tool: *\n    action: ask', /line 2.*needs quotes/],
    ['rules:\n  - tool: *_read\n    action: ask', /line 2.*needs quotes/],
    ['rules:\n\t- action: ask', /line 2.*tab/],
    ['rules: []\nrules: []', /line 2.*twice/],
    ['rules:\n  tool: a', /start each rule with/],
    ['just text', /expected keys and values/],
    ['limits: &a { wait: *a }', /aliases/],
    [`token: [${TELEGRAM}`, /line 1/],
    [`TELEGRAM_BOT_TOKEN: ${TELEGRAM}`, /unknown key/],
    [`agents: { ci: { keyEnv: ${SECRET} } }`, /agents.ci.keyEnv.*not set/],
    ['agents: { ci: { keyEnv: A }, bot: { keyEnv: B } }', /ci and bot have the same key/],
    ['agents: { ci: { keyEnv: COUNTERSIGN_API_KEY } }', /default and ci have the same key/],
  ])('names the mistake %# and prints no secret', (text, expected) => {
    const message = mistakeIn(() => fromYaml(text, { A: SECRET, B: SECRET, COUNTERSIGN_API_KEY: 'key' }));
    expect(message).toMatch(expected);
    expect(message).not.toContain(SECRET.slice(0, 9));
  });
});
