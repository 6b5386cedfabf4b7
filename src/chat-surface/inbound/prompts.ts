// Asking a person for a text after a tap, and knowing what it is for when it comes.

import { sameIdentity } from '../../base/identity.ts';
import type { Note, Tap, TextPrompt } from '../adapter.ts';
import { type Prompted, type Purpose, recallPrompt, rememberPrompt } from '../awaited-texts.ts';
import type { Bot } from '../bot.ts';
import { identityOf } from '../routing.ts';
import type { Shared } from '../shared.ts';
import type { Notice } from '../views/types.ts';
import { takeEdit } from './edit-taps.ts';
import { answerInWords, isPutTo } from './questions.ts';

/** A text that a tap calls for. */
export interface Wanted {
  approvalId: string;
  purpose: Purpose;
  prompt: TextPrompt;
}

export async function promptFor({ engine }: Shared, bot: Bot, tap: Tap, wanted: Wanted): Promise<void> {
  const { approvalId, purpose, prompt } = wanted;
  const who = identityOf(bot, tap);
  try {
    const ref = await tap.promptText(prompt);
    await engine.write(async (writer) => rememberPrompt(writer, bot, ref, { approvalId, purpose, who }));
  } catch (error) {
    // The asker is not kept waiting for a note that cannot come.
    if (purpose.kind === 'note') await engine.write((writer) => writer.addNote(approvalId, who));
    throw error;
  }
}

/** The prompt that this text answers, if it was put to its writer. */
export async function promptOf(shared: Shared, bot: Bot, note: Note): Promise<Prompted | undefined> {
  const prompt = await recallPrompt(shared.engine.store, bot, note.ref);
  if (prompt?.who) return sameIdentity(prompt.who, identityOf(bot, note)) ? prompt : undefined;
  return prompt?.purpose?.kind === 'answer' && (await isPutTo(shared, bot, note, prompt.purpose.cardId))
    ? prompt
    : undefined;
}

/** Puts the text to its purpose. */
export async function takeText(shared: Shared, bot: Bot, note: Note, prompted: Prompted): Promise<Notice> {
  const { engine } = shared;
  const { approvalId, purpose = { kind: 'note' } } = prompted;
  const who = identityOf(bot, note);
  switch (purpose.kind) {
    case 'note':
      return (await engine.write((writer) => writer.addNote(approvalId, who, note.text))) ? 'note-taken' : 'note-late';
    case 'edit':
      return takeEdit(shared, note, approvalId, purpose);
    case 'answer':
      return engine.write((writer) => answerInWords(writer, bot, note, purpose.cardId));
  }
}
