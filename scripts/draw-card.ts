/**
 * Draws cards from what the bot sends to Telegram. `npx tsx scripts/draw-card.ts` redraws docs/images/card.png, and
 * `npx tsx scripts/draw-card.ts FILE.png [LANGUAGE]` draws every sample into that file.
 */
import { fileURLToPath } from 'node:url';
import type { Rendered } from '../src/adapters/telegram/render.ts';
import { createViews } from '../src/chat-surface/views/index.ts';
import type { Language } from '../src/chat-surface/views/languages.ts';
import { NOW, optionsFor } from '../test/chat-surface/views/fixtures.ts';
import { startFakeTelegram } from '../test/support/fake-telegram/index.ts';
import { SAMPLES } from './sample-cards.ts';
import { screenshot } from './screenshot.ts';
import { TELEGRAM_CSS, telegramHtml } from './telegram-html.ts';

const CSS = `
  main { display: flex; width: 840px; border-radius: 14px; overflow: hidden; background: #171a21 }
  .terminal { flex: 1; padding: 22px; color: #aab2c0; white-space: pre-wrap }
  .terminal b { color: #fff; font-weight: normal }
  .terminal i { color: #7fd48b; font-style: normal }`;
const SHEET_CSS = 'main { display: grid; grid-template-columns: repeat(4, 375px); gap: 4px; width: max-content }';
const TERMINAL = `<i>$</i> <b>countersign run -- git push --force</b>
countersign: Waiting for approval of \`git push --force\` until 2027-01-02 10:05:00 UTC.
<b>▌</b>`;
const README_PICTURE = fileURLToPath(new URL('../docs/images/card.png', import.meta.url));

const [sheet, language = 'en'] = process.argv.slice(2);
const fake = await startFakeTelegram();
try {
  const adapter = fake.adapter();
  const views = createViews(language as Language);
  for (const [index, request] of SAMPLES.entries()) {
    await adapter.send({ userId: fake.users[0] }, views.card(request, optionsFor(adapter)).message, `card${index}`);
  }
  const cards = fake.messages.map(({ payload }) => telegramHtml(payload as Rendered, NOW + 60_000));
  const [css, main] = sheet ? [SHEET_CSS, cards.join('')] : [CSS, `<div class="terminal">${TERMINAL}</div>${cards[0]}`];
  await screenshot(`<style>${TELEGRAM_CSS}${css}</style><main>${main}</main>`, sheet ?? README_PICTURE, sheet ? 1 : 2);
} finally {
  await fake.close();
}
