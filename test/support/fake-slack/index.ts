import { slack } from '../../../src/adapters/slack/index.ts';
import { startFakeKit } from '../fake-kit.ts';
import type { FakePlatform, Seen } from '../platform.ts';
import { createApi } from './api.ts';
import { createGateway } from './gateway.ts';
import { createPeople } from './people.ts';
import { APP_TOKEN, BOT_TOKEN, directChat, MANIFEST, SELF_ID, USER_GROUP, USERS, Workspace } from './workspace.ts';

const FAULT_REPLIES = {
  'rate-limit': { status: 429, headers: { 'retry-after': '1' }, body: { ok: false, error: 'ratelimited' } },
  'server-error': { status: 503, body: 'Service Unavailable' },
  refuse: { body: { ok: false, error: 'restricted_action' } },
};

/** One workspace with the app of our manifest installed, and subscribed to messages besides. */
export async function startFakeSlack() {
  const kit = await startFakeKit((request) => api.route(request), FAULT_REPLIES);
  const workspace = new Workspace(kit);
  const gateway = createGateway(workspace);
  const api: ReturnType<typeof createApi> = createApi(workspace, gateway.socketUrl);
  const people = createPeople(workspace, gateway);
  const env = { SLACK_BOT_TOKEN: BOT_TOKEN, SLACK_APP_TOKEN: APP_TOKEN, SLACK_API_URL: `${kit.url}/api/` };

  const platform = {
    ...kit.shared,
    ...gateway.controls,
    ...people,
    platform: 'slack',
    selfId: SELF_ID,
    env,
    users: USERS,
    team: `slack:group/${USER_GROUP}`,
    setTeam(userIds: string[]) {
      workspace.userGroup = userIds;
    },
    removeMember: (userId: string) => void workspace.members.delete(userId),
    group: { chatId: 'C0DEPLOY' },
    thread: { chatId: 'C0DEPLOY', threadId: '1797000000.000200' },
    otherGroup: { chatId: 'G0PRIVATE' },
    directChat,
    adapter: () => people.watch(slack({ botToken: BOT_TOKEN, appToken: APP_TOKEN, apiUrl: env.SLACK_API_URL })),
    menu: (): string[] => MANIFEST.features.slash_commands[0].usage_hint.split(' | '),
  } satisfies FakePlatform;

  return {
    ...platform,
    /** The bot token's scopes. Delete one to take it away. */
    scopes: workspace.scopes,
    /** The name of each Web API method that was called. */
    calls: api.calls,
    whispers: workspace.whispers,
    /** The id of a message, which is also that of its thread. */
    tsOf: (seen: Seen) => workspace.bySeen.get(seen)?.ts,
    /** Accepts uploads but keeps them out of the chat, as Slack does while it scans. Returns the release. */
    holdFiles: api.holdFiles,
    /** Refuses these tokens from now on. Returns the undo. */
    revokeToken(tokens = [BOT_TOKEN, APP_TOKEN]) {
      for (const token of tokens) workspace.revoked.add(token);
      return () => workspace.revoked.clear();
    },
  };
}

export type FakeSlack = Awaited<ReturnType<typeof startFakeSlack>>;
