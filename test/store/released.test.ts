import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { createCountersign } from '../../src/index.ts';
import { openPostgres } from '../../src/store/postgres.ts';
import { openSqlite } from '../../src/store/sqlite.ts';
import { KEYS } from '../support/service.ts';
import { tempDir } from '../support/temp.ts';
import { onEachDatabase, type Place } from './databases.ts';
import { manifest, restore, upgrade } from './released-store.ts';

const OWNER = '1001';
const PAIRED = '1002';
const AWAY = '1003';
const MEMBER = '3001';
const [VOTER, SECOND_VOTER] = ['2001', '2002'];
const MINUTE = 60_000;

const { calls, grants, settings, starterRules } = manifest;

const refused = (code: string) => ({ error: { code } });
const approvedBy = (userId: string) => ({ state: 'approved', source: 'answer', by: { userId } });
const CLAIMED = { claimId: expect.any(String) };

const turnOf = (userId: string) => ({
  tool: 'restart_server',
  args: {},
  origin: { kind: 'hand', participants: [{ platform: 'telegram', userId }] },
});

/** A call as a hook sends it, in a session of its own so that it does not queue. */
const afresh = (call: object) => ({
  ...call,
  sessionId: randomUUID(),
  callId: randomUUID(),
  claim: { claimId: randomUUID(), result: 'handed-off' },
});

/** Runs the command from its source, since a build may be older than the format under test. */
async function verifyAudit({ env }: Place, head: string) {
  const main = new URL('../../src/cli/main.ts', import.meta.url);
  const start = `import('${main}').then(({ main }) => main(['node', 'countersign', 'audit', 'verify', '--head', '${head}']))`;
  const args = ['--import', 'tsx', '-e', start];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: { HOME: tempDir(), ...env } });
  return stdout.trim().split('\n').at(-1) ?? '';
}

