import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, onTestFinished } from 'vitest';
import { startHere } from '../server/console-support.ts';

const executablePath =
  process.env.CHROMIUM_PATH ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find(existsSync);
const MISSING = 'Chromium was not found: put it on PATH, or set CHROMIUM_PATH.';
const skip = !executablePath && process.env.CI !== 'true';
if (skip) process.stderr.write(`${MISSING} The console's browser tests are skipped.\n`);

export const PHONE = { width: 360, height: 740 };
export const DESKTOP = { width: 1280, height: 800 };

let browser: Browser;

/** Tests that share one Chromium. They load the built page. */
export function inBrowser(title: string, tests: () => void) {
  describe.skipIf(skip)(title, () => {
    beforeAll(async () => {
      if (!executablePath) throw new Error(MISSING);
      browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
    });
    afterAll(() => browser?.close());
    tests();
  });
}

export async function newPage(options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ viewport: PHONE, ...options });
  onTestFinished(() => page.close());
  page.setDefaultTimeout(30_000);
  await page.clock.install();
  return page;
}

/** A daemon, and its owner's page once that is live. */
export async function start(settings = {}, options: BrowserContextOptions = {}) {
  const daemon = await startHere({ settings: { limits: { cards: 1000 }, ...settings } });
  const page = await newPage(options);
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  const link = await daemon.linkFor();
  await page.goto(link);
  await page.locator('.empty').waitFor();
  return { ...daemon, page, link, errors };
}

/** It is found only once it takes taps. */
export const buttonOf = (within: Page | Locator, name: string) =>
  within.getByRole('button', { name, exact: true, disabled: false });

export const openTab = (page: Page, name: string) => page.getByRole('navigation').getByRole('button', { name }).click();

export const setHidden = (page: Page, value: boolean) =>
  page.evaluate((value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }, value);

/** What axe finds in light and in dark, and whether the page is wider than the screen. */
export async function flawsOf(page: Page) {
  await page.evaluate(`window.axe ?? (() => { ${axe.source} })()`);
  const flaws: string[] = [];
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate('axe.run({ preload: false })');
    flaws.push(...violations.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0].html}`));
  }
  if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) flaws.push('too wide');
  return flaws;
}
