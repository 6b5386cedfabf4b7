import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { PLATFORMS } from '../../src/adapters/platforms.ts';
import { withVariable } from '../../src/cli/init/env-file.ts';
import { tempDir } from '../support/temp.ts';
import { fakeSystemctl } from './fake-systemctl.ts';
import { KEY, NO_TERMINAL, newHome, openCard, startFake } from './newcomer.ts';

const CODE = /pair ([A-Z\d]{12})/;
const usersEnv = ({ cwd }) => join(cwd, '.config', 'countersign', '.env');
const envText = (home) => readFileSync([join(home.cwd, '.env'), usersEnv(home)].find(existsSync), 'utf8');
const urlsOf = ({ env }) => Object.fromEntries(Object.entries(env).filter(([name]) => name.endsWith('_URL')));
const pair = (fake, code, command = 'pair') => fake.command(fake.users[0], { userId: fake.users[0] }, command, code);
const ownerOf = (fake) => `${fake.platform}:${fake.users[0]}`;

describe.skipIf(NO_TERMINAL)('init on a terminal', () => {
  it('offers to guard the agents that it finds, and to start the daemon at login', async () => {
    const fake = await startFake('telegram');
    const home = await newHome({ PATH: fakeSystemctl().PATH });
    mkdirSync(join(home.cwd, '.claude'));
    const init = home.terminal(['init', '--platform', 'telegram', '--owner', ownerOf(fake), '--no-test'], fake.env);
    await init.answer(/Guard Claude Code/);
    await init.answer(/at each login/);
    await init.see(/The daemon is running/);
    expect(await init.exited).toBe(0);
    expect(init.screen()).not.toContain('Guard Codex');
    expect(readFileSync(join(home.cwd, '.claude', 'settings.json'), 'utf8')).toContain('hook claude-code');
    expect(await home.cli(['run', '--', 'echo', 'by rule'])).toMatchObject({ code: 0, stdout: 'by rule\n' });
  });

  it.each([
    ['telegram', 0],
    ['slack', 1],
    ['discord', 2],
  ] as const)('goes from nothing to an approved command on %s', async (platform, place) => {
    const fake = await startFake(platform);
    const home = await newHome();
    const init = home.terminal(['init'], urlsOf(fake));
    await init.answer(/Where do you want/, KEY.down.repeat(place));
    const { tokens } = PLATFORMS[platform];
    for (const { label, variable } of tokens) await init.answer(new RegExp(`Paste the ${label}`), fake.env[variable]);
    if (platform === 'telegram') await pair(fake, (await init.see(/t\.me\/\w+\?start=(\w{12})/))[1], 'start');
    else await pair(fake, (await init.see(CODE))[1]);
    const card = await openCard(fake);
    await fake.tap(fake.users[0], card, 'Approve');

    expect(await init.exited).toBe(0);
    expect(init.screen()).toContain(`Approved by ${ownerOf(fake)}`);
    expect(init.screen()).toContain('countersign serve');
    for (const { variable } of tokens) expect(init.screen()).not.toContain(fake.env[variable].slice(-12));
    expect(parse(envText(home))).toEqual(fake.env);
    expect(statSync(usersEnv(home)).mode & 0o777).toBe(0o600);
    expect(card.buttons).toEqual([]);

    await home.serve();
    const run = home.start(['run', '--', 'echo', 'hello']);
    await fake.tap(fake.users[0], await openCard(fake), 'Approve');
    expect(await run.exited).toMatchObject({ code: 0, stdout: 'hello\n' });
    expect(fake.violations).toEqual([]);
  });

  it('asks again for just the token that is refused, and before it replaces one', async () => {
    const fake = await startFake('slack');
    const home = await newHome(urlsOf(fake));
    writeFileSync(join(home.cwd, '.env'), `SLACK_BOT_TOKEN=${'xoxb-'}stale\n`);
    const init = home.terminal(['init', '--platform', 'slack', '--owner', ownerOf(fake), '--no-test']);
    await init.answer(/Paste the Slack app/, fake.env.SLACK_BOT_TOKEN);
    await init.answer(/That is not the Slack app/, `${'xapp-'}wrong`);
    await init.answer(/refused the bot token.*Paste the Slack bot/s, ` "${fake.env.SLACK_BOT_TOKEN}" `);
    await init.answer(/refused the app token.*Paste the Slack app/s, fake.env.SLACK_APP_TOKEN);
    await init.answer(/another value for SLACK_BOT_TOKEN. Replace it\?/);
    expect(await init.exited).toBe(0);
    expect(parse(envText(home))).toEqual({ ...fake.env, COUNTERSIGN_OWNERS: ownerOf(fake) });
  });

  it('waits for a webhook to go, and withdraws its card at Ctrl-C', async () => {
    const fake = await startFake('telegram');
    fake.setWebhook('https://example.com/hook');
    const init = (await newHome(fake.env)).terminal(['init', '--platform', 'telegram', '--owner', ownerOf(fake)]);
    await init.see(/has a webhook/);
    fake.setWebhook('');
    await init.answer(/Check again/);
    const card = await openCard(fake);
    init.press(KEY.interrupt);
    expect(await init.exited).toBe(130);
    expect(card).toMatchObject({ buttons: [], text: expect.stringContaining('Cancelled') });
  });

  it('pairs and tests through a daemon that runs the bot, and takes a denial as an answer', async () => {
    const fake = await startFake('telegram');
    const home = await newHome(fake.env);
    const daemon = await home.serve();
    const init = home.terminal(['init', '--platform', 'telegram']);
    await pair(fake, (await init.see(CODE))[1]);
    await fake.tap(fake.users[0], await openCard(fake), 'Deny');
    expect(await init.exited).toBe(0);
    expect(init.screen()).toContain('Denied');
    expect(init.screen()).not.toContain('countersign serve');
    expect(daemon.stderr()).not.toContain('second poller');
    expect((await daemon.api('GET', '/v1/approvals')).body.items).toMatchObject([{ state: 'denied' }]);
  });

  it('waits for a daemon that lacks the bot to be stopped', async () => {
    const fake = await startFake('telegram');
    const home = await newHome();
    const daemon = await home.serve();
    const init = home.terminal(['init', '--platform', 'telegram', '--no-test'], fake.env);
    await init.see(/Stop it/);
    expect(fake.calls).not.toContain('getUpdates');
    await daemon.stop();
    await pair(fake, (await init.see(CODE))[1]);
    expect(await init.exited).toBe(0);
  });
});