onEachDatabase((fresh) => {
  describe('the requests that the release stored', () => {
    it('read as they did, also after a second start', async () => {
      const { old, get, restart } = await upgrade(await fresh());
      const { awaited, ...views } = old.views;
      for (const name in views) expect(await get(name), name).toMatchObject(views[name]);
      await restart();
      for (const name in views) expect(await get(name), name).toMatchObject(views[name]);
      expect((await get('denied')).message).toContain('Take a backup first.');
    });

    it('are found again by their callId, which no other call can take', async () => {
      const { old, ask } = await upgrade(await fresh());
      for (const name of ['direct', 'masked', 'group', 'quorum', 'hook', 'unclaimed', 'running', 'denied', 'diff']) {
        const { id, state } = old.views[name];
        expect(await ask(calls[name]), name).toMatchObject({ id, state });
      }
      expect(await ask({ ...calls.direct, args: { to: 'all@example.com' } })).toMatchObject(refused('call-conflict'));
    });

    it('still refuse a call that was just denied, and what an ended turn asks', async () => {
      const { ask } = await upgrade(await fresh());
      expect(await ask({ ...calls.denied, callId: 'again' })).toMatchObject({ state: 'denied', source: 'rate-limit' });
      expect(await ask({ ...calls.ended, callId: 'again' })).toMatchObject({ source: 'turn-ended' });
    });

    it('end with their turn, queued ones too', async () => {
      const { cs } = await upgrade(await fresh());
      expect(await cs().endTurn(calls.direct.turnId, calls.direct.sessionId)).toBe(3);
    });

    it('expire when they were due to', async () => {
      const { old, clock, card, ended, get, idle } = await upgrade(await fresh());
      clock.advance(old.views.group.expiresAt - clock.now() - 1);
      await idle();
      expect(await get('group')).toMatchObject({ state: 'pending' });
      clock.advance(1);
      await ended(card('group'));
      expect(await get('group')).toMatchObject({ state: 'expired', source: 'timeout' });
    });

    it('are cancelled if the killed process awaited them, and no tap revives them', async () => {
      const { bot, card, claim, ended, get } = await upgrade(await fresh());
      await bot.tap(OWNER, card('awaited'), 'Approve');
      await ended(card('awaited'));
      expect(await get('awaited')).toMatchObject({ state: 'cancelled', source: 'shutdown' });
      expect(await claim('awaited')).toMatchObject(refused('not-approved'));
    });

    it('get their turn in order, and a masked one is claimed only with its real token', async () => {
      const { bot, card, claim, get, newCard } = await upgrade(await fresh());
      await bot.tap(OWNER, card('direct', OWNER), 'Deny');
      const masked = await newCard('api.example.com/orders', OWNER);
      expect(masked.text).not.toContain('made-up-0123456789abcdef');
      expect(await get('queued')).not.toHaveProperty('expiresAt');

      await bot.tap(OWNER, masked, 'Approve');
      const { args } = calls.masked;
      const otherToken = { args: { ...args, command: args.command.replace('0123', '3210') } };
      expect(await claim('masked', otherToken)).toMatchObject(refused('fingerprint-mismatch'));
      expect(await claim('masked')).toMatchObject(CLAIMED);

      await bot.tap(OWNER, await newCard('archive_mail', OWNER), 'Approve');
      expect(await claim('queued')).toMatchObject(CLAIMED);
    });
  });

  describe('the cards that the release sent', () => {
    it("approve once from an owner's DM, and every copy then says so", async () => {
      const { bot, card, claim, ended, get } = await upgrade(await fresh());
      expect(await claim('direct')).toMatchObject(refused('not-approved'));
      await bot.tap(PAIRED, card('direct', PAIRED), 'Approve');
      expect(await get('direct')).toMatchObject(approvedBy(PAIRED));
      for (const chatId of [OWNER, PAIRED]) expect(await ended(card('direct', chatId))).toMatch(/approved/i);
      expect(await claim('direct')).toMatchObject(CLAIMED);
      expect(await claim('direct')).toMatchObject(refused('lease-inactive'));
    });

    it('count in a group only for those who may answer', async () => {
      const { bot, card, claim, get } = await upgrade(await fresh());
      await bot.tap('3002', card('group'), 'Approve');
      expect(await get('group')).toMatchObject({ state: 'pending' });
      await bot.tap(MEMBER, card('group'), 'Approve');
      expect(await get('group')).toMatchObject(approvedBy(MEMBER));
      expect(await claim('group')).toMatchObject(CLAIMED);
    });

    it('deny with a note', async () => {
      const { bot, card, get } = await upgrade(await fresh());
      const { submitNote } = await bot.tap(OWNER, card('direct', OWNER), 'Deny with reason');
      await submitNote?.('Wait until Monday.');
      expect(await get('direct')).toMatchObject({ state: 'denied', message: expect.stringContaining('until Monday') });
    });

    it('give a grant no wider than they said', async () => {
      const { ask, bot, card, claim } = await upgrade(await fresh());
      await bot.tap(OWNER, card('hook', OWNER), 'Always allow');
      expect(await claim('hook')).toMatchObject(CLAIMED);
      expect(await ask(afresh(calls.hook))).toMatchObject({ state: 'approved', source: 'grant' });
      const args = { ...calls.hook.args, command: 'cargo run --bin wipe' };
      expect(await ask(afresh({ ...calls.hook, args }))).toMatchObject({ state: 'pending' });
    });

    it('complete a quorum, in which the old vote counts once', async () => {
      const { bot, card, claim, get } = await upgrade(await fresh());
      await bot.tap(VOTER, card('quorum'), 'Approve');
      expect(await get('quorum')).toMatchObject({ state: 'pending' });
      await bot.tap(SECOND_VOTER, card('quorum'), 'Approve');
      expect(await get('quorum')).toMatchObject(approvedBy(SECOND_VOTER));
      expect(await claim('quorum')).toMatchObject(CLAIMED);
    });

    it('change nothing once their request has ended', async () => {
      const { bot, card, claim, get } = await upgrade(await fresh());
      await bot.tap(OWNER, card('denied'), 'Approve');
      expect(await get('denied')).toMatchObject({ state: 'denied' });
      expect(await claim('denied')).toMatchObject(refused('not-approved'));
    });
  });

  it('sends and edits what the release left in the outbox, and repeats no card that had arrived', async () => {
    const { bot, card, ended, get, idle, newCard, sent } = await upgrade(await fresh());
    await bot.tap(PAIRED, await newCard('export_orders', PAIRED), 'Approve');
    await bot.tap(MEMBER, await newCard('Retro on Friday?', '-100400'), 'Approve');
    expect(await get('retrying')).toMatchObject(approvedBy(PAIRED));
    expect(await get('sending')).toMatchObject(approvedBy(MEMBER));
    expect(await ended(card('unedited'))).toMatch(/denied/i);
    await idle();
    expect(sent()).toHaveLength(2);
  });

  it('still knows who was paired, and who is away', async () => {
    const { ask, bot } = await upgrade(await fresh());
    expect(await ask(turnOf(PAIRED))).toMatchObject({ state: 'pending' });
    expect(await ask(turnOf(MEMBER))).toMatchObject({ source: 'ineligible' });
    expect(await ask(turnOf(AWAY))).toMatchObject({ source: 'absent' });
    await bot.command(AWAY, { userId: AWAY }, 'back');
    expect(await ask(turnOf(AWAY))).toMatchObject({ state: 'pending' });
  });

  describe('the leases that the release gave', () => {
    it('are claimed by one caller, for the approved call', async () => {
      const { claim } = await upgrade(await fresh());
      const more = { args: { ...calls.unclaimed.args, usd: 125 } };
      expect(await claim('unclaimed', more)).toMatchObject(refused('fingerprint-mismatch'));
      expect(await claim('unclaimed')).toMatchObject(CLAIMED);
      for (const name of ['unclaimed', 'running', 'allowed', 'diff']) {
        expect(await claim(name), name).toMatchObject(refused('lease-inactive'));
      }
    });

    it('are renewed and finished by the runner that holds them', async () => {
      const { act } = await upgrade(await fresh());
      const claimId = 'claim-running';
      expect(await act('running', 'finish', { claimId: 'another', result: 'failed' })).toHaveProperty('error');
      expect(await act('running', 'renew', { claimId })).toMatchObject({ outcome: null });
      expect(await act('running', 'finish', { claimId, result: 'succeeded' })).toMatchObject({ outcome: 'succeeded' });
    });

    it('lapse if nobody comes', async () => {
      const { clock, get } = await upgrade(await fresh());
      clock.advance(10 * MINUTE);
      await expect.poll(() => get('unclaimed'), { timeout: 30_000 }).toMatchObject({ outcome: 'never-ran' });
      await expect.poll(() => get('running'), { timeout: 30_000 }).toMatchObject({ outcome: 'unknown' });
    });

    it('keep the ceiling and the last use of a standing one', async () => {
      const { old, cs } = await upgrade(await fresh());
      const { leases } = cs();
      const mail = (recipients: number) =>
        leases.authorize({
          capability: 'send_mail',
          principal: 'mailer',
          effects: ['network'],
          estimate: { recipients },
        });
      expect(await mail(11)).toBeUndefined();
      expect(await mail(10)).toMatchObject({ id: old.standingLease });
      await leases.consume(old.standingLease);
      expect(await mail(1)).toBeUndefined();
    });
  });

  describe('the grants that the release gave', () => {
    it('are listed as they were, and can be revoked', async () => {
      const { old, ask, cs } = await upgrade(await fresh());
      expect(await cs().grants.list()).toMatchObject(old.grants);
      for (const { id } of old.grants) expect(await cs().grants.revoke(id)).toBe(true);
      expect(await ask(afresh(grants.command.call))).toMatchObject({ state: 'pending' });
    });

    it('outlive a move to rules by behaviour', async () => {
      const rules = [
        { does: ['read', 'query', 'build', 'commit'], action: 'allow' },
        { does: ['unknown', 'edit', 'fetch'], action: 'ask' },
      ];
      const { ask } = await upgrade(await fresh(), { ...settings, rules });
      for (const kind of ['script', 'chain', 'edit', 'fetch', 'tool']) {
        expect(await ask(afresh(grants[kind].call), KEYS.other), kind).toMatchObject({ source: 'grant' });
      }
    });

    it('hold for a tool whose server gives no hints', async () => {
      const { ask } = await upgrade(await fresh());
      const unhinted = { ...grants.tool.call, hints: {}, effects: ['destructive', 'open-world'] };
      expect(await ask(afresh(unhinted))).toMatchObject({ source: 'grant' });
      expect(await ask(afresh({ ...unhinted, hints: { destructive: true } }))).toMatchObject({ state: 'pending' });
    });

    it.each([
      ['edit', { file_path: '/srv/shop/.husky/pre-commit' }],
      ['edit', { file_path: '/srv/shop/.env' }],
      ['fetch', { options: { method: 'DELETE' } }],
      ['tool', { sql: 'drop table issues' }],
      ['tool', { file: '/home/ana/.ssh/id_rsa' }],
    ])('no longer let a wide one for %s cover %j', async (kind, args) => {
      const { ask } = await upgrade(await fresh());
      const { call } = grants[kind];
      expect(await ask(afresh({ ...call, args: { ...call.args, ...args } }))).toMatchObject({ state: 'pending' });
    });

    describe.each([
      { under: 'plain', title: 'no rule', key: KEYS.default, rules: settings.rules },
      { under: 'starter', title: 'the starter rules', key: KEYS.other, rules: [...starterRules, ...settings.rules] },
    ])('under $title', ({ under, key, rules }) => {
      const kinds = Object.keys(grants).filter((kind) => grants[kind].under.includes(under));

      it.each(kinds)('cover what they did and no more: %s', async (kind) => {
        const { ask } = await upgrade(await fresh(), { ...settings, rules });
        const { call, covered, beyond } = grants[kind];
        const granted = { state: 'approved', source: 'grant', by: { userId: OWNER }, claimed: CLAIMED };
        for (const each of [call, ...covered]) {
          expect(await ask(afresh(each), key), JSON.stringify(each.args)).toMatchObject(granted);
        }
        for (const each of beyond) {
          expect(await ask(afresh(each), key), JSON.stringify(each.args)).toMatchObject({ state: 'pending' });
        }
      });

      it('end after an hour only if they were given for one', async () => {
        const { ask, clock } = await upgrade(await fresh(), { ...settings, rules });
        clock.advance(60 * MINUTE);
        expect(await ask(afresh(grants.hour.call), key)).toMatchObject({ state: 'pending' });
        expect(await ask(afresh(grants.command.call), key)).toMatchObject({ source: 'grant' });
      });
    });
  });

  describe('the audit that the release wrote', () => {
    it('verifies against its head before any daemon has started', async () => {
      const place = await fresh();
      const { head } = await restore(place);
      expect(await verifyAudit(place, head)).toBe(head);
    });

    it('verifies against its old head after new rows', async () => {
      const place = await fresh();
      const { old, bot, card, claim } = await upgrade(place);
      await bot.tap(SECOND_VOTER, card('quorum'), 'Approve');
      await claim('quorum');
      const head = await verifyAudit(place, old.head);
      expect(Number.parseInt(head, 10)).toBeGreaterThan(Number.parseInt(old.head, 10));
    });
  });

  it('is not upgraded while the release is using it', async () => {
    const place = await fresh();
    await restore(place);
    const [{ body }] = await place.sql("select body from documents where shelf = 'process'");
    const { dataDir, databaseUrl } = place;
    const release = databaseUrl ? openPostgres(databaseUrl, { listen: false }) : await openSqlite(dataDir);
    await release.lock(`process-${JSON.parse(body)}`);
    const open = () => createCountersign({ ...settings, dataDir, databaseUrl });
    await expect(open()).rejects.toThrow('an older countersign is using it');
    expect(await place.sql('select version from schema_version')).toEqual([{ version: 1 }]);
    await release.close();
    await (await open()).close();
  });

  it('refuses a store that a later version has upgraded, and leaves it as it is', async () => {
    const place = await fresh();
    await restore(place);
    await place.sql('insert into schema_version values (99)');
    const contents = () =>
      Promise.all(['schema_version', 'head', 'approvals'].map((table) => place.sql(`select * from ${table}`)));
    const before = await contents();
    const { dataDir, databaseUrl } = place;
    await expect(createCountersign({ ...settings, dataDir, databaseUrl })).rejects.toMatchObject({
      code: 'bad-config',
      message: expect.stringMatching(/format 99.*Upgrade countersign/),
    });
    expect(await contents()).toEqual(before);
  });
});
