import type { PlatformEntry, Token } from '../entry.ts';
import { COMMAND } from '../text.ts';

const BOT_TOKEN: Token = {
  variable: 'DISCORD_BOT_TOKEN',
  label: 'Discord bot token',
  shape: /^[\w-]+\.[\w-]+\.[\w-]+$/,
  strictShape: /^[\w-]{18,}\.[\w-]{5,}\.[\w-]{20,}$/,
  looks: 'It has three parts, with dots between them.',
  steps: () => [
    '1. Open https://discord.com/developers/applications',
    '2. Choose New Application, and give it any name.',
    '3. Under Bot, choose Reset Token and copy it. Leave the intents off.',
  ],
};

export const DISCORD: PlatformEntry<{ token: string; apiUrl?: string }> = {
  title: 'Discord',
  hint: 'one token, and a server of yours',
  tokens: [BOT_TOKEN],
  urlVariable: 'DISCORD_API_URL',
  userId: { shape: /^\d+$/, example: '123456789', label: 'numeric id' },
  chatId: { shape: /^\d+$/, example: '123456789' },
  groups: { 'role/123456789': /^role\/\d+$/, members: /^members$/ },
  spell: (command) => `/${COMMAND} ${command}`,
  linkVerb: 'Invite',
  pairing: ({ link, name }, command) => [
    'The bot must share a server with you. If it does not yet, invite it:',
    `  ${link}`,
    `Click ${name} in that server's member list to open a DM, and send:`,
    `  ${command}`,
  ],
  options: (read, apiUrl) => ({ token: read(BOT_TOKEN), apiUrl }),
  load: (options) => import('./index.ts').then((module) => () => module.discord(options)),
};
