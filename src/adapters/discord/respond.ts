import {
  type APIInteraction,
  InteractionResponseType,
  InteractionType,
  MessageFlags,
  RESTJSONErrorCodes,
  Routes,
} from 'discord-api-types/v10';
import type { TextPrompt } from '../../chat-surface/adapter.ts';
import { renderModal, renderModalOpener } from './render.ts';
import type { Api } from './transport.ts';

export interface Responder {
  /** Acknowledges without a word, unless that has been done. */
  defer(): Promise<void>;
  /** Shows a message to this person alone. */
  reply(body: object): Promise<void>;
  prompt(prompt: TextPrompt): Promise<void>;
}

/** An interaction takes exactly one first response, within 3 s. Whatever comes after it goes another way. */
export function createResponder(api: Api, { id, token, type, application_id }: APIInteraction): Responder {
  const isCommand = type === InteractionType.ApplicationCommand;
  let first: Promise<void> | undefined;

  async function respond(type: InteractionResponseType, data?: object): Promise<void> {
    const recover = { [RESTJSONErrorCodes.InteractionHasAlreadyBeenAcknowledged]: () => undefined };
    await api('POST', Routes.interactionCallback(id, token), { auth: false, body: { type, data }, recover });
  }

  async function followUp(body: object): Promise<void> {
    // A first response whose answer was lost may have counted all the same.
    await first?.catch(() => undefined);
    if (isCommand) {
      // This replaces "thinking…", whose privacy is already fixed.
      const route = Routes.webhookMessage(application_id, token);
      await api('PATCH', route, { auth: false, body: { ...body, flags: undefined } });
    } else {
      await api('POST', Routes.webhook(application_id, token), { auth: false, body });
    }
  }

  return {
    defer() {
      first ??= isCommand
        ? respond(InteractionResponseType.DeferredChannelMessageWithSource, { flags: MessageFlags.Ephemeral })
        : respond(InteractionResponseType.DeferredMessageUpdate);
      return first;
    },
    reply(body) {
      if (first) return followUp(body);
      first = respond(InteractionResponseType.ChannelMessageWithSource, body);
      return first;
    },
    prompt(prompt) {
      // A modal can only be a first response, so a late one is offered behind a button.
      if (first) return followUp(renderModalOpener(prompt));
      first = respond(InteractionResponseType.Modal, renderModal(prompt));
      return first;
    },
  };
}
