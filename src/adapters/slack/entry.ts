import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { PlatformEntry, Token } from '../entry.ts';
import { COMMAND as COMMAND_NAME } from '../text.ts';

export const COMMAND = `/${COMMAND_NAME}`;

const APP_TOKEN: Token = {
  variable: 'SLACK_APP_TOKEN',
  label: 'Slack app-level token',
  shape: /^xapp-[!-~]+$/,
  looks: 'It starts with xapp-.',
  async steps() {
    const { parse } = await import('yaml');
    const file = fileURLToPath(new URL('../../../deploy/slack-manifest.yaml', import.meta.url));
    const manifest = JSON.stringify(parse(readFileSync(file, 'utf8')));
    return [
      '1. Open this link, pick your workspace, and choose Create:',
      '',
      `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(manifest)}`,
      '',
      '   Or choose "From a manifest" at https://api.slack.com/apps and paste',
      `   ${file}`,
      '2. Under Basic Information, App-Level Tokens, generate a token',
      '   with the scope connections:write, and copy it (xapp-…).',
    ];
  },
  ifMissing: 'make an app-level token (xapp-…) under Basic Information',
};

const BOT_TOKEN: Token = {
  variable: 'SLACK_BOT_TOKEN',
  label: 'Slack bot token',
  shape: /^xoxb-[!-~]+$/,
  looks: 'It starts with xoxb-.',
  steps: () => ['Under Install App, install the app to your workspace,', 'and copy the Bot User OAuth Token (xoxb-…).'],
  ifMissing: 'copy the bot token (xoxb-…) from OAuth & Permissions',
};

export const SLACK: PlatformEntry<{ botToken: string; appToken: string; apiUrl?: string; command?: string }> = {
  title: 'Slack',
  hint: 'two tokens, and the right to install an app',
  tokens: [APP_TOKEN, BOT_TOKEN],
  wrongTokens: [
    { shape: /^xoxp-/, problem: "holds a Slack user's token; use the bot token (xoxb-…) in SLACK_BOT_TOKEN" },
  ],
  urlVariable: 'SLACK_API_URL',
  commandVariable: 'SLACK_COMMAND',
  userId: { shape: /^[UW][A-Z\d_]+$/, example: 'U012AB', label: 'member id' },
  chatId: { shape: /^[CGD][A-Z\d_]+$/, example: 'C0DEPLOY' },
  groups: { 'group/S012AB': /^group\/S[A-Z\d]+$/, members: /^members$/ },
  spell: (command) => `${COMMAND} ${command}`,
  linkVerb: 'Open',
  pairing: ({ link, name }, command) => [
    `Open the Messages tab of the app ${name}${link ? ':' : ' in Slack.'}`,
    ...(link ? [`  ${link}`] : []),
    'Send it this:',
    `  ${command}`,
  ],
  options: (read, apiUrl, command) => ({
    botToken: read(BOT_TOKEN),
    appToken: read(APP_TOKEN),
    apiUrl: apiUrl && `${apiUrl}/`,
    command,
  }),
  load: (options) => import('./index.ts').then((module) => () => module.slack(options)),
};