describe('init in a script', () => {
  it('keeps the other lines of .env, and can be run again', async () => {
    const fake = await startFake('telegram');
    const home = await newHome();
    execFileSync('git', ['init', '--quiet'], { cwd: home.cwd });
    writeFileSync(join(home.cwd, '.env'), '# Mine\nOTHER="a b"\nTELEGRAM_BOT_TOKEN=\n', { mode: 0o644 });
    const args = ['init', '--owner', ownerOf(fake), '--no-test'];
    expect(await home.cli(args, fake.env)).toMatchObject({ code: 0, stdout: expect.stringContaining('.gitignore') });
    const text = `# Mine\nOTHER="a b"\nTELEGRAM_BOT_TOKEN=${fake.token}\nTELEGRAM_API_URL=${fake.url}\nCOUNTERSIGN_OWNERS=${ownerOf(fake)}\n`;
    expect([envText(home), statSync(join(home.cwd, '.env')).mode & 0o777]).toEqual([text, 0o600]);
    expect((await home.cli(args)).code).toBe(0);
    expect([envText(home), fake.messages]).toEqual([text, []]);

    const more = await home.cli(['init', '--owner', 'telegram:42', '--force', '--no-test']);
    expect([more.code, envText(home)]).toEqual([77, text]);
  });

  it('replaces a value only with --force', async () => {
    const fake = await startFake('telegram');
    const home = await newHome(fake.env);
    writeFileSync(join(home.cwd, '.env'), 'TELEGRAM_BOT_TOKEN=1:old\n');
    const args = ['init', '--owner', ownerOf(fake), '--no-test'];
    expect(await home.cli(args)).toMatchObject({ code: 78, stderr: expect.stringContaining('--force') });
    expect(envText(home)).toBe('TELEGRAM_BOT_TOKEN=1:old\n');
    expect((await home.cli([...args, '--force'])).code).toBe(0);
    expect(parse(envText(home)).TELEGRAM_BOT_TOKEN).toBe(fake.token);
  });

  it('saves nothing without a token that works', async () => {
    const fake = await startFake('telegram');
    const home = await newHome();
    expect(await home.cli(['init'])).toMatchObject({ code: 78, stderr: expect.stringContaining('TELEGRAM_BOT_TOKEN') });
    fake.revokeToken();
    const { code, stdout, stderr } = await home.cli(['init'], fake.env);
    expect([code, stderr]).toEqual([78, expect.stringContaining('refused the bot token')]);
    expect(stdout + stderr).not.toContain(fake.token);
    expect([join(home.cwd, '.env'), usersEnv(home)].filter(existsSync)).toEqual([]);
  });

  it.each([
    ['--owner', '@ana'],
    ['--platform', 'irc'],
    ['--timeout', '10'],
  ])('refuses %s %s', async (option, value) => {
    const result = await (await newHome()).cli(['init', option, value]);
    expect(result).toMatchObject({ code: 64, stderr: expect.stringContaining(option) });
  });

  it('gives up on pairing, and on the tap, at its time limit', async () => {
    const fake = await startFake('telegram');
    const home = await newHome(fake.env);
    const unpaired = await home.cli(['init', '--timeout', '300ms']);
    expect(unpaired).toMatchObject({ code: 75, stdout: expect.stringMatching(CODE) });
    const untapped = await home.cli(['init', '--timeout', '300ms', '--owner', ownerOf(fake)]);
    expect(untapped).toMatchObject({ code: 75, stdout: expect.stringContaining('Nobody answered') });
  });

  it('says at once that an owner cannot be reached', async () => {
    const fake = await startFake('telegram');
    fake.block({ userId: fake.users[0] });
    const result = await (await newHome(fake.env)).cli(['init', '--owner', ownerOf(fake)]);
    expect(result).toMatchObject({ code: 78, stdout: expect.stringContaining(`${ownerOf(fake)} cannot be reached`) });
  });

  it("shows no pairing code for a running daemon's store, and runs no bot beside a daemon", async () => {
    const fake = await startFake('telegram');
    const home = await newHome(fake.env);
    await home.serve({ COUNTERSIGN_OWNERS: ownerOf(fake) });
    const { stdout } = await home.cli(['init', '--no-test']);
    expect(stdout).toContain('Nobody is an owner');
    expect(stdout).not.toMatch(CODE);
    const elsewhere = await home.cli(['init'], { COUNTERSIGN_DATA_DIR: tempDir() });
    expect(elsewhere).toMatchObject({ code: 69, stderr: expect.stringContaining('another data folder') });
  });
});

