// What a call would touch, measured where it will run. A door loads this folder only when there will be a card.

import { MAX_CONSEQUENCES } from '../../base/limits.ts';
import type { Consequence, Drift, Preview } from '../../base/preview.ts';
import type { Display, JsonObject } from '../../base/types.ts';
import { driftBetween } from './drift.ts';
import { measureEdit } from './edits.ts';
import { measureLine } from './line.ts';
import { Look } from './look.ts';
import { measurePatch } from './patches.ts';

const FIRST_LOOK_MS = 300;
/** Longer, so that a busy moment does not refuse what a person has approved. */
const SECOND_LOOK_MS = 5000;
/** Such a line means the same to PowerShell as to bash. */
const SAME_IN_ANY_SHELL = /^(git|npm|pnpm|yarn|kubectl|helm|terraform|aws|gcloud) [\w ./:=+-]*$/;

/** A call as its card shows it, and where it will run. */
export interface Subject {
  tool: string;
  args: JsonObject;
  display?: Display;
  /** The text of an `apply_patch`, as the agent wrote it. */
  patch?: string;
  cwd: string;
  /** Links are followed only to places in this folder. */
  project: string;
}

/** Never rejects: what cannot be measured says so. */
export async function measure(subject: Subject, withinMs = FIRST_LOOK_MS): Promise<Preview> {
  const unmeasured: Consequence = { kind: 'unmeasured', text: subject.tool };
  const preview = await measureWith(subject, withinMs).catch(() => [unmeasured]);
  if (preview.length <= MAX_CONSEQUENCES) return preview;
  return [
    ...preview.slice(0, MAX_CONSEQUENCES - 1),
    { ...unmeasured, text: '…', part: preview[MAX_CONSEQUENCES - 1]?.part },
  ];
}

export async function findDrift(subject: Subject, shown: Preview): Promise<Drift | undefined> {
  return driftBetween(shown, await measure(subject, SECOND_LOOK_MS));
}

async function measureWith({ tool, args, display, patch, cwd, project }: Subject, withinMs: number): Promise<Preview> {
  const look = new Look(project, withinMs);
  if (patch !== undefined) return measurePatch(patch, cwd, display?.kind === 'diff', look);
  if (display?.kind === 'diff') return measureEdit(tool, args, display, look);
  if (display?.kind !== 'command') return [];
  const line = String(args[display.command]);
  return display.syntax !== 'other' || SAME_IN_ANY_SHELL.test(line) ? measureLine(line, cwd, look) : [];
}
