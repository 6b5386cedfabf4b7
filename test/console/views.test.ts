import { expect, it } from 'vitest';
import { shell } from '../server/console-support.ts';
import { buttonOf, flawsOf, inBrowser, openTab, start } from './browser.ts';

const PATIENT = { timeout: 20_000 };

inBrowser("the console's other views", () => {
  it('search and filter the history, which stays live', async () => {
    const { page, ask, visit, gate, errors } = await start({ rules: [{ command: 'ls', action: 'allow' }] });
    const owner = await visit();
    const rows = () => page.locator('summary').allInnerTexts();
    await ask(shell('ls'));
    await owner.answer(await ask(shell('dropdb shop')), 'deny', { note: 'Wrong database' });
    const call = shell('npm publish');
    const asked = await ask(call);
    await openTab(page, 'History');
    await page.getByRole('searchbox').fill('publish');
    await page.getByText('Nothing found').waitFor();
    await owner.answer(asked);
    await page.locator('summary', { hasText: 'npm publish' }).click();
    await page.reload();
    await page.locator('details pre', { hasText: 'npm publish' }).waitFor();
    await gate.claim(asked.id, { ...call, claimId: 'runner-1' });
    await gate.finish(asked.id, 'runner-1', 'failed');
    await page.locator('details h2', { hasText: 'failed' }).waitFor();
    expect(await flawsOf(page)).toEqual([]);

    await page.getByRole('searchbox').fill('wrong Denied');
    await expect.poll(rows, PATIENT).toEqual([expect.stringContaining('dropdb')]);
    await page.getByRole('searchbox').fill('');
    await expect.poll(rows, PATIENT).toHaveLength(2);
    await page.getByLabel('Also what rules').check();
    await expect.poll(rows, PATIENT).toHaveLength(3);
    await page.getByLabel('Outcome').selectOption('failed');
    await expect.poll(rows, PATIENT).toEqual([expect.stringContaining('npm publish')]);
    await page.getByLabel('To', { exact: true }).fill('2020-01-01');
    await page.getByText('Nothing found').waitFor();
    expect(errors).toEqual([]);
  });

  it('chart the calls, suggest a rule, and show a budget', async () => {
    const rules = [{ tool: 'refund', action: 'allow', budget: { sum: 'usd', max: 2000, per: '1d' } }];
    const { page, ask, visit, errors } = await start({ rules });
    const owner = await visit();
    await ask({ tool: 'refund', args: { usd: 500 } });
    for (const n of [1, 2, 3]) await owner.answer(await ask(shell(`shopctl status ${n}`)));
    await openTab(page, 'Insights');
    await page.getByText('500 of 2,000 usd').waitFor();
    expect((await page.locator('.figure').allInnerTexts()).slice(0, 2)).toEqual(['4 calls', '75']);
    expect(await page.locator('.bars').first().locator('.people').last().boundingBox()).toMatchObject({
      height: expect.closeTo(88, -1),
    });
    expect(await page.locator('pre').innerText()).toBe('- { command: shopctl status, does: unknown, action: allow }');
    expect(await flawsOf(page)).toEqual([]);
    expect(errors).toEqual([]);
  });

  it('tell grants apart, and revoke one or several', async () => {
    const { page, ask, visit, service } = await start();
    const owner = await visit();
    for (const project of ['/srv/shop', '/srv/blog', '/srv/wiki']) {
      await owner.answer(await ask(shell('shopctl status', { scope: { project } })), 'allow-always');
    }
    await openTab(page, 'Grants');
    await buttonOf(page.getByRole('listitem').filter({ hasText: '/srv/blog' }), 'Revoke').click();
    await page.getByText('/srv/blog').waitFor({ state: 'detached' });
    expect(await service.engine.listGrants()).toHaveLength(2);
    expect(await flawsOf(page)).toEqual([]);
    await page.getByLabel('Select all').check();
    await buttonOf(page, 'Revoke selected').click();
    await page.getByText('No grants are active').waitFor();
  });

  it('pause, resume at a double click, and sign out everywhere', async () => {
    const { page, ask, visit } = await start();
    const elsewhere = await visit();
    let confirmations = 0;
    page.on('dialog', (dialog) => ++confirmations && dialog.accept());
    await openTab(page, 'Status');
    await page.reload();
    await buttonOf(page, 'Pause').click();
    await page.getByRole('alert').getByText('Paused').waitFor();
    expect(await ask()).toMatchObject({ source: 'paused' });
    expect(await flawsOf(page)).toEqual([]);
    await buttonOf(page, 'Resume').dblclick({ delay: 150 });
    await buttonOf(page, 'Pause').waitFor();
    expect(confirmations).toBe(1);
    await buttonOf(page, 'Sign out everywhere').click();
    await page.getByText('You are signed out').waitFor();
    expect(await elsewhere.call('open')).toMatchObject({ error: { code: 'unauthorized' } });
  });
});
