// `Edit` asks for a text, and the text becomes the argument's new value.

import { editableOf } from '../../core/model/edits.ts';
import type { Note, Tap } from '../adapter.ts';
import type { EditPurpose } from '../awaited-texts.ts';
import type { Bot } from '../bot.ts';
import type { Pressed } from '../buttons.ts';
import { shownBy } from '../outbox/cards.ts';
import type { Shared } from '../shared.ts';
import type { Notice } from '../views/types.ts';
import { writeAsMember } from './membership.ts';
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
    const purpose: EditPurpose = { kind: 'edit', seat: { ...seat, memberOf: undefined }, argument, contentHash };
    return { notice: 'edited', wants: { approvalId: record.id, purpose, prompt } };
  });
}

export async function takeEdit(shared: Shared, note: Note, approvalId: string, purpose: EditPurpose): Promise<Notice> {
  const { seat, argument, contentHash } = purpose;
  const editing = { approvalId, contentHash, argument, value: note.text, name: note.user.name };
  const result = await writeAsMember(shared, async (writer) => ({
    seat,
    records: [await writer.tx.approval(approvalId)].filter((record) => record !== undefined),
    run: (member) => writer.reportActivity([seat]).then(() => writer.edit(member, editing)),
  }));
  if (!result) return 'membership-unknown';
  return result.ok ? 'edited' : refusalNotice(result);
}