describe('editing .env', () => {
  it.each([
    ['', 'A=new\n'],
    ['B=1', 'B=1\nA=new\n'],
    ['B=1\r\n', 'B=1\r\nA=new\r\n'],
    ['export A="old" # why\r\nAB=1\r\n', 'export A=new # why\r\nAB=1\r\n'],
    ['# A=old\n', '# A=old\nA=new\n'],
    ['B="x\nA=y\n"\n', 'B="x\nA=y\n"\nA=new\n'],
  ])('sets a variable in %j', (before, after) => {
    expect(withVariable(before, 'A', 'new')).toBe(after);
  });

  it('changes the one variable and no other', () => {
    const line = fc.constantFrom(
      'A=1',
      'A=',
      ' A = "2" ',
      'A: 3',
      'B=$1',
      'B="x\nA=4"',
      '# note',
      '',
      "A='a#b'",
      'C=1 # A=5',
    );
    const value = fc.constantFrom('x', '1:a-b_c', 'http://h/a?b#c', '$&', 'a b');
    const holds = fc.property(fc.array(line), fc.constantFrom('\n', '\r\n'), value, (lines, newline, A) => {
      const text = lines.join(newline);
      expect(parse(withVariable(text, 'A', A))).toEqual({ ...parse(text), A });
    });
    fc.assert(holds, { seed: 8, numRuns: 300 });
  });
});

it("links to Slack's form with the whole manifest in it", async () => {
  const link = new URL((await PLATFORMS.slack.tokens[0].steps()).find((step) => step.startsWith('https://')));
  const manifest = readFileSync(new URL('../../deploy/slack-manifest.yaml', import.meta.url), 'utf8');
  expect(JSON.parse(link.searchParams.get('manifest_json'))).toEqual(parseYaml(manifest));
});
