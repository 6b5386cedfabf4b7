// Asking a person for a text after a tap, and knowing what it is for when it comes.

import { sameIdentity } from '../../base/identity.ts';
import type { Identity } from '../../base/types.ts';
import type { Collection } from '../../core/model/store-port.ts';
import type { Note, Tap, TextPrompt } from '../adapter.ts';
import type { Bot } from '../bot.ts';
import { identityOf } from '../routing.ts';
import type { Shared } from '../shared.ts';
import type { Notice } from '../views/types.ts';

/** What a text is for. It is stored with the prompt. */
export type Purpose = { kind: 'note' };

/** A text that a tap calls for. */
export interface Wanted {
  approvalId: string;
  purpose: Purpose;
  prompt: TextPrompt;
}

export interface Prompted {
  approvalId: string;
  /** Absent in format 1, where every prompt was for a note. */
  purpose?: Purpose;
  who: Identity;
  at: number;
}

// Long after the asker has moved on, so that a late text is told so and not met with silence.
const PROMPTS: Collection<Prompted> = { name: 'note-prompt', expiryOf: (prompt) => prompt.at + 7 * 86_400_000 };

export async function promptFor({ engine }: Shared, bot: Bot, tap: Tap, wanted: Wanted): Promise<void> {
  const { approvalId, purpose, prompt } = wanted;
  const who = identityOf(bot, tap);
  try {
    const key = `${bot.key} ${await tap.promptText(prompt)}`;
    await engine.write(async ({ tx, now }) => tx.put(PROMPTS, key, { approvalId, purpose, who, at: now }));
  } catch (error) {
    // The asker is not kept waiting for a note that cannot come.
    if (purpose.kind === 'note') await engine.write((writer) => writer.addNote(approvalId, who));
    throw error;
  }
}

/** The prompt that this text answers, if it was put to its writer. */
export async function promptOf({ engine }: Shared, bot: Bot, note: Note): Promise<Prompted | undefined> {
  const prompt = await engine.store.document(PROMPTS, `${bot.key} ${note.ref}`);
  return prompt && sameIdentity(prompt.who, identityOf(bot, note)) ? prompt : undefined;
}

/** Puts the text to its purpose. */
export async function takeText(shared: Shared, note: Note, prompted: Prompted): Promise<Notice> {
  const { approvalId, who, purpose = { kind: 'note' } } = prompted;
  switch (purpose.kind) {
    case 'note':
      return (await shared.engine.write((writer) => writer.addNote(approvalId, who, note.text)))
        ? 'note-taken'
        : 'note-late';
  }
}
