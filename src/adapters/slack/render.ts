import type { types } from '@slack/bolt';
import type { Block, Button, Message, Span, TextPrompt } from '../../chat-surface/adapter.ts';
import { ID_PREFIX, shorten, toSeconds } from '../text.ts';

export const NOTE_VIEW = `${ID_PREFIX}note`;
export const NOTE_FIELD = 'note';

const MAX_BLOCKS = 50;
const MAX_LABEL_CHARS = 75;
const MAX_CONTEXT_CHARS = 3000;
const MAX_SUMMARY_CHARS = 300;
/** Slack's advice for the length of a message. */
const MAX_TEXT_CHARS = 4000;
/** Slack refuses blocks from about 11,000 characters, and does not say how it counts. */
const MAX_JSON_CHARS = 8000;
/** For both styles of time: Slack has no countdown, and a fixed "in 5 minutes" would soon be untrue. */
const DATE_FORMAT = '{date_short_pretty} {time}';
const STYLES = { positive: 'primary', danger: 'danger' } as const;

type Line = Exclude<Block, { kind: 'code' }>;

export interface Content {
  text: string;
  blocks: types.KnownBlock[];
}

/**
 * In a new public message a mention always alerts, so one that must not is drawn as its label. In an edit or a private
 * reply it alerts nobody, and `mentions` can be true.
 */
export function render(message: Message, mentions: boolean): Content {
  const blocks: types.KnownBlock[] = [];
  for (const block of message.blocks) {
    // Never first: Slack can refuse an edit that leaves a message without its rich_text block.
    const small = block.kind === 'small' && blocks.length > 0 ? smallPrint(block, mentions) : undefined;
    if (small) blocks.push(small);
    else appendRichText(blocks, block, mentions);
  }
  for (const row of message.buttons) blocks.push({ type: 'actions', elements: row.map(button) });
  // The blocks hide the summary, but a mention in it would still alert.
  return { text: escapeMrkdwn(shorten(message.summary, MAX_SUMMARY_CHARS)), blocks };
}

/** A line of our own, for a private reply. */
export function renderText(text: string): Pick<Content, 'text'> {
  return { text: escapeMrkdwn(text) };
}

export function renderPrompt(prompt: TextPrompt, metadata: string): types.ModalView {
  return {
    type: 'modal',
    callback_id: NOTE_VIEW,
    private_metadata: metadata,
    title: plainText(prompt.title),
    submit: plainText('OK'),
    blocks: [
      {
        type: 'input',
        block_id: NOTE_FIELD,
        label: plainText(prompt.label),
        element: {
          type: 'plain_text_input',
          action_id: NOTE_FIELD,
          multiline: true,
          focus_on_load: true,
          initial_value: prompt.initial || undefined,
        },
      },
    ],
  };
}

export function fits(message: Message): boolean {
  if (message.blocks.reduce((sum, block) => sum + textLength(block), 0) > MAX_TEXT_CHARS) return false;
  if (message.buttons.flat().some(({ label }) => label.length > MAX_LABEL_CHARS)) return false;
  return [true, false].every((mentions) => {
    const { blocks } = render(message, mentions);
    return blocks.length <= MAX_BLOCKS && JSON.stringify(blocks).length <= MAX_JSON_CHARS;
  });
}

function textLength(block: Block): number {
  if (block.kind === 'code') return block.text.length;
  return block.spans.reduce((sum, span) => sum + wordsOf(span).length, 0);
}

function wordsOf(span: Span): string {
  if (span.kind === 'mention') return span.label;
  return span.kind === 'time' ? span.fallback : span.text;
}

/** The text of a rich_text element is literal: Slack finds no markup, emoji, mention or link in it. */
function appendRichText(blocks: types.KnownBlock[], block: Block, mentions: boolean): void {
  let last = blocks.at(-1);
  if (last?.type !== 'rich_text' || block.kind === 'heading') {
    last = { type: 'rich_text', elements: [] };
    blocks.push(last);
  }
  if (block.kind === 'code') {
    const elements = [{ type: 'text', text: block.text || ' ' } as const];
    last.elements.push({ type: 'rich_text_preformatted', elements, language: block.language });
    return;
  }
  const inline = block.spans.filter(wordsOf).map((span) => richElement(span, block.kind === 'heading', mentions));
  const section = last.elements.at(-1);
  if (section?.type === 'rich_text_section') section.elements.push({ type: 'text', text: '\n' }, ...inline);
  else last.elements.push({ type: 'rich_text_section', elements: inline[0] ? inline : [{ type: 'text', text: ' ' }] });
}

function richElement(span: Span, heading: boolean, mentions: boolean): types.RichTextElement {
  const style = heading || (span.kind === 'text' && span.bold) ? { bold: true } : undefined;
  if (span.kind === 'literal') return { type: 'text', text: span.text, style: { ...style, code: true } };
  if (span.kind === 'mention' && mentions) return { type: 'user', user_id: span.userId, style };
  if (span.kind === 'time') {
    return { type: 'date', timestamp: toSeconds(span.at), format: DATE_FORMAT, fallback: span.fallback, style };
  }
  return { type: 'text', text: wordsOf(span), style };
}

/** Slack's small grey print takes only mrkdwn, where nothing escapes markup. A line that needs more stays rich text. */
function smallPrint(line: Line, mentions: boolean): types.ContextBlock | undefined {
  if (line.spans.some((span) => span.kind === 'literal' || (span.kind === 'text' && span.bold))) return undefined;
  if (/[*_~`|]|:[\w+-]+:/.test(line.spans.map(wordsOf).join(''))) return undefined;
  const text = line.spans.map((span) => mrkdwn(span, mentions)).join('');
  if (!text || text.length > MAX_CONTEXT_CHARS) return undefined;
  return { type: 'context', elements: [{ type: 'mrkdwn', text, verbatim: true }] };
}

function mrkdwn(span: Span, mentions: boolean): string {
  const words = escapeMrkdwn(wordsOf(span));
  if (span.kind === 'mention' && mentions) return `<@${escapeMrkdwn(span.userId)}>`;
  if (span.kind === 'time') return `<!date^${toSeconds(span.at)}^${DATE_FORMAT}|${words}>`;
  return words;
}

function button({ label, data, style }: Button): types.Button {
  return {
    type: 'button',
    text: plainText(label),
    action_id: ID_PREFIX + data,
    value: data,
    style: style && STYLES[style],
  };
}

function plainText(text: string): types.PlainTextElement {
  return { type: 'plain_text', text, emoji: false };
}

function escapeMrkdwn(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
