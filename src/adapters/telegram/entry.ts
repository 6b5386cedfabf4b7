import type { PlatformEntry, Token } from '../entry.ts';

const BOT_TOKEN: Token = {
  variable: 'TELEGRAM_BOT_TOKEN',
  label: 'Telegram bot token',
  shape: /^\d+:[\w-]+$/,
  looks: 'It is digits, a colon, then letters.',
  steps: () => [
    '1. Open https://t.me/BotFather and send /newbot',
    '2. Give any name, then a username that ends in "bot".',
    '3. Copy the token from its answer.',
  ],
};

export const TELEGRAM: PlatformEntry<{ token: string; apiUrl?: string }> = {
  title: 'Telegram',
  hint: 'the quickest: one token',
  tokens: [BOT_TOKEN],
  urlVariable: 'TELEGRAM_API_URL',
  userId: { shape: /^[1-9]\d*$/, example: '123456789', label: 'numeric id' },
  chatId: { shape: /^-?\d+$/, example: '-100200' },
  groups: { admins: /^admins$/, members: /^members$/ },
  spell: (command) => `/${command}`,
  linkVerb: 'Open',
  pairing: ({ link, name }, command, code) => [
    'Open this link and press Start:',
    `  ${link}?start=${code}`,
    `Or, on your phone, find ${name} and send it:`,
    `  ${command}`,
  ],
  newOwnerNote: 'They must press Start in the bot once, before it can write to them.',
  options: (read, apiUrl) => ({ token: read(BOT_TOKEN), apiUrl }),
  load: (options) => import('./index.ts').then((module) => () => module.telegram(options)),
};
