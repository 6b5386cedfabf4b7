import { type Act, replyRef } from '../../chat-surface/adapter.ts';
import type { Listening } from '../listener.ts';
import { subcommandOf } from '../text.ts';
import type { Api } from './api.ts';
import { type Incoming, parse, writePromptState } from './parse.ts';
import { render, renderPrompt, renderText } from './render.ts';

/** Takes one payload from Slack, and never rejects. */
export type Receive = (body: unknown, ack?: () => Promise<void>) => Promise<void>;

/** Everything is acknowledged on arrival, and can be answered for half an hour after. */
async function alreadyDeferred(): Promise<void> {}

/** Turns Slack's payloads into the surface's events. */
export function createReceive(api: Api, { events, menu, log }: Listening): Receive {
  function onTap({ act, data, message, triggerId, responseUrl }: Incoming & { kind: 'tap' }): Promise<void> {
    return events.tap({
      ...act,
      data,
      message,
      vouched: true,
      defer: alreadyDeferred,
      async answer(text, options) {
        if (text && !options?.toastOnly) await api.whisper(act, renderText(text), responseUrl);
      },
      async promptText(prompt) {
        await api.openModal(triggerId, renderPrompt(prompt, writePromptState({ ref: prompt.id, chat: act.chat })));
        return prompt.id;
      },
    });
  }

  async function onCommand({ act, text, responseUrl }: Incoming & { kind: 'command' }): Promise<void> {
    await events.command({
      ...act,
      direct: act.direct && (await isWithBot(act)),
      ...subcommandOf(
        text,
        menu.map(({ name }) => name),
      ),
      defer: alreadyDeferred,
      reply: (message) => api.whisper(act, render(message, true), responseUrl),
    });
  }

  /** A command also works in a DM between two people. If Slack will not say, no harm: only its sender sees the reply. */
  async function isWithBot({ user, chat }: Act): Promise<boolean> {
    return chat.chatId === (await api.directChat(user.userId).catch(() => chat.chatId));
  }

  async function onNote({ user, text, prompt }: Incoming & { kind: 'note' }): Promise<void> {
    const answer = (reply: string): Promise<void> => api.whisper({ user, chat: prompt.chat }, renderText(reply));
    await events.note({ user, ref: prompt.ref, text, answer });
  }

  /** A message in a thread is a reply to the thread's first message. */
  async function onMessage({ act, text }: Incoming & { kind: 'activity' }): Promise<void> {
    const { chatId, threadId: messageId } = act.chat;
    const answer = (reply: string): Promise<void> => api.whisper(act, renderText(reply));
    const note = messageId && text && { user: act.user, ref: replyRef({ chatId, messageId }), text, answer };
    if (!note || !(await events.note(note))) await events.activity(act);
  }

  async function dispatch(body: unknown): Promise<void> {
    const incoming = parse(body);
    if (incoming?.kind === 'tap') await onTap(incoming);
    if (incoming?.kind === 'command') await onCommand(incoming);
    if (incoming?.kind === 'note') await onNote(incoming);
    if (incoming?.kind === 'activity') await onMessage(incoming);
  }

  return async (body, ack) => {
    await Promise.all([
      // This fails if the socket has just dropped. What the person did still counts.
      ack?.().catch(() => log.debug({}, 'Could not acknowledge a Slack event')),
      dispatch(body).catch((err: unknown) => log.error({ err }, 'Could not handle a Slack event')),
    ]);
  };
}
