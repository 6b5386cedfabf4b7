import { expect, it } from 'vitest';
import { shell } from '../server/console-support.ts';
import { buttonOf, flawsOf, inBrowser, openTab, start } from './browser.ts';

inBrowser("the console's other views", () => {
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
