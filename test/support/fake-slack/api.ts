import type { Answer, FakeRequest } from '../fake-kit.ts';
import { modalSchema } from './blocks.ts';
import { draw } from './draw.ts';
import { Malformed, Refusal } from './refusal.ts';
import { APP_TOKEN, BOT_ID, BOT_TOKEN, directChat, SELF_ID, TEAM_ID, USER_GROUP, type Workspace } from './workspace.ts';

type Fields = Record<string, unknown>;

interface Method {
  scope?: string;
  fault?: 'send' | 'file' | 'edit' | 'member';
  run(fields: Fields): object;
}

interface Upload {
  name: string;
  length: number;
  content?: string;
  shares: object;
  /** Puts the file in its chat, if that is still to happen. */
  share?: () => void;
}

const USER_ID = /^[UW][A-Z0-9]{2,}$/;
const TRIGGER_LIFE_MS = 3000;
const RESPONSE_URL_LIFE_MS = 30 * 60_000;
const RESPONSE_URL_USES = 5;

/** Slack's HTTP side: the Web API, upload URLs and response URLs. */
export function createApi(workspace: Workspace, socketUrl: () => string) {
  const { kit } = workspace;
  const uploads = new Map<string, Upload>();
  const calls: string[] = [];
  let holdingFiles = false;

  const methods: Record<string, Method> = {
    'auth.test': { run: () => ({ user: 'countersign', user_id: SELF_ID, bot_id: BOT_ID, team_id: TEAM_ID }) },
    'apps.connections.open': { run: () => ({ url: socketUrl() }) },
    'chat.postMessage': {
      scope: 'chat:write',
      fault: 'send',
      run(fields) {
        const id = String(fields.channel);
        const where = workspace.place(USER_ID.test(id) ? directChat(id).chatId : id, fields.thread_ts);
        const { chat, ts } = workspace.post(where, fields);
        return { channel: chat.chatId, ts, message: { ts, thread_ts: chat.threadId, bot_id: BOT_ID } };
      },
    },
    'chat.update': {
      scope: 'chat:write',
      fault: 'edit',
      run(fields) {
        if (USER_ID.test(String(fields.channel))) throw new Malformed('channel_not_found');
        const stored = workspace.stored.get(String(fields.ts));
        if (!stored || stored.chat.chatId !== fields.channel) throw new Refusal('message_not_found');
        workspace.update(stored, fields);
        return { channel: fields.channel, ts: fields.ts };
      },
    },
    'chat.postEphemeral': {
      scope: 'chat:write',
      run(fields) {
        const where = workspace.place(fields.channel, fields.thread_ts);
        workspace.whispers.push({ userId: String(fields.user), where, text: draw(fields).text });
        return { message_ts: workspace.nextTs() };
      },
    },
    'conversations.open': {
      scope: 'im:write',
      run({ users }) {
        if (!USER_ID.test(String(users))) throw new Refusal('user_not_found');
        const id = directChat(String(users)).chatId;
        workspace.place(id, undefined);
        return { channel: { id } };
      },
    },
    'conversations.info': {
      scope: 'channels:read',
      run({ channel }) {
        const id = String(channel);
        if (!/^[CGD][A-Z0-9]{2,}$/.test(id)) throw new Refusal('channel_not_found');
        if (id.startsWith('D')) throw new Refusal('missing_scope', { needed: 'im:read' });
        return { channel: { id, is_archived: false, is_member: !kit.isBlocked({ chatId: id }) } };
      },
    },
    'conversations.members': {
      scope: 'channels:read',
      fault: 'member',
      // Slack may give fewer than the limit, so each page has two.
      run({ cursor = 0 }) {
        const next = Number(cursor) + 2;
        const members = [...workspace.members].slice(Number(cursor), next);
        return { members, response_metadata: { next_cursor: next < workspace.members.size ? String(next) : '' } };
      },
    },
    'usergroups.users.list': {
      scope: 'usergroups:read',
      fault: 'member',
      run({ usergroup }) {
        if (usergroup !== USER_GROUP) throw new Refusal('no_such_subteam');
        return { users: workspace.userGroup };
      },
    },
    'views.open': {
      run({ trigger_id, view }) {
        const interaction = workspace.interactions.get(String(trigger_id));
        if (!interaction) throw new Malformed('invalid_trigger_id');
        if (interaction.modal) throw new Refusal('exchanged_trigger_id');
        if (Date.now() - interaction.at > TRIGGER_LIFE_MS) throw new Refusal('expired_trigger_id');
        const modal = modalSchema.safeParse(JSON.parse(String(view)));
        if (!modal.success) throw new Malformed('invalid_arguments', modal.error);
        interaction.modal = modal.data;
        return { view: { id: workspace.nextId('V'), ...modal.data } };
      },
    },
    'files.getUploadURLExternal': {
      scope: 'files:write',
      run({ filename, length }) {
        if (!filename || !(Number(length) > 0)) throw new Malformed('invalid_arguments');
        const id = workspace.nextId('F');
        uploads.set(id, { name: String(filename), length: Number(length), shares: {} });
        return { file_id: id, upload_url: `${kit.url}/upload/${id}` };
      },
    },
    'files.completeUploadExternal': {
      scope: 'files:write',
      fault: 'file',
      run(fields) {
        const [{ id }] = JSON.parse(String(fields.files));
        const upload = uploads.get(id);
        if (upload?.content === undefined) throw new Malformed('file_not_found');
        if (USER_ID.test(String(fields.channel_id))) throw new Malformed('invalid_arguments');
        const where = workspace.place(fields.channel_id, fields.thread_ts);
        const file = { name: upload.name, content: upload.content };
        upload.share = () => {
          kit.post({ where, payload: fields, file });
          upload.shares = { private: { [String(fields.channel_id)]: [{ ts: workspace.nextTs() }] } };
          upload.share = undefined;
        };
        if (!holdingFiles) upload.share();
        return { files: [{ id, title: upload.name }] };
      },
    },
    'files.info': {
      scope: 'files:read',
      run({ file }) {
        const upload = uploads.get(String(file));
        if (!upload) throw new Refusal('file_not_found');
        return { file: { id: file, name: upload.name, shares: upload.shares } };
      },
    },
  };

  async function call(name: string, request: FakeRequest): Promise<Answer> {
    calls.push(name);
    const fields = await request.fields();
    const method = methods[name];
    const run = (): Answer => {
      const headers = { 'x-oauth-scopes': [...workspace.scopes].join(',') };
      try {
        if (!method) throw new Malformed('unknown_method');
        authorise(name, method, request.headers.authorization?.replace('Bearer ', ''));
        return { headers, body: { ok: true, ...method.run(fields) } };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        if (error instanceof Malformed) violate(`${name}: ${error.message} ${JSON.stringify(error.fields)}`);
        return { headers, body: { ok: false, error: error.message, ...error.fields } };
      }
    };
    return method?.fault ? kit.withFault(method.fault, run) : run();
  }

  function authorise(name: string, { scope }: Method, token: string | undefined) {
    if (token !== APP_TOKEN && token !== BOT_TOKEN) throw new Refusal(token ? 'invalid_auth' : 'not_authed');
    if (workspace.revoked.has(token)) throw new Refusal('token_revoked');
    if ((token === APP_TOKEN) !== name.startsWith('apps.')) throw new Refusal('not_allowed_token_type');
    if (scope && !workspace.scopes.has(scope)) throw new Refusal('missing_scope', { needed: scope });
  }

  async function receiveUpload(id: string, request: FakeRequest): Promise<Answer> {
    const upload = uploads.get(id);
    const file = Object.values(await request.fields()).find((value) => value instanceof Blob);
    if (!upload || file?.size !== upload.length) return violate('An upload is not of the length that was announced');
    upload.content = Buffer.from(await file.arrayBuffer()).toString();
    return { body: `OK - ${file.size}` };
  }

  async function respond(id: string, request: FakeRequest): Promise<Answer> {
    const interaction = workspace.interactions.get(id);
    if (!interaction || Date.now() - interaction.at > RESPONSE_URL_LIFE_MS) return { status: 404, body: 'expired_url' };
    if (interaction.replies.length >= RESPONSE_URL_USES) return violate('A response URL was used more than five times');
    const body = await request.fields();
    const { message } = interaction;
    if (message && body.replace_original !== false) {
      workspace.update(message, body);
      violate('A reply without replace_original: false overwrote the message for everyone');
    } else if (body.response_type === 'in_channel') {
      violate('A private reply was posted for everyone');
    } else if (message && body.thread_ts !== message.chat.threadId) {
      violate('A private reply went elsewhere than the thread of its card');
    }
    interaction.replies.push(draw(body).text);
    return { body: 'ok' };
  }

  function violate(violation: string): Answer {
    kit.shared.violations.push(violation);
    return { status: 400 };
  }

  return {
    calls,
    route(request: FakeRequest): Answer | Promise<Answer> {
      const [, area, name = ''] = request.url.pathname.split('/');
      if (area === 'api') return call(name, request);
      if (area === 'upload') return receiveUpload(name, request);
      if (area === 'respond') return respond(name, request);
      return { status: 404 };
    },
    holdFiles() {
      holdingFiles = true;
      return () => {
        holdingFiles = false;
        for (const upload of uploads.values()) upload.share?.();
      };
    },
  };
}
