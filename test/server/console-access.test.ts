import { readdirSync, readFileSync } from 'node:fs';
import { get, request } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { addOwner, removeOwner } from '../../src/library/owners.ts';
import { LINK_MS, SESSION_MS } from '../../src/server/console/access.ts';
import { CALLS } from '../../src/server/console/api.ts';
import { FakeClock } from '../support/clock.ts';
import { startFakeTelegram } from '../support/fake-telegram/index.ts';
import { KEYS } from '../support/service.ts';
import { shell, startHere } from './console-support.ts';

const secretOf = (link: string) => new URL(link).hash.slice(1);

describe('a link', () => {
  it('signs in one of those who race for it', async () => {
    const { linkFor, spend } = await startHere();
    const link = await linkFor();
    const tries = await Promise.all(Array.from({ length: 8 }, () => spend(link)));
    expect(tries.map(({ status }) => status).sort()).toEqual([200, ...Array(7).fill(401)]);
  });

  it('is not spent by a preview', async () => {
    const { linkFor, spend } = await startHere();
    const link = await linkFor();
    expect(link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/console\/#[\w-]{43}$/);
    await (await fetch(link)).text();
    expect((await spend(link)).status).toBe(200);
  });

  it('expires, and so does its session', async () => {
    const clock = new FakeClock();
    const { linkFor, spend, post } = await startHere({ clock });
    const [early, late] = [await linkFor(), await linkFor()];
    clock.skip(LINK_MS - 1);
    const { session } = (await spend(early)).body;
    clock.skip(1);
    expect((await spend(late)).status).toBe(401);
    clock.skip(SESSION_MS - 2);
    expect((await post('open', {}, session)).status).toBe(200);
    clock.skip(1);
    expect((await post('open', {}, session)).status).toBe(401);
  });

  it('leaves no secret in the store or the log', async () => {
    const { linkFor, visit, dataDir, log } = await startHere();
    const link = await linkFor();
    const { session } = await visit(link);
    const files = readdirSync(dataDir).filter((name) => name.startsWith('countersign.db'));
    const kept = files.map((name) => readFileSync(join(dataDir, name), 'latin1')).join() + JSON.stringify(log.lines);
    expect(kept).toContain('console-session');
    expect(kept).not.toContain(secretOf(link));
    expect(kept).not.toContain(session);
  });

  it("comes from the bot's console command, for an owner in a DM only", async () => {
    const fake = await startFakeTelegram();
    onTestFinished(() => fake.close());
    const [owner, stranger] = fake.users;
    const { visit } = await startHere({ env: fake.env, settings: { owners: [`telegram:${owner}`] } });
    expect(await fake.command(stranger, { userId: stranger }, 'console')).not.toContain('#');
    expect(await fake.command(owner, fake.group, 'console')).not.toContain('#');
    const [link] = /http\S+/.exec(await fake.command(owner, { userId: owner }, 'console')) ?? [];
    const status = await (await visit(link)).show();
    expect(status).toMatchObject({ you: `telegram:${owner}`, bots: [{ platform: 'telegram' }] });
  });
});

describe('a session', () => {
  it.each(Object.keys(CALLS))("is needed for %s, and an agent's key or a link is none", async (name) => {
    const { post, linkFor } = await startHere();
    for (const secret of ['', KEYS.default, secretOf(await linkFor())]) {
      expect((await post(name, {}, secret)).status).toBe(401);
    }
  });

  it("is no key to the agents' API, and a key is no link", async () => {
    const { url, visit, post } = await startHere();
    const headers = { authorization: `Bearer ${(await visit()).session}` };
    expect((await fetch(`${url}/v1/approvals`, { headers })).status).toBe(401);
    expect((await post('sign-in', { link: KEYS.default })).status).toBe(401);
  });

  it('ends when its person is no longer an owner, as does an unused link', async () => {
    const { visit, post, configure, linkFor, spend } = await startHere();
    const [{ session }, link] = [await visit(), await linkFor()];
    configure({ owners: ['telegram:2002'] });
    expect((await post('open', {}, session)).status).toBe(401);
    expect((await spend(link)).status).toBe(401);
  });

  it('does not return with an owner who was removed, by a reload or by command', async () => {
    const { visit, post, configure, linkFor, spend, service } = await startHere();
    const paired = { platform: 'slack', userId: 'U1' };
    await addOwner(service.engine, paired);
    await expect.poll(() => service.engine.policy.isOwner(paired)).toBe(true);
    const [configured, stored, link] = [await visit(), await visit(await linkFor(paired)), await linkFor()];
    configure({ owners: ['telegram:2002'] });
    configure({});
    await Promise.all([removeOwner(service.engine, paired), addOwner(service.engine, paired)]);
    await expect.poll(() => service.engine.policy.isOwner(paired)).toBe(true);
    for (const { session } of [configured, stored]) expect((await post('open', {}, session)).status).toBe(401);
    expect((await spend(link)).status).toBe(401);
    expect(await (await visit()).call('open')).toMatchObject({ rows: [] });
  });

  it("ends on signing out everywhere, under each of that person's identities and nobody else's", async () => {
    const settings = { owners: ['ana', 'telegram:2002'], people: { ana: ['telegram:1001', 'slack:U1'] } };
    const { visit, linkFor, post } = await startHere({ settings });
    const onSlack = await visit(await linkFor({ platform: 'slack', userId: 'U1' }));
    const other = await visit(await linkFor({ platform: 'telegram', userId: '2002' }));
    await (await visit()).call('sign-out', { everywhere: true });
    expect((await post('open', {}, onSlack.session)).status).toBe(401);
    expect((await post('open', {}, other.session)).status).toBe(200);
  });

  it('ends on signing out', async () => {
    const { call } = await (await startHere()).visit();
    await call('sign-out');
    expect(await call('open')).toMatchObject({ error: { code: 'unauthorized' } });
  });
});

describe("the terminal's link, where the terminal is no owner", () => {
  it('stands for the only owner, and the audit says where it came from', async () => {
    const daemon = await startHere({ settings: { owners: ['ana'], people: { ana: ['telegram:1001', 'slack:U1'] } } });
    const page = await daemon.visit(await daemon.terminalLink());
    await page.show();
    expect(await page.answer(await daemon.ask())).toMatchObject({ ok: true });
    const entry = { event: 'settled', actor: 'telegram:1001', surface: 'console', registrant: 'terminal' };
    expect((await daemon.audit()).at(-1)).toMatchObject(entry);
  });

  it("casts no named approver's vote", async () => {
    const rules = [{ tool: 'shell', action: 'ask', approvers: ['telegram:1001'], chat: 'telegram:-5' }];
    const daemon = await startHere({ settings: { rules } });
    await (await daemon.visit()).show();
    const asked = await daemon.ask(shell('deploy'));
    const presumed = await daemon.visit(await daemon.terminalLink());
    expect(await presumed.card(asked.id)).toMatchObject({ id: asked.id, buttons: [] });
    expect(await presumed.answer(asked)).toMatchObject({ ok: false, refusal: 'not-found' });
  });

  it('does not exist among several owners or none, and stops working once there are several', async () => {
    const { terminalLink, visit, configure } = await startHere();
    const { call } = await visit(await terminalLink());
    configure({ owners: ['telegram:1001', 'telegram:2002'] });
    expect(await terminalLink()).toBeUndefined();
    expect(await call('open')).toMatchObject({ error: { code: 'unauthorized' } });
    configure({ owners: [] });
    expect(await terminalLink()).toBeUndefined();
  });
});

describe('Host and Origin', () => {
  const PUBLIC = 'https://ops.example.com/approvals';

  it.each([
    [{}, 200],
    [{ host: 'localhost:9000', origin: 'http://localhost:9000' }, 200],
    [{ host: '[::1]:9000' }, 200],
    [{ host: 'ops.example.com', origin: 'https://ops.example.com' }, 200],
    [{ origin: 'https://ops.example.com' }, 200],
    [{ host: 'ops.example.com', origin: 'http://ops.example.com' }, 403],
    [{ host: 'other.example', origin: 'http://other.example' }, 403],
    [{ host: '127.0.0.1.other.example' }, 403],
    [{ host: 'localhost:9000', origin: 'http://localhost:3000' }, 403],
    [{ origin: 'null' }, 403],
  ])('%j gives %i', async (given, status) => {
    const { url, visit } = await startHere({ env: { COUNTERSIGN_URL: PUBLIC } });
    const headers = { ...given, authorization: `Bearer ${(await visit()).session}` };
    const answers = await Promise.all([
      new Promise((done) => get(`${url}/console/`, { headers }, (response) => done(response.resume().statusCode))),
      new Promise((done) =>
        request(`${url}/console/api/open`, { method: 'POST', headers }, (response) =>
          done(response.resume().statusCode),
        ).end(),
      ),
    ]);
    expect(answers).toEqual([status, status]);
  });

  it('puts the public address in links', async () => {
    const { linkFor } = await startHere({ env: { COUNTERSIGN_URL: `${PUBLIC}/` } });
    expect(await linkFor()).toContain(`${PUBLIC}/console/#`);
  });

  it('allows no framing, inline code or caching, and sets no cookie', async () => {
    const { url } = await startHere();
    const { headers, url: landed } = await fetch(url);
    expect(landed).toBe(`${url}/console/`);
    expect(headers.get('content-security-policy')).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
    expect(headers.get('content-security-policy')).not.toContain('unsafe');
    expect([headers.get('cache-control'), headers.get('set-cookie')]).toEqual(['no-store', null]);
  });
});
