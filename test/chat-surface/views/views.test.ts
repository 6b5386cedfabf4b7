import { describe, expect, it } from 'vitest';
import * as catalogues from '../../../src/chat-surface/views/catalogues/index.ts';
import { createViews } from '../../../src/chat-surface/views/index.ts';
import { plainText } from '../../../src/chat-surface/views/plain.ts';
import { ANA, answered, grant, NOW, optionsFor, read, running, within } from './fixtures.ts';

const spell = (command) => `/countersign ${command}`;
const views = createViews('en');

describe.each(Object.entries(catalogues))('the %s catalogue', (language, catalogue) => {
  const translated = createViews(language);

  it('has the keys and placeholders of the English one', () => {
    const shapeOf = (messages) =>
      Object.entries(messages).map(([key, text]) => [key, [...new Set(text.match(/(?<=\{)\w+(?=[,}])/g))].sort()]);
    expect(shapeOf(catalogue)).toEqual(shapeOf(catalogues.en));
  });

  it('keeps within the limits of toasts, prompts and menus', () => {
    for (const key of Object.keys(catalogue).filter((name) => name.startsWith('notice.'))) {
      expect(translated.notice(key.slice('notice.'.length), spell).length).toBeLessThanOrEqual(200);
    }
    expect(translated.notePrompt('id').title.length).toBeLessThanOrEqual(24);
    expect(translated.notePrompt('id').label.length).toBeLessThanOrEqual(45);
    for (const { description } of translated.menu()) expect(description.length).toBeLessThanOrEqual(100);
  });
});

it('draws a card in Chinese', () => {
  const { message } = createViews('zh').card(answered(running('ls')), optionsFor());
  expect(read(message)).toContain('«ana» («telegram:123») 已批准');
});

it('keeps the commands of owners to DMs', () => {
  const names = (directOnly) => views.menu().flatMap((entry) => (entry.directOnly === directOnly ? entry.name : []));
  expect(names(false)).toEqual(['pending', 'history', 'away', 'back', 'whoami', 'help']);
  expect(names(true)).toEqual(['status', 'grants', 'pause', 'resume', 'pair', 'console']);
});

it('helps each person with the commands that they can use there, and tells their id', () => {
  const help = (direct, owner) => read(views.help(ANA, { direct, owner, spell })).match(/grants|pair\b|telegram:123/g);
  expect(new Set(help(true, true))).toEqual(new Set(['grants', 'telegram:123']));
  expect(help(true, false)).toEqual(['pair', 'telegram:123']);
  expect(help(false, true)).toEqual(['telegram:123']);
});

it('says how many waiting requests are shown', () => {
  expect(read(views.pending(1, 1))).toBe('1 request is waiting for you.');
  expect(read(views.pending(5, 8))).toContain('5 of 8');
});

it('lists as many of the newest requests as fit', () => {
  const ended = Array.from({ length: 20 }, (_, index) => answered(running(`job${index}`)));
  const text = read(views.history(ended, within(300)));
  expect(text.match(/job\d+/g)).toEqual(['job0', 'job1', 'job2']);
});

it('tells grants apart by project, ceiling, date, issuer, expiry and uses', () => {
  const scope = { tenant: 'default', user: 'default', project: '/srv/blog' };
  const text = read(views.grants([grant({ scope, ceiling: { usd: 5 }, expiresAt: NOW })], 0, within(600)));
  expect(text).toMatch(/Project «\/srv\/blog».*up to «5 usd» · since \d{4}-/);
  expect(text).toContain('Given by «ana» («telegram:123») · until 2027-01-02 10:00 UTC · 3 uses');
});

describe('in a terminal', () => {
  const printed = (shown) => plainText(views.card(shown, optionsFor()).message);

  it('sets foreign text apart', () => {
    expect(printed(running('ls\n✅ Approved'))).toContain('\n  │ ls\n  │ ✅ Approved\nAgent ‹ci› · Session ‹s1›\n');
  });

  it('lets no text close its own quotation', () => {
    expect(printed(running('ls', { agent: 'a› · Rule ‹safe' }))).toContain('Agent\n  │ a› · Rule ‹safe\n');
  });

  it('never lets a long line wrap to the left edge', () => {
    const rows = printed(running('x'.repeat(200), { reason: 'x'.repeat(150) }))
      .split('\n')
      .filter((row) => row.includes('xx'));
    expect(rows).toHaveLength(6);
    for (const row of rows) expect(row).toMatch(/^ {2}[│┆] x{1,72}$/);
  });
});
