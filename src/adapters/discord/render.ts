import {
  type APIActionRowComponent,
  type APIAllowedMentions,
  type APIButtonComponentWithCustomId,
  type APIEmbed,
  type APIModalInteractionResponseCallbackData,
  ApplicationCommandOptionType,
  ApplicationIntegrationType,
  ButtonStyle,
  ComponentType,
  InteractionContextType,
  MessageFlags,
  type RESTPostAPIChatInputApplicationCommandsJSONBody,
  TextInputStyle,
} from 'discord-api-types/v10';
import type { Button, MenuEntry, Message, TextPrompt } from '../../chat-surface/adapter.ts';
import { COMMAND, ID_PREFIX, shorten } from '../text.ts';
import { drawBlocks, drawPlain } from './markdown.ts';

const LIMITS = { content: 2000, rows: 5, label: 80, commandDescription: 100 };
/** For a message that is only its summary. */
const SUMMARY_LENGTH = 200;
/** As many users as `allowed_mentions` takes. */
const MAX_PINGS = 100;

const STYLES = { positive: ButtonStyle.Success, danger: ButtonStyle.Danger } as const;

export const NO_PINGS: APIAllowedMentions = { parse: [] };
const PRIVATE = { allowed_mentions: NO_PINGS, flags: MessageFlags.Ephemeral };

/** `tap` is a card's button, `ask` a button that opens a note's modal, and `note` that modal. */
type Purpose = 'tap' | 'ask' | 'note';

type Row = APIActionRowComponent<APIButtonComponentWithCustomId>;

interface Body {
  content?: string;
  embeds?: APIEmbed[];
  components?: Row[];
  allowed_mentions: APIAllowedMentions;
  flags?: MessageFlags;
}

/** All of a message is its text, which a notification starts with. A reader can turn embeds off, and still tap. */
export function renderMessage(message: Message): Body {
  const users = message.ping ? mentioned(message).slice(0, MAX_PINGS) : [];
  return {
    content: contentOf(message),
    components: message.buttons.filter((buttons) => buttons.length > 0).map((buttons) => row(buttons.map(button))),
    allowed_mentions: { ...NO_PINGS, users },
  };
}

export function renderReply(message: Message): Body {
  return { ...PRIVATE, content: contentOf(message) };
}

export function renderPrivateText(text: string): Body {
  return { ...PRIVATE, content: drawPlain(text) };
}

export function fits(message: Message): boolean {
  return (
    contentOf(message).length <= LIMITS.content &&
    message.buttons.length <= LIMITS.rows &&
    message.buttons.flat().every(({ label }) => label.length <= LIMITS.label)
  );
}

export function renderModal({ id, title, label, initial }: TextPrompt): APIModalInteractionResponseCallbackData {
  const input = { type: ComponentType.TextInput, custom_id: 'note', style: TextInputStyle.Paragraph } as const;
  return {
    custom_id: customId('note', id),
    title,
    components: [{ type: ComponentType.Label, label, component: { ...input, value: initial || undefined } }],
  };
}

/**
 * A button that opens the modal. It carries the prompt, so that it still works after a restart.
 * The initial text does not fit in it, and is shown to be copied.
 */
export function renderModalOpener({ id, title, label, initial }: TextPrompt): Body {
  const custom_id = customId('ask', `${id} ${title}`);
  const opener = { type: ComponentType.Button, style: ButtonStyle.Primary, label, custom_id } as const;
  const shown = initial ? [{ description: drawBlocks([{ kind: 'code', text: initial }]) }] : [];
  return { ...renderPrivateText(title), embeds: shown, components: [row([opener])] };
}

export function renderMenu(menu: MenuEntry[]): RESTPostAPIChatInputApplicationCommandsJSONBody {
  return {
    name: COMMAND,
    description: 'Approvals for AI agents',
    contexts: [InteractionContextType.Guild, InteractionContextType.BotDM],
    integration_types: [ApplicationIntegrationType.GuildInstall],
    options: menu.map(({ name, description, argument }) => ({
      type: ApplicationCommandOptionType.Subcommand,
      name,
      description: description.slice(0, LIMITS.commandDescription),
      options: argument
        ? [{ type: ApplicationCommandOptionType.String, name: argument.toLowerCase(), description: argument }]
        : [],
    })),
  };
}

function customId(purpose: Purpose, data: string): string {
  return `${ID_PREFIX}${purpose}:${data}`;
}

/** The data of a component of ours that has this purpose. */
export function readCustomId(id: string, purpose: Purpose): string | undefined {
  const start = customId(purpose, '');
  return id.startsWith(start) ? id.slice(start.length) : undefined;
}

function contentOf({ blocks, summary }: Message): string {
  if (blocks.length > 0) return drawBlocks(blocks);
  return drawPlain(shorten(summary, SUMMARY_LENGTH).replace(/\s+/g, ' ').trim());
}

function mentioned({ blocks }: Message): string[] {
  const spans = blocks.flatMap((block) => (block.kind === 'code' ? [] : block.spans));
  return [...new Set(spans.flatMap((span) => (span.kind === 'mention' ? span.userId : [])))];
}

function button({ label, data, style }: Button): APIButtonComponentWithCustomId {
  const custom_id = customId('tap', data);
  return { type: ComponentType.Button, style: style ? STYLES[style] : ButtonStyle.Secondary, label, custom_id };
}

function row(components: APIButtonComponentWithCustomId[]): Row {
  return { type: ComponentType.ActionRow, components };
}
