import type { Approval } from '../../core/model/approval.ts';
import { MASK } from '../../text/mask.ts';
import type { Format } from '../adapter.ts';
import type { Attachment, Block, Span } from '../message.ts';
import { actionOf } from './action.ts';
import { askingPartLine } from './cause.ts';
import { contextOf, projectLine } from './context.ts';
import { coverageOf } from './coverage.ts';
import { editLines } from './edits.ts';
import { entriesOf, exactFile, fileName, wholeFile } from './files.ts';
import { drawToFit } from './pen.ts';
import { hasPadding, imitatesSpelling } from './reveal.ts';
import { line, literal, small } from './spans.ts';
import { warningsOf } from './warnings.ts';
import type { Words } from './words.ts';

// A screen draws these scripts right to left, and moves the punctuation between them too.
const RIGHT_TO_LEFT = /[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC]/;

/** The part of a card that is the same in every state. */
export interface Body {
  blocks: Block[];
  /** What a grant would cover. */
  coverage?: Span[];
}

/** The fullest body that `fits` accepts, and the files that make up for what it cannot show. */
export function bodyOf(
  approval: Approval,
  words: Words,
  format: Format,
  fits: (body: Body) => boolean,
): Body & { files: Attachment[] } {
  const { around, say } = words;
  const action = actionOf(approval);
  const entries = entriesOf(approval, words);
  const everything = entries.map(({ name = '', text }) => `${name}|${text}|`).join('');
  const padded = hasPadding(everything);
  const doubtful = imitatesSpelling(everything) || RIGHT_TO_LEFT.test(approval.facts.command ?? '');
  const masks = everything.split(MASK).length - 1;
  const { distinctSecrets: distinct = 1 } = approval;
  const differ = distinct > 1 && ` ${say('remark.distinct', { count: masks, distinct })}`;
  const warnings = warningsOf(approval, everything, words);
  const file = (extension: 'txt' | 'json'): { file: Span[] } => ({ file: [literal(fileName(approval, extension))] });

  const drawn = drawToFit(
    words,
    (pen) => {
      const project = projectLine(approval, pen);
      const shown = [...askingPartLine(approval, pen), ...action(pen)];
      const context = contextOf(approval, pen);
      const coverage = approval.grant && coverageOf(approval.grant, pen, approval);
      const partial = pen.clipped || padded;
      const ambiguous = doubtful || pen.written.some((text) => format.alters(text));
      // Warnings stand above the action, where nothing that the agent wrote can push them away.
      const blocks = [
        ...project,
        ...warnings,
        padded && line('⚠️ ', around('remark.padded', file('txt'))),
        pen.spelled && line('⚠️ ', say('remark.spelled')),
        pen.clipped && line('📎 ', around('remark.clipped', file('txt'))),
        ...shown,
        ...editLines(approval, pen),
        masks > 0 && small('🔑 ', say('remark.masked', { count: masks }), differ),
        ambiguous && small('📎 ', around('remark.ambiguous', file('json'))),
        ...context,
      ].filter((block) => block !== false);
      return { blocks, coverage, partial, ambiguous };
    },
    fits,
  );
  const files = [drawn.partial && wholeFile(approval, entries, words), drawn.ambiguous && exactFile(approval)];
  return { blocks: drawn.blocks, coverage: drawn.coverage, files: files.filter((entry) => entry !== false) };
}
