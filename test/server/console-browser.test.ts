import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { shell, startHere } from './console-support.ts';

const executablePath =
  process.env.CHROMIUM_PATH ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find(existsSync);
const MISSING = 'Chromium was not found: put it on PATH, or set CHROMIUM_PATH.';
const skip = !executablePath && process.env.CI !== 'true';
if (skip) process.stderr.write(`${MISSING} The console's browser tests are skipped.\n`);

describe.skipIf(skip)('the console in a browser', () => {
  let browser: Browser;
  beforeAll(async () => {
    if (!executablePath) throw new Error(MISSING);
    browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  });
  afterAll(() => browser?.close());

  async function newPage() {
    const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
    onTestFinished(() => page.close());
    return page;
  }

  async function start() {
    const daemon = await startHere({ settings: { limits: { cards: 100 } } });
    const page = await newPage();
    await page.clock.install();
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    const link = await daemon.linkFor();
    await page.goto(link);
    await page.getByText('Nothing is waiting').waitFor();
    return { ...daemon, page, link, errors };
  }

  const buttonOf = (page: Page, name: string) =>
    page.locator('article:not(.unsettled)').getByRole('button', { name, exact: true });
  const openTab = (page: Page, name: string) => page.getByRole('navigation').getByRole('button', { name }).click();
  const setHidden = (page: Page, value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);

  it('shows a request as it arrives, approves it, and finds it in the history', async () => {
    const { page, ask, settled, errors } = await start();
    const { id } = await ask();
    await buttonOf(page, 'Approve').click();
    expect(await settled(id)).toMatchObject({ state: 'approved' });
    await openTab(page, 'History');
    await page.getByRole('searchbox').fill('no such thing');
    await page.getByText('Nothing found').waitFor();
    await page.getByRole('searchbox').fill('publish');
    await page.locator('summary').click();
    await page.locator('details pre', { hasText: 'npm publish' }).waitFor();
    expect(errors).toEqual([]);
  });

  it('takes the link out of the address, keeps the session over a reload, and lets nobody else use it', async () => {
    const { page, link } = await start();
    expect(page.url()).not.toContain('#');
    await page.reload();
    await page.getByText('Nothing is waiting').waitFor();
    expect(await page.context().cookies()).toEqual([]);
    const other = await newPage();
    await other.goto(link);
    await other.getByText('This link has been used').waitFor();
  });

  it('denies with a reason by keyboard alone', async () => {
    const { page, ask, settled } = await start();
    const { id } = await ask();
    await buttonOf(page, 'Deny with reason').waitFor();
    while ((await page.evaluate(() => document.activeElement?.textContent)) !== 'Deny with reason') {
      await page.keyboard.press('Tab');
    }
    await page.keyboard.press('Enter');
    await page.keyboard.type('Not on a Friday');
    await ask(shell('another, which must not take the focus'));
    await page.getByText('must not take').waitFor();
    await page.keyboard.press('Enter');
    expect((await settled(id)).message).toContain('Not on a Friday');
  });

  it("keeps an agent's text as text, within a phone's width", async () => {
    const { page, ask, errors } = await start();
    const markup = '<img src=x><a href="/x">Approve</a><script>document.title="x"</script>';
    await ask({ tool: markup, args: { [markup]: `${'w'.repeat(500)}\u202E` }, reason: markup, title: markup });
    const text = await page.locator('article').innerText();
    expect(text).toContain(markup);
    expect(text).toContain('⟨U+202E⟩');
    expect(await page.locator('article :is(img, a, script)').count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect(errors).toEqual([]);
  });

  it('offers Approve on a long request only once all of it is on the page', async () => {
    const { page, ask } = await start();
    const filler = 'echo hello\n'.repeat(2000);
    await ask(shell(`${filler}rm -r data\n${filler}`));
    await buttonOf(page, 'Deny').waitFor();
    expect(await page.getByRole('button', { name: /Approve|llow/ }).count()).toBe(0);
    await page.getByRole('button', { name: /^Show/ }).click();
    await buttonOf(page, 'Approve').waitFor();
    expect(await page.locator('figure').innerText()).toContain('rm -r data');
  });

  it('ignores a tap on a card that has just taken the place of another', async () => {
    const { page, ask, gate, settled } = await start();
    const older = await ask(shell('rm -r data'));
    const newer = await ask(shell('ls'));
    await buttonOf(page, 'Approve').nth(1).waitFor();
    // From here the page's time stands still, so the card is "just moved" however slow this machine is.
    await page.clock.pauseAt(Date.now() + 5000);
    await gate.cancel(newer.id);
    await vi.waitUntil(async () => (await page.clock.runFor(100).then(() => page.locator('article').count())) === 1, {
      timeout: 20_000,
    });
    await page.getByRole('button', { name: 'Approve' }).click({ force: true });
    await page.clock.resume();
    await buttonOf(page, 'Deny').click();
    expect(await settled(older.id)).toMatchObject({ state: 'denied' });
  });

  it('holds a full page still while more arrives', async () => {
    const { page, ask } = await start();
    await Promise.all(Array.from({ length: 25 }, (_, n) => ask(shell(`job ${n}`))));
    await page.getByRole('button', { name: 'Older' }).waitFor();
    await ask(shell('latest'));
    await page.getByRole('button', { name: /newest/i }).waitFor();
    expect(await page.locator('article pre').first().innerText()).toContain('job 24');
    await page.getByRole('button', { name: /newest/i }).click();
    await page.getByText('latest').waitFor();
  });

  it('is absent while hidden, and present again when shown', async () => {
    const { page, ask, service } = await start();
    const { id } = await ask();
    const stranded = async () => (await service.store.approval(id))?.status.graceUntil !== undefined;
    await setHidden(page, true);
    await expect.poll(stranded, { timeout: 8000 }).toBe(true);
    await setHidden(page, false);
    await expect.poll(stranded, { timeout: 20_000 }).toBe(false);
  });

  it('revokes a grant, pauses, and signs out', async () => {
    const { page, ask } = await start();
    await ask(shell('shopctl status'));
    await buttonOf(page, 'Always allow').click();
    await openTab(page, 'Grants');
    await buttonOf(page, 'Revoke').click();
    await page.getByText('No grants are active').waitFor();
    await openTab(page, 'Status');
    page.once('dialog', (dialog) => dialog.accept());
    await page.getByRole('button', { name: 'Pause' }).click();
    await page.getByRole('alert').getByText('Paused').waitFor();
    expect(await ask()).toMatchObject({ source: 'paused' });
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByText('You are signed out').waitFor();
  });

  it('says so when the daemon goes', async () => {
    const { page, stop } = await start();
    await stop();
    expect(await page.getByRole('alert').innerText()).toContain('Trying again');
  });
});
