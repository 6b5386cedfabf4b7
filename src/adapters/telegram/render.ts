import type { InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity } from 'grammy/types';
import type { Block, Button, Format, Message, Span } from '../../chat-surface/adapter.ts';
import { ID_PREFIX, toSeconds } from '../text.ts';

const MAX_TEXT_LENGTH = 4096;
const MAX_BUTTONS = 100;
/** Telegram drops entities past 100 in silence. The rest is room for those that it finds by itself. */
const MAX_ENTITIES = 90;
/** Telegram trims the ends of a message. This invisible character keeps whitespace there. */
const WORD_JOINER = '\u2060';
/** What Telegram's server removes, or turns into a space. */
const ALTERED = /(?!\n)\p{Cc}|[\u2028-\u202e]|\u030a|\u0333|\u033f/u;
const BUTTON_STYLES = { positive: 'success', danger: 'danger' } as const;

type Mark<Entity = MessageEntity> = Entity extends unknown ? Omit<Entity, 'offset' | 'length'> : never;

interface Piece {
  text: string;
  mark?: Mark;
}

/** The fields that `sendMessage` and `editMessageText` share. */
export interface Rendered {
  text: string;
  entities: MessageEntity[];
  link_preview_options: { is_disabled: true };
  reply_markup?: InlineKeyboardMarkup;
}

/**
 * Draws a message as plain text with entities, so nothing is parsed and nothing needs escaping. Foreign text is always
 * `code` or `pre`: anywhere else Telegram makes links, commands and pings of it.
 */
export function render(message: Message): Rendered {
  const pieces = message.blocks.flatMap((block, index) => [
    { text: gapBefore(message.blocks, index) },
    ...piecesOf(block, message.ping === true),
  ]);
  const rows = message.buttons.map((row) => row.map(toButton));
  return {
    ...join(pieces),
    link_preview_options: { is_disabled: true },
    ...(rows.length > 0 && { reply_markup: { inline_keyboard: rows } }),
  };
}

export const format: Format = {
  fits(message) {
    const { text, entities } = render(message);
    return (
      text.length <= MAX_TEXT_LENGTH && entities.length <= MAX_ENTITIES && message.buttons.flat().length <= MAX_BUTTONS
    );
  },
  alters: (text) => ALTERED.test(text),
  takesReplies: true,
};

/** An empty line sets off later headings and the small print, but not a footer. A code block has its own margin. */
function gapBefore(blocks: Block[], index: number): string {
  if (index === 0) return '';
  const [above, kind] = [blocks[index - 1]?.kind, blocks[index]?.kind];
  // In a list, each line has one small line of its own, which stays close.
  const inList = blocks[index - 2]?.kind === 'small' && blocks[index + 1]?.kind !== 'small';
  const opensSmallPrint = above === 'line' && kind === 'small' && index < blocks.length - 1 && !inList;
  return kind === 'heading' || opensSmallPrint || (above === 'small' && kind === 'line') ? '\n\n' : '\n';
}

function piecesOf(block: Block, ping: boolean): Piece[] {
  if (block.kind === 'code') return [{ text: block.text, mark: { type: 'pre', language: block.language } }];
  return block.spans.map((span) => pieceOf(span, block.kind, ping));
}

function pieceOf(span: Span, within: Block['kind'], ping: boolean): Piece {
  switch (span.kind) {
    case 'text':
      return { text: span.text, mark: span.bold || within === 'heading' ? { type: 'bold' } : undefined };
    case 'literal':
      return { text: span.text, mark: { type: 'code' } };
    case 'mention':
      // Telegram has no mention that does not alert.
      return {
        text: span.label,
        mark: ping ? { type: 'text_link', url: `tg://user?id=${span.userId}` } : undefined,
      };
    case 'time': {
      const date_time_format = span.style === 'relative' ? 'r' : 'dt';
      return {
        text: span.fallback,
        mark: { type: 'date_time', unix_time: toSeconds(span.at), date_time_format },
      };
    }
  }
}

function join(pieces: Piece[]): Pick<Rendered, 'text' | 'entities'> {
  let text = /^\S/.test(pieces.find((piece) => piece.text)?.text ?? '') ? '' : WORD_JOINER;
  const entities: MessageEntity[] = [];
  for (const piece of pieces) {
    if (piece.mark && piece.text) entities.push({ ...piece.mark, offset: text.length, length: piece.text.length });
    text += piece.text;
  }
  if (text !== text.trimEnd()) text += WORD_JOINER;
  // Decoration gives way before anything that keeps text inert.
  const crowded = entities.length > MAX_ENTITIES;
  return { text, entities: crowded ? entities.filter(({ type }) => type !== 'bold') : entities };
}

function toButton({ label, data, style }: Button): InlineKeyboardButton {
  return { text: label, callback_data: ID_PREFIX + data, style: style && BUTTON_STYLES[style] };
}
