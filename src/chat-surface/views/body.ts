import type { Approval } from '../../core/model/approval.ts';
import type { Format } from '../adapter.ts';
import type { Attachment, Block, Span } from '../message.ts';
import { actionOf } from './action.ts';
import { askingPartLine } from './cause.ts';
import { contextOf, projectLine } from './context.ts';
import { coverageOf } from './coverage.ts';
import { editLines } from './edits.ts';
import { fileName } from './files.ts';
import { drawToFit } from './pen.ts';
import { line, literal, small } from './spans.ts';
import { type Survey, surveyOf } from './survey.ts';
import type { Words } from './words.ts';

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
  survey: Survey = surveyOf(approval, words),
): Body & { files: Attachment[] } {
  const { around, say } = words;
  const action = actionOf(approval);
  const { padded, doubtful, masks, warnings } = survey;
  const { distinctSecrets: distinct = 1 } = approval;
  const differ = distinct > 1 && ` ${say('remark.distinct', { count: masks, distinct })}`;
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
  const files = [drawn.partial && survey.whole, drawn.ambiguous && survey.exact];
  return { blocks: drawn.blocks, coverage: drawn.coverage, files: files.filter((entry) => entry !== false) };
}
