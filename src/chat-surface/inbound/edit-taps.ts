// `Edit` asks for a text, and the text becomes the argument's new value.

import type { Engine } from '../../core/engine.ts';
import { editableOf } from '../../core/model/edits.ts';
import type { Note, Tap } from '../adapter.ts';
import type { EditPurpose } from '../awaited-texts.ts';
import type { Bot } from '../bot.ts';
import type { Pressed } from '../buttons.ts';
import { shownBy } from '../outbox/cards.ts';
import type { Shared } from '../shared.ts';
import type { Notice } from '../views/types.ts';
import { type Decided, onCard, refusalNotice } from './taps.ts';

export function askForEdit(shared: Shared, bot: Bot, tap: Tap, { token, argument: index }: Pressed): Promise<Decided> {
  return onCard(shared, bot, tap, token, async (writer, job, seat) => {
    const { record } = job;
    const contentHash = shownBy(job);
    const barrier = writer.barrier(seat, record, contentHash);
    if (barrier?.ok === false) return { notice: refusalNotice(barrier) };
    const [argument, value] = Object.entries(editableOf(record) ?? {})[Number(index)] ?? [];
    if (argument === undefined || value === undefined) return { notice: 'not-editable' };
    const prompt = shared.views.editPrompt(shared.engine.newId(), argument, value);
    const purpose: EditPurpose = { kind: 'edit', seat, argument, contentHash };
    return { notice: 'edited', wants: { approvalId: record.id, purpose, prompt } };
  });
}

export async function takeEdit(engine: Engine, note: Note, approvalId: string, purpose: EditPurpose): Promise<Notice> {
  const { seat, argument, contentHash } = purpose;
  const editing = { approvalId, contentHash, argument, value: note.text, name: note.user.name };
  const result = await engine.write(async (writer) => {
    await writer.reportActivity([seat]);
    return writer.edit(seat, editing);
  });
  return result.ok ? 'edited' : refusalNotice(result);
}
