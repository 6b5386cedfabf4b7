import { expect, it, onTestFinished } from 'vitest';
import { startHere } from '../server/console-support.ts';
import { startFakeDiscord } from '../support/fake-discord/index.ts';
import { startFakeSlack } from '../support/fake-slack/index.ts';
import { buttonOf, flawsOf, inBrowser, newPage, openTab, setHidden, start } from './browser.ts';
import { startRelay } from './relay.ts';

async function behindRelay(env = {}, settings = {}) {
  const relay = await startRelay();
  const daemon = await startHere({ env: { ...env, COUNTERSIGN_URL: relay.url }, settings });
  relay.target = daemon.url;
  return { ...daemon, relay, page: await newPage({ ignoreHTTPSErrors: true }) };
}

inBrowser("the console's connection", () => {
  it('takes the link out of the address, keeps the session over a reload, and lets nobody else use it', async () => {
    const { page, link } = await start();
    expect(page.url()).not.toContain('#');
    await page.reload();
    await page.getByText('Nothing is waiting').waitFor();
    expect(await page.context().cookies()).toEqual([]);
    const other = await newPage();
    await other.goto(link);
    await other.getByText('This link has been used').waitFor();
    expect(await flawsOf(other)).toEqual([]);
  });

  it.each([
    ['Slack', startFakeSlack],
    ['Discord', startFakeDiscord],
  ])('opens from a link that the %s bot gives, behind an HTTPS proxy', async (_name, startFake) => {
    const fake = await startFake();
    onTestFinished(() => fake.close());
    const [userId] = fake.users;
    const { page, ask, settled, service } = await behindRelay(fake.env, { owners: [`${fake.platform}:${userId}`] });
    await expect.poll(() => service.bots()[0]?.connected, { timeout: 20_000 }).toBe(true);
    const [link] = /https:\S+#[\w-]+/.exec(await fake.command(userId, { userId }, 'console'));
    await page.goto(link);
    const { id } = await ask();
    await buttonOf(page, 'Approve').click();
    expect(await settled(id)).toMatchObject({ state: 'approved', by: { platform: fake.platform, userId } });
  });

  it('says Offline within 20 seconds when the network swallows traffic or drops it, and comes back', async () => {
    const { page, relay, linkFor } = await behindRelay();
    const watching = page.waitForRequest((request) => request.postDataJSON()?.seen >= 0);
    await page.goto(await linkFor());
    await watching;
    for (const [fault, words] of [
      ['stall', 'did not answer in time'],
      ['drop', 'cannot be reached'],
    ] as const) {
      relay.fail(fault);
      await page.clock.runFor(fault === 'stall' ? 16_000 : 0);
      expect(await page.getByRole('alert').innerText({ timeout: 4000 })).toContain(words);
      expect(await page.locator('body').innerText()).not.toMatch(/Live|Nothing is waiting/);
      relay.fail();
      await page.clock.runFor(2000);
      await page.getByText('Nothing is waiting').waitFor();
    }
  });

  it('gives a button back when its answer is swallowed', async () => {
    const { page, relay, linkFor, ask, settled } = await behindRelay();
    await page.goto(await linkFor());
    await page.getByText('Nothing is waiting').waitFor();
    const { id } = await ask();
    await buttonOf(page, 'Deny').waitFor();
    relay.fail('stall');
    await buttonOf(page, 'Deny').click();
    await page.clock.runFor(10_000);
    await page.getByRole('status').getByText('not confirmed').waitFor();
    relay.fail();
    await buttonOf(page, 'Deny').click();
    expect(await settled(id)).toMatchObject({ state: 'denied' });
  });

  it("keeps an unspent link through a proxy's 502, and says so of each action that meets one", async () => {
    const { page, relay, linkFor, ask, gate } = await behindRelay();
    relay.fail('502');
    await page.goto(await linkFor());
    await page.getByRole('alert').getByText('HTTP 502').waitFor();
    await page.reload();
    relay.fail();
    await page.getByText('Nothing is waiting').waitFor();
    const { id } = await ask();
    await buttonOf(page, 'Deny').waitFor();
    relay.fail('502');
    page.on('dialog', (dialog) => dialog.accept());
    for (const name of ['Deny', 'Pause', 'Sign out']) {
      await buttonOf(page, name).click();
      await page.getByRole('status').getByText('not confirmed. A proxy answered').waitFor();
      await page.clock.runFor(12_000);
      expect(await page.getByRole('status').innerText()).toBe('');
      await openTab(page, 'Status');
    }
    expect((await gate.get(id)).state).toBe('pending');
  });

  it('is absent while hidden but keeps its count, and is present again when shown', async () => {
    const { page, ask, gate, service } = await start();
    const [{ id }, other] = [await ask(), await ask({ tool: 'deploy', args: {} })];
    const stranded = async () => (await service.store.approval(id))?.status.graceUntil !== undefined;
    await expect.poll(() => page.title(), { timeout: 20_000 }).toBe('(2) countersign');
    await setHidden(page, true);
    await expect.poll(stranded, { timeout: 8000 }).toBe(true);
    await gate.cancel(other.id);
    await expect
      .poll(() => page.clock.runFor(3000).then(() => page.title()), { timeout: 8000 })
      .toBe('(1) countersign');
    expect(await stranded()).toBe(true);
    await setHidden(page, false);
    await expect.poll(stranded, { timeout: 20_000 }).toBe(false);
  });

  it('says so when the daemon goes', async () => {
    const { page, stop } = await start();
    await stop();
    expect(await page.getByRole('alert').innerText()).toContain('Trying again');
  });
});
