// The messages and modals of ours that await a text, by the `ref` that the text will carry.

import { DAY_MS } from '../base/time-units.ts';
import type { Identity } from '../base/types.ts';
import type { Writer } from '../core/engine.ts';
import type { Seat } from '../core/model/seats.ts';
import type { Collection, Reader } from '../core/model/store-port.ts';
import type { Bot } from './bot.ts';

/** What a text is for. */
export type Purpose = { kind: 'note' } | { kind: 'answer'; cardId: string } | EditPurpose;

/** A modal's text comes with no chat, and must change only what its writer was shown. */
export interface EditPurpose {
  kind: 'edit';
  seat: Seat;
  argument: string;
  contentHash: string;
}

export interface Prompted {
  approvalId: string;
  /** Absent in format 1, where every prompt was for a note. */
  purpose?: Purpose;
  /** Whom it was put to. Absent for a question's own card. */
  who?: Identity;
  at: number;
}

// Long after the asker has moved on, so that a late text is told so and not met with silence.
const PROMPTS: Collection<Prompted> = { name: 'note-prompt', expiryOf: (prompt) => prompt.at + 7 * DAY_MS };

export function rememberPrompt({ tx, now }: Writer, bot: Bot, ref: string, prompt: Omit<Prompted, 'at'>): void {
  tx.put(PROMPTS, `${bot.key} ${ref}`, { ...prompt, at: now });
}

export function recallPrompt(reader: Reader, bot: Bot, ref: string): Promise<Prompted | undefined> {
  return reader.document(PROMPTS, `${bot.key} ${ref}`);
}
