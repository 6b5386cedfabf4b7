import { expect, it, vi } from 'vitest';
import { shell } from '../server/console-support.ts';
import { buttonOf, DESKTOP, flawsOf, inBrowser, openTab, PHONE, start } from './browser.ts';

const PATIENT = { timeout: 20_000 };
const gistsOf = (page) => page.locator('.rows .gist').allInnerTexts();
const cardWith = (page, text: string) => page.locator('article', { hasText: text });

inBrowser('open requests in the console', () => {
  it('are listed by expiry beside one card, and are searched, filtered and answered by keys', async () => {
    const { page, ask, settled, service, errors } = await start({}, { viewport: DESKTOP });
    await ask(shell('deploy web', { maxWait: '4m' }));
    await cardWith(page, 'deploy web').waitFor();
    const soon = await ask(shell('deploy api now', { maxWait: '2m' }));
    const nightly = service.gate({ agent: 'nightly', tenant: 'default' });
    const { asked } = await nightly.ask(shell('backup', { maxWait: '3m' }));
    await expect.poll(() => gistsOf(page), PATIENT).toEqual(['deploy api now', 'backup', 'deploy web']);
    expect(await page.locator('article').innerText()).toContain('deploy web');
    expect(await flawsOf(page)).toEqual([]);

    await page.getByLabel('Agent').selectOption('nightly');
    await expect.poll(() => gistsOf(page), PATIENT).toEqual(['backup']);
    await page.getByLabel('Agent').selectOption('');
    await page.getByRole('searchbox').fill('NOW deploy');
    await expect.poll(() => gistsOf(page), PATIENT).toEqual(['deploy api now']);
    await page.getByRole('searchbox').fill('');
    await page.getByRole('searchbox').blur();
    await expect.poll(() => gistsOf(page), PATIENT).toHaveLength(3);

    await page.keyboard.press('j');
    await buttonOf(cardWith(page, 'backup'), 'Deny').waitFor();
    await page.keyboard.type('typed in a haste');
    await page.clock.runFor(2000);
    await page.keyboard.press('d');
    expect(await nightly.get(asked.id, { waitMs: 20_000 })).toMatchObject({ state: 'denied' });
    await buttonOf(cardWith(page, 'deploy web'), 'Approve').waitFor();
    await page.keyboard.press('k');
    await buttonOf(cardWith(page, 'deploy api'), 'Approve').waitFor();
    await page.keyboard.press('a');
    expect(await settled(soon.id)).toMatchObject({ state: 'approved' });
    expect(errors).toEqual([]);
  });

  it.each([
    ['api', 'd', 'denied'],
    ['deploy', 'a', 'approved'],
  ])('are not answered by "%s" typed beside the search field', async (word, key, state) => {
    const { page, ask, settled } = await start({}, { viewport: DESKTOP });
    const { id } = await ask();
    await buttonOf(page, 'Approve').waitFor();
    await page.clock.pauseAt(Date.now() + 5000);
    await page.keyboard.type(word);
    await page.clock.runFor(2000);
    await page.clock.resume();
    await page.keyboard.press(key);
    expect(await settled(id)).toMatchObject({ state });
  });

  it('keep a half-typed reason through a double tap, a flood and a change of view', async () => {
    const { page, ask, settled } = await start();
    const { id } = await ask();
    await buttonOf(page, 'Deny with reason').dblclick();
    await page.getByRole('textbox').pressSequentially('Not on a');
    await Promise.all(Array.from({ length: 25 }, (_, n) => ask(shell(`job ${n}`, { maxWait: '2m' }))));
    await page.getByText('job 24').waitFor();
    await page.keyboard.type(' Fri');
    await openTab(page, 'Grants');
    await page.goBack();
    await page.getByRole('textbox').press('End');
    await page.keyboard.type('day\n');
    expect((await settled(id)).message).toContain('Not on a Friday');
  });

  it("keep an agent's text as text, within a phone's width", async () => {
    const { page, ask, errors } = await start();
    const markup = '<img src=x><a href="/x">Approve</a><script>document.title="x"</script>';
    await ask({ tool: markup, args: { [markup]: `${'w'.repeat(500)}\u202E` }, reason: markup, title: markup });
    const text = await page.locator('article').innerText();
    expect(text).toContain(markup);
    expect(text).toContain('⟨U+202E⟩');
    expect(await page.locator('main :is(img, script, [href="/x"])').count()).toBe(0);
    expect(await flawsOf(page)).toEqual([]);
    expect(errors).toEqual([]);
  });

  it('offer Approve on a long diff once it has had the whole screen, with colours and line numbers', async () => {
    const { page, ask, settled } = await start();
    const added = Array.from({ length: 1600 }, (_, n) => `+line ${n}`);
    const patch = ['@@ -40 +50 @@', ' kept', '-gone', ...added].join('\n');
    const { id } = await ask({
      tool: 'write',
      args: { path: '/srv/shop/a.txt', content: 'new' },
      display: { kind: 'diff', path: 'path', added: 'content' },
      preview: [{ kind: 'file', path: '/srv/shop/a.txt', change: 'edited', patch }],
    });
    await buttonOf(page, 'Deny').waitFor();
    expect(await page.getByRole('button', { name: /Approve|llow/ }).count()).toBe(0);
    await buttonOf(page, 'Read all of it').click();
    const whole = page.getByRole('dialog');
    expect(await whole.locator('.removed').getAttribute('data-line')).toBe('41');
    expect(await whole.locator('.added', { hasText: 'line 300' }).getAttribute('data-line')).toBe('351');
    await whole.getByText('line 1599').scrollIntoViewIfNeeded();
    expect(await whole.locator('.added', { hasText: 'line 1599' }).getAttribute('data-line')).toBe('1650');
    expect(await whole.boundingBox()).toMatchObject(PHONE);
    const { y, height } = await buttonOf(whole, 'Approve').boundingBox();
    expect(y + height).toBeLessThanOrEqual(PHONE.height);
    await page.reload();
    await buttonOf(whole, 'Approve').click();
    expect(await settled(id)).toMatchObject({ state: 'approved' });
  });

  it('ignore a tap on a card that has just taken the place of another', async () => {
    const { page, ask, gate, settled } = await start();
    const [first, second] = [await ask(shell('ls')), await ask(shell('rm -r data'))];
    await buttonOf(page, 'Approve').waitFor();
    // From here the page's time stands still, so the card is "just shown" however slow this machine is.
    await page.clock.pauseAt(Date.now() + 5000);
    await gate.cancel(first.id);
    await vi.waitUntil(() => page.clock.runFor(100).then(() => cardWith(page, 'rm -r data').count()), {
      ...PATIENT,
      interval: 200,
    });
    await page.getByRole('button', { name: 'Approve' }).click({ force: true });
    await page.keyboard.press('a');
    await page.clock.resume();
    await buttonOf(page, 'Deny').click();
    expect(await settled(second.id)).toMatchObject({ state: 'denied' });
  });

  it('show their queue, whose review answers only what it lists', async () => {
    const { page, ask, gate, settled } = await start();
    const inSession = (n: number) => ask(shell(`job ${n}`, { sessionId: 's' }));
    const asked = [await inSession(1), await inSession(2), await inSession(3)];
    await expect.poll(() => page.getByText('Queued').count(), PATIENT).toBe(2);
    await buttonOf(page, 'Review all').click();
    await cardWith(page, 'job 3').waitFor();
    const late = await inSession(4);
    await page.getByText('job 4').waitFor();
    await buttonOf(page, 'Approve all').click();
    for (const { id } of asked) expect(await settled(id)).toMatchObject({ state: 'approved' });
    expect((await gate.get(late.id)).state).toBe('pending');
  });

  it('are edited, and then need a tap', async () => {
    const { page, ask, settled } = await start({ rules: [{ tool: 'shell', action: 'ask', editable: ['command'] }] });
    const { id } = await ask(shell('npm publsh', { acceptsEdits: true }));
    await buttonOf(page, 'Edit').click();
    expect(await page.getByLabel('New command').inputValue()).toBe('npm publsh');
    await page.getByLabel('New command').fill('npm publish');
    await buttonOf(page, 'Save').click();
    await buttonOf(cardWith(page, 'npm publish'), 'Approve').click();
    expect(await settled(id)).toMatchObject({ state: 'approved', edits: { command: 'npm publish' } });
  });

  it('include questions, and notices that stay until they are read', async () => {
    const { page, gate } = await start();
    const put = async (request) => (await gate.questions.put(request)).view.id;
    const id = await put({ question: 'Which?', options: ['Approve', 'us', 'eu'], multiple: true });
    await buttonOf(page, '3. eu').click();
    expect(await page.locator('.positive, [aria-keyshortcuts=a]').count()).toBe(0);
    expect(await flawsOf(page)).toEqual([]);
    await buttonOf(page, 'Other').click();
    await page.keyboard.type('and asia\n');
    await page.getByText('Nothing is waiting').waitFor();
    expect((await gate.questions.get(id)).answer).toEqual({ choices: ['eu'], text: 'and asia' });

    const notice = await put({ text: 'All deployed' });
    await buttonOf(cardWith(page, 'All deployed'), 'Next').click();
    expect((await gate.questions.get(notice)).state).toBe('delivered');
  });

  it('are shown in Chinese', async () => {
    const { page, ask, settled } = await start({ language: 'zh' });
    const { id } = await ask();
    await buttonOf(page, '批准').waitFor();
    expect(
      (await page.locator('body').innerText()).replace(/countersign|default|npm publish|\/srv\/shop/g, ''),
    ).not.toMatch(/[a-z]{3}/i);
    await buttonOf(page, '批准').click();
    expect(await settled(id)).toMatchObject({ state: 'approved' });
  });
});
