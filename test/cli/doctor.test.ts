import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';
import { listenOnLoopback } from '../support/fake-kit.ts';
import { hasPostgres, startPostgres } from '../support/postgres.ts';
import { startService } from '../support/service.ts';
import { newHome, PATIENT, startFake } from './newcomer.ts';

const ownerOf = (fake, place = 0) => `${fake.platform}:${fake.users[place]}`;
const ruleIn = ({ platform, group, users }) => ({
  tool: platform,
  action: 'ask',
  approvers: [`${platform}:${users[0]}`],
  chat: `${platform}:${group.chatId}`,
});

async function examine(home, extra = {}) {
  const { code, stdout } = await home.cli(['doctor', '--json'], extra);
  const at = (wanted) =>
    JSON.parse(stdout)
      .filter(({ level }) => level === wanted)
      .map(({ text, fix = '' }) => `${text} ${fix}`);
  return { code, faults: at('fault'), warnings: at('warning'), oks: at('ok') };
}

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

async function threePlatforms() {
  const fakes = await Promise.all([startFake('telegram'), startFake('slack'), startFake('discord')]);
  const home = await newHome(Object.assign({}, ...fakes.map(({ env }) => env)));
  const settings = { owners: fakes.map((fake) => ownerOf(fake)), rules: fakes.map(ruleIn) };
  writeFileSync(join(home.cwd, 'countersign.yaml'), stringify(settings));
  return { fakes, home };
}

describe('doctor', () => {
  it('finds no fault in a sound set-up, and neither writes, sends nor listens', async () => {
    const { fakes, home } = await threePlatforms();
    const { code, stdout } = await home.cli(['doctor']);
    expect([code, stdout]).toEqual([0, expect.stringContaining('Found no faults and 1 warning.')]);
    expect(stdout.match(/can be reached/g)).toHaveLength(6);
    expect(readdirSync(home.cwd)).toEqual(['countersign.yaml']);
    expect(fakes.flatMap(({ messages, violations }) => [...messages, ...violations])).toEqual([]);
    expect(fakes[0].calls).not.toContain('getUpdates');
    expect(Object.values(fakes[2].counts).filter(Boolean)).toEqual([]);
  });

  it('points to the folder with the token where there are owners and no bot', async () => {
    const { warnings } = await examine(await newHome({ COUNTERSIGN_OWNERS: 'telegram:1' }));
    expect(warnings[0]).toMatch(/no bot token here.*telegram:1.*folder whose .env/);
  });

  it('tells every fault of every platform, each with its fix', async () => {
    const { fakes, home } = await threePlatforms();
    const [telegram, slack, discord] = fakes;
    telegram.setWebhook('https://example.com/private-path');
    telegram.block({ userId: telegram.users[0] });
    slack.scopes.delete('files:write');
    discord.deny(discord.group, 'attach');
    const { code, faults } = await examine(home);
    expect(faults).toEqual(
      matching(/webhook.*deleteWebhook/, /files:write.*reinstall/, /telegram:\d+ cannot.*unblock/, /discord:.*Attach/),
    );
    expect([code, faults.join().includes('private-path')]).toEqual([1, false]);
  });

  it('goes on past a bad file, a bad store and bad tokens, and prints no token', async () => {
    const { fakes, home } = await threePlatforms();
    const [telegram, slack] = fakes;
    writeFileSync(join(home.cwd, 'countersign.yaml'), 'ownres: []\n');
    mkdirSync(join(home.cwd, 'data'));
    writeFileSync(join(home.cwd, 'data', 'countersign.db'), 'This is no database.'.repeat(50));
    telegram.revokeToken();
    const { code, faults, oks } = await examine(home, { DISCORD_BOT_TOKEN: slack.env.SLACK_APP_TOKEN });
    expect(faults).toEqual(
      matching(/line 1.*owners/, /cannot be opened/, /refused the bot token/, /belongs in SLACK_APP/),
    );
    expect([code, oks]).toEqual([78, expect.arrayContaining(matching(/Slack accepts/))]);
    for (const token of [telegram.token, slack.env.SLACK_APP_TOKEN]) expect(faults.join()).not.toContain(token);
  });

  it.skipIf(!hasPostgres())('reads PostgreSQL before and after init has paired an owner there', async () => {
    const [postgres, fake] = await Promise.all([startPostgres(), startFake('telegram')]);
    onTestFinished(() => postgres.stop());
    const home = await newHome({ ...fake.env, COUNTERSIGN_DATABASE_URL: await postgres.freshUrl() });
    expect((await examine(home)).faults).toEqual(matching(/no owner/));
    const init = home.start(['init', '--no-test']);
    const [, code] = await init.until(/\/pair (\w{12})/);
    await fake.command(fake.users[0], { userId: fake.users[0] }, 'pair', code);
    expect((await init.exited).code).toBe(0);
    expect(await examine(home)).toMatchObject({
      code: 0,
      oks: expect.arrayContaining(matching(/telegram:\d+ can be/)),
    });
  });

  it('finds that nobody can approve', async () => {
    const home = await newHome((await startFake('telegram')).env);
    expect(await examine(home)).toMatchObject({ code: 1, faults: matching(/no owner.*countersign init/) });
    const elsewhere = await examine(home, { COUNTERSIGN_OWNERS: 'slack:U012AB' });
    expect(elsewhere).toMatchObject({ code: 1, faults: matching(/no slack bot/) });
  });

  it('warns of an empty role, an open .env, a pause, and settings that clients cannot see', async () => {
    const home = await newHome();
    const settings = { roles: { ops: [] }, rules: [{ tool: 'deploy', action: 'ask', approvers: ['ops'] }] };
    writeFileSync(join(home.cwd, 'countersign.yaml'), stringify(settings));
    writeFileSync(join(home.cwd, '.env'), `COUNTERSIGN_PORT=${home.env.COUNTERSIGN_PORT}\n`, { mode: 0o644 });
    const { service } = await startService({ dataDir: home.env.COUNTERSIGN_DATA_DIR });
    await service.engine.setPaused(true);
    expect(await examine(home, { COUNTERSIGN_PORT: '' })).toMatchObject({
      code: 0,
      warnings: matching(/Add someone to ops/, /chmod 600/, /paused/, /no bot/, /No daemon/, /export COUNTERSIGN_URL/),
    });
  });

  it('learns of a wrong key and a second poller from the running daemon', async () => {
    const fake = await startFake('telegram');
    const home = await newHome({ ...fake.env, COUNTERSIGN_OWNERS: ownerOf(fake) });
    const daemon = await home.serve();
    expect(await examine(home)).toMatchObject({ code: 0, warnings: [] });
    fake.conflict(Infinity);
    await vi.waitUntil(async () => (await daemon.api('GET', '/readyz')).status === 503, PATIENT);
    const { code, faults } = await examine(home, { COUNTERSIGN_API_KEY: 'another-key' });
    expect([code, faults]).toEqual([1, matching(/not accept.*COUNTERSIGN_API_KEY/, /second poller/)]);
  });

  it("finds another program on the daemon's port, and a hook whose program is gone", async () => {
    const other = await listenOnLoopback(createServer((_request, response) => response.end('Hello')));
    onTestFinished(other.close);
    const home = await newHome({ COUNTERSIGN_URL: other.url });
    await home.cli(['hook', 'install', 'claude-code', '--command', join(home.cwd, 'gone')]);
    const { code, faults } = await examine(home);
    expect([code, faults]).toEqual([1, matching(/not countersign/, /is gone\. countersign hook install claude-code/)]);
  });
});
