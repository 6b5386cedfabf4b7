// What a card says and offers about edits.

import { formatIdentity } from '../../base/identity.ts';
import type { Approval } from '../../core/model/approval.ts';
import { sanitizeForCard } from '../../text/sanitize.ts';
import { MAX_INITIAL_CHARS, type TextPrompt } from '../adapter.ts';
import type { Block, Button, Message } from '../message.ts';
import { plainMessage } from './lists.ts';
import type { Pen } from './pen.ts';
import { heading, joined, line, small } from './spans.ts';
import { personOf } from './status.ts';
import type { CardOptions } from './types.ts';
import type { Words } from './words.ts';

const LONGEST_BEFORE = 80;

/** Who changed what: one line for each person and argument, with the text that they first replaced. */
export function editLines({ edits = [] }: Approval, pen: Pen): Block[] {
  const { around, say } = pen.words;
  const keys = edits.map(({ who, argument }) => `${formatIdentity(who)} ${argument}`);
  const distinct = edits.filter((_, index) => keys.indexOf(keys[index] ?? '') === index);
  const shown = distinct.slice(-Math.ceil(pen.limit / 30));
  const lines = shown.map(({ who, name, argument, before }) => {
    const by = around('edit.by', { who: personOf(who, name, pen), argument: pen.unsqueezed().inline(argument) });
    // The old text will not run, so a part of it needs no file.
    const was =
      pen.limit >= LONGEST_BEFORE && around('edit.before', { before: pen.unsqueezed().inline(before, LONGEST_BEFORE) });
    return line('✏️ ', joined(' · ', [by, was]));
  });
  const rest = distinct.length - shown.length;
  return rest > 0 ? [...lines, small('✏️ ', say('text.more', { count: rest }))] : lines;
}

export function editButtons({ editable = {} }: Approval, { dataOf }: CardOptions, { say }: Words): Button[] {
  return Object.keys(editable).map((argument, index, all) => ({
    label: all.length === 1 ? say('button.edit') : say('button.edit-named', { argument }),
    data: dataOf('edit', index),
  }));
}

/** A text that the platform would cut or alter is typed afresh. */
export function editPrompt(id: string, argument: string, value: string, { say }: Words): TextPrompt {
  const initial = value.length <= MAX_INITIAL_CHARS && sanitizeForCard(value) === value ? value : undefined;
  return { id, title: say('button.edit'), label: say('edit.label', { argument }), initial };
}

/** Stands in place of a card of an earlier edition, until the request ends. */
export function outdatedCard({ say }: Words): Message {
  return plainMessage(say('edit.outdated'), [heading(`✏️ ${say('edit.outdated')}`), line(say('edit.see-newer'))]);
}
