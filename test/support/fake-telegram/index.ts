import { randomBytes } from 'node:crypto';
import { telegram } from '../../../src/adapters/telegram/index.ts';
import { type Answer, type FakeRequest, type Reply, startFakeKit } from '../fake-kit.ts';
import type { FakePlatform, Seen } from '../platform.ts';
import { type Body, createChats, GROUP, OTHER_GROUP, THREAD } from './chats.ts';
import { ANONYMOUS_ADMIN, createPeople } from './people.ts';
import { demand, Refusal } from './text.ts';
import { createUpdates } from './updates.ts';

const USERS: FakePlatform['users'] = ['5000000101', '5000000102', '5000000103', '5000000104'];

const ok = (result: unknown): Reply => ({ body: { ok: true, result } });
const refusal = (status: number, description: string, parameters?: object): Reply => ({
  status,
  body: { ok: false, error_code: status, description, parameters },
});

let bots = 0;

/** A strict loopback Bot API with one bot. Each fake in a process has another bot id. */
export async function startFakeTelegram() {
  const id = 7_000_000_001 + bots++;
  const me = { id, is_bot: true, first_name: 'Countersign', username: 'countersign_test_bot' };
  const token = [id, randomBytes(26).toString('base64url')].join(':');
  const menus = new Map<string, string[]>();
  /** The name of each method that was called, in order. */
  const calls: string[] = [];
  let revoked = false;
  let admins: string[] = [];
  const removed = new Set<string>();
  const memberOf = (userId: string, status: string) => ({
    status,
    user: { id: Number(userId), is_bot: false, first_name: 'Person' },
  });

  const kit = await startFakeKit(route, {
    'rate-limit': refusal(429, 'Too Many Requests: retry after 1', { retry_after: 1 }),
    'server-error': refusal(502, 'Bad Gateway'),
    refuse: refusal(400, 'Bad Request: not enough rights to send text messages to the chat'),
  });
  const updates = createUpdates(kit.changed);
  const chats = createChats(kit, me);
  const people = createPeople(kit, chats, updates, me.username);

  async function route(request: FakeRequest): Promise<Answer> {
    const [, given, method = ''] = /^\/bot(\d+:[\w-]+)\/(\w+)$/.exec(request.url.pathname) ?? [];
    if (!given) return refusal(404, 'Not Found');
    if (given !== token || revoked) return refusal(401, 'Unauthorized');
    calls.push(method);
    try {
      return await call(method, request);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.details.malformed) kit.shared.violations.push(`${method}: ${error.message}`);
      return refusal(error.status, error.message, error.details.parameters);
    }
  }

  async function call(method: string, request: FakeRequest): Promise<Answer> {
    if (method === 'sendDocument') return kit.withFault('file', () => ok(chats.sendDocument(...readUpload(request))));
    const body = await request.fields();
    switch (method) {
      case 'getMe':
        return ok({ ...me, can_join_groups: true, can_read_all_group_messages: false });
      case 'getUpdates':
        return updates.poll(body, request.signal);
      case 'sendMessage':
        return kit.withFault('send', () => ok(chats.sendMessage(body)));
      case 'editMessageText':
        return kit.withFault('edit', () => ok(chats.editMessageText(body)));
      case 'sendChatAction':
        return ok(Boolean(chats.admit(body)));
      case 'getChatAdministrators':
        return kit.withFault('member', () => {
          const { chatId } = chats.admit(body).address;
          demand(chatId.startsWith('-'), 'there are no administrators in the private chat');
          return ok(chatId === GROUP.chatId ? admins.map((userId) => memberOf(userId, 'administrator')) : []);
        });
      case 'getChatMember':
        return kit.withFault('member', () => {
          chats.admit(body);
          const userId = String(body.user_id);
          return ok(memberOf(userId, removed.has(userId) ? 'left' : 'member'));
        });
      case 'answerCallbackQuery':
        return ok(people.answerCallbackQuery(body));
      case 'setMyCommands':
        return ok(setMyCommands(body));
      case 'getWebhookInfo':
        return ok({
          url: updates.state.webhook,
          has_custom_certificate: false,
          pending_update_count: updates.unconfirmed().length,
          allowed_updates: updates.state.allowed.length > 0 ? updates.state.allowed : undefined,
        });
      case 'deleteWebhook':
        demand(!body.drop_pending_updates, 'dropping the queue loses taps');
        updates.state.webhook = '';
        return ok(true);
      default:
        throw new Refusal(404, 'Not Found: method not found', { malformed: true });
    }
  }

  function setMyCommands(body: { commands?: { command: string; description: string }[]; scope?: { type: string } }) {
    const names = (body.commands ?? []).map(({ command, description }) => {
      demand(/^[a-z0-9_]{1,32}$/.test(command), 'BOT_COMMAND_INVALID');
      demand(description && description.length <= 256, 'BOT_COMMAND_DESCRIPTION_INVALID');
      return command;
    });
    menus.set(body.scope?.type ?? 'default', names);
    return true;
  }

  const platform = {
    ...kit.shared,
    ...people.acts,
    platform: 'telegram',
    selfId: String(id),
    env: { TELEGRAM_BOT_TOKEN: token, TELEGRAM_API_URL: kit.url },
    users: USERS,
    group: GROUP,
    thread: THREAD,
    otherGroup: OTHER_GROUP,
    directChat: (userId: string) => ({ chatId: userId }),
    adapter: () => telegram({ token, apiUrl: kit.url }),
    menu: () => menus.get('all_private_chats') ?? menus.get('default') ?? [],
    team: 'telegram:admins',
    setTeam(userIds: string[]) {
      admins = userIds;
    },
    removeMember: (userId: string) => void removed.add(userId),
    listening: updates.listening,
    dropConnection(how: 'close' | 'silence') {
      const ending = how === 'close' ? 'reset' : 'hang';
      // Between two polls, it is the next one that meets the fault.
      if (!updates.interrupt(ending)) updates.state.dropNext = ending;
    },
  } satisfies FakePlatform;

  return {
    ...platform,
    token,
    url: kit.url,
    username: me.username,
    calls,
    /** Pass this as a user id. */
    anonymousAdmin: ANONYMOUS_ADMIN,
    /** A group that can still become a supergroup. */
    basicGroup: { chatId: '-4000000001' },
    groupMenu: () => menus.get('default') ?? [],
    /** Queues any update. */
    push: updates.push,
    /** The updates that a restarted bot would be given. */
    unconfirmed: updates.unconfirmed,
    restartUpdateIdsAt: updates.restartIdsAt,
    deleteMessage: (seen: Seen) => chats.remove(chats.heldOf(seen)),
    /** Upgrades a group and returns its new address. Unless `quietly`, a service message tells the bot. */
    migrate({ chatId }: { chatId: string }, { quietly = false } = {}) {
      const moved = { chatId: `-1009${chatId.slice(-9)}` };
      chats.moves.set(chatId, moved.chatId);
      if (!quietly) people.acts.write(USERS[0], { chatId }, undefined, { migrate_to_chat_id: Number(moved.chatId) });
      return moved;
    },
    /** Answers this many polls with 409, the open one included. `Infinity` is a second poller; 0 ends that. */
    conflict(times = 1) {
      updates.state.conflicts = times > 0 && updates.interrupt(updates.conflict()) ? times - 1 : times;
    },
    /** An empty URL removes it. Nothing is ever sent there. */
    setWebhook(url: string) {
      updates.state.webhook = url;
      if (url) updates.interrupt(updates.conflict());
    },
    webhook: () => updates.state.webhook,
    revokeToken() {
      revoked = true;
      updates.interrupt(new Refusal(401, 'Unauthorized'));
    },
  };
}

export type FakeTelegram = Awaited<ReturnType<typeof startFakeTelegram>>;

/** grammY writes the file name without quotes, which Telegram takes and `Response.formData` does not. */
function readUpload({ raw, headers }: FakeRequest): [Body, Seen['file']] {
  const boundary = /boundary=(.+)/.exec(headers['content-type'] ?? '')?.[1];
  const fields: Record<string, string> = {};
  const files: Record<string, Seen['file']> = {};
  for (const part of `\r\n${raw}`.split(`\r\n--${boundary}`).slice(1, -1)) {
    const [, name, filename, content = ''] = /;name="(.+?)"(?:;filename=(.+?)\r\n.+?)?\r\n\r\n(.*)/s.exec(part) ?? [];
    demand(name, 'the form cannot be read');
    if (filename) files[`attach://${name}`] = { name: filename, content };
    else fields[name] = content;
  }
  return [fields, files[fields.document ?? '']];
}
