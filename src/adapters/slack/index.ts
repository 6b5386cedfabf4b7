// `countersign/slack`: the adapter for Slack.

import { type Adapter, type Destination, type Finding, type Pace, PlatformError } from '../../chat-surface/adapter.ts';
import { createListener, type Link, type Listening } from '../listener.ts';
import { allowSlowHandshakes } from '../network.ts';
import { type Turn, turnOf } from '../turn.ts';
import { Api } from './api.ts';
import { attachTo } from './attach.ts';
import { createReceive, type Receive } from './dispatch.ts';
import { COMMAND } from './entry.ts';
import type { HostApp } from './host.ts';
import { actOfCommand, authorOf, type SlackCommand, type SlackMessage } from './parse.ts';
import { fits, render } from './render.ts';
import { missingScopes } from './scopes.ts';
import { Socket } from './socket.ts';
import { createFetch } from './transport.ts';

export type SlackOptions = {
  /** The slash command in the app's manifest. Default: `/countersign`. */
  command?: string;
} & (
  | {
      /** The Bot User OAuth Token, `xoxb-…`. */
      botToken: string;
      /** An app-level token with `connections:write`, `xapp-…`. */
      appToken: string;
      /** Ends in `/api/`. Default: `SLACK_API_URL`, then Slack's own. */
      apiUrl?: string;
    }
  | {
      /** Your own Bolt app, on any receiver. You start and stop it. */
      app: HostApp;
      /** Needed if the app was made without a `token`. */
      botToken?: string;
    }
);

export interface SlackAdapter extends Adapter {
  /** The `origin` and `chat` of a `message` or `app_mention` event or a slash command: `deploy(args, turn)`. */
  turn(source: SlackMessage | SlackCommand): Turn;
}

/**
 * Asks in Slack, over a Socket Mode connection of its own or on your Bolt app.
 *
 * @example
 * const cs = await createCountersign({ owners: ['slack:U012AB'], adapters: [slack({ botToken, appToken })] });
 */
export function slack(options: SlackOptions): SlackAdapter {
  allowSlowHandshakes();
  const command = commandOf(options);
  const { api, inlet, appId } = connect(options, command);
  let selfId: string | undefined;

  return {
    platform: 'slack',
    attached: 'app' in options,
    spell: (name) => `${command} ${name}`,
    pace,
    fits,
    alters: () => false,

    async identify() {
      const self = await api.self();
      selfId = self.user_id;
      const link = appId && self.team_id && `https://slack.com/app_redirect?app=${appId}&team=${self.team_id}`;
      return { selfId, name: self.user ?? selfId, link };
    },
    // The command is in the app's manifest, so there is no menu to register.
    ...createListener('Slack', (listening) => inlet.open(createReceive(api, listening), listening), api),

    send: (to, message) => api.send(to, render(message, message.ping === true)),
    sendFile: (to, file) => api.sendFile(to, file),
    edit: (posted, message) => api.edit(posted, render(message, true)),
    reach: (to) => api.reach(to),
    isMember: (userId, group, { chatId }) =>
      group === 'members' ? api.isInChannel(userId, chatId) : api.isInUserGroup(userId, group.replace('group/', '')),
    async diagnose() {
      const [{ scopes }, findings] = await Promise.all([api.self(), inlet.diagnose?.() ?? []]);
      return [...(scopes ? missingScopes(scopes) : []), ...findings];
    },

    turn(source) {
      if (!selfId) throw new Error('Pass this adapter to createCountersign() and await it before calling turn().');
      if (!('channel_id' in source)) return turnOf('slack', selfId, authorOf(source));
      const act = actOfCommand(source);
      const chatName = act.direct ? undefined : source.channel_name && `#${source.channel_name}`;
      return turnOf('slack', selfId, { ...act, chatName });
    },
  };
}

/** Where Slack's payloads come in: a socket of our own, or the user's app. */
interface Inlet {
  open(receive: Receive, listening: Listening): Link;
  diagnose?(): Promise<Finding[]>;
}

function commandOf({ command }: SlackOptions): string {
  const name = (command?.trim() || COMMAND).toLowerCase().replace(/^\/?/, '/');
  if (/^\/[\p{L}\p{N}_-]{1,31}$/u.test(name)) return name;
  throw new PlatformError(
    'credentials',
    `The Slack command (SLACK_COMMAND) must be one word, such as ${COMMAND}-staging.`,
  );
}

function connect(options: SlackOptions, command: string): { api: Api; inlet: Inlet; appId?: string } {
  if ('app' in options) {
    const { app } = options;
    const botToken = required(options.botToken ?? app.client.token, 'botToken, as this app has no token of its own');
    return { api: new Api(botToken, app.webClientOptions), inlet: { open: attachTo(app, command) } };
  }
  const botToken = required(options.botToken, 'botToken (SLACK_BOT_TOKEN, xoxb-…)');
  const appToken = required(options.appToken, 'appToken (SLACK_APP_TOKEN, xapp-…)');
  const client = { slackApiUrl: options.apiUrl || process.env.SLACK_API_URL || undefined, fetch: createFetch() };
  return {
    api: new Api(botToken, client),
    inlet: new Socket(appToken, client),
    appId: /^xapp-\d+-(A[A-Z0-9]+)-/.exec(appToken)?.[1],
  };
}

function required(token: string | undefined, name: string): string {
  if (!token?.trim()) throw new PlatformError('credentials', `slack() needs ${name}.`);
  return token.trim();
}

/** Slack allows a message a second in each channel, several hundred a minute in all, and 50 edits a minute. */
function pace(call: 'send' | 'edit', to: Destination): Pace[] {
  if (call === 'edit') return [{ key: 'edit', burst: 20, everyMs: 1200 }];
  return [
    { key: `send:${'userId' in to ? to.userId : to.chatId}`, burst: 5, everyMs: 1000 },
    { key: 'send', burst: 100, everyMs: 200 },
  ];
}
