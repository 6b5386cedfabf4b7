// What a card needs that takes as long as its texts are: what to warn of, and the files.

import { isLarge, offThread } from '../../base/large.ts';
import type { Approval } from '../../core/model/approval.ts';
import { MASK } from '../../text/mask.ts';
import type { Attachment, Block } from '../message.ts';
import { entriesOf, exactFile, wholeFile } from './files.ts';
import type { Language } from './languages.ts';
import { hasPadding, imitatesSpelling } from './reveal.ts';
import { warningsOf } from './warnings.ts';
import { type Words, wordsIn } from './words.ts';

// A screen draws these scripts right to left, and moves the punctuation between them too.
const RIGHT_TO_LEFT = /[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC]/;

export interface Survey {
  padded: boolean;
  /** A reader could take some text for another. */
  doubtful: boolean;
  masks: number;
  warnings: Block[];
  readonly whole: Attachment;
  readonly exact: Attachment;
}

/** Each file is made when it is read. */
export function surveyOf(approval: Approval, words: Words): Survey {
  const entries = entriesOf(approval, words);
  const everything = entries.map(({ name = '', text }) => `${name}|${text}|`).join('');
  return {
    padded: hasPadding(everything),
    doubtful: imitatesSpelling(everything) || RIGHT_TO_LEFT.test(approval.facts.command ?? ''),
    masks: everything.split(MASK).length - 1,
    warnings: warningsOf(approval, everything, words),
    get whole() {
      return wholeFile(approval, entries, words);
    },
    get exact() {
      return exactFile(approval);
    },
  };
}

/** @offThread */
export function surveyIn({ approval, language }: { approval: Approval; language: Language }): Survey {
  return surveyOf(approval, wordsIn(language));
}

/** Undefined for an approval that is small enough to be surveyed as it is drawn. */
export async function surveyIfLarge(approval: Approval, language: Language): Promise<Survey | undefined> {
  return isLarge(approval) ? offThread(import.meta.url, surveyIn, { approval, language }) : undefined;
}
