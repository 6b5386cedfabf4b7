// The words under which a settled approval is found.

import { formatIdentity } from '../base/identity.ts';
import { entriesOf } from '../chat-surface/views/files.ts';
import { LANGUAGES } from '../chat-surface/views/languages.ts';
import { wordsIn } from '../chat-surface/views/words.ts';
import { toApproval } from '../core/model/approval.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import type { People } from '../core/model/policy-port.ts';

/** Of one card. Past these, a megabyte of random text would hold the write lock for seconds. */
const MAX_WORDS = 10_000;
const MAX_CHARS = 1024 * 1024;
const WORD_CHARS = 32;

/** Scripts that are written without spaces are found letter by letter. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]|[[\p{L}\p{M}\p{N}]--[${UNSPACED}]]{1,${WORD_CHARS}}`, 'gv');
const HUMP = /(?<=[a-z]{2})(?=[A-Z][a-z]{2})/;
const CATALOGUES = LANGUAGES.map(wordsIn);

export type Facet = 'by' | 'person' | 'agent' | 'outcome';

export function wordsOf(text: string): string[] {
  return text.normalize('NFKC').toLowerCase().match(WORD) ?? [];
}

/** A filter is a word that no text can hold. */
export function facetWord(facet: Facet, value: string): string {
  return `:${facet} ${JSON.stringify(value.slice(0, 256))}`;
}

/** A person answered it, in chat, in the console or at the agent's own prompt. */
export function isDecidedByPeople({ status }: ApprovalRecord): boolean {
  return status.settlement?.source === 'answer' || status.settlement?.source === 'terminal';
}

/** `cards`: it was put to people, whether or not they answered. */
function deciderOf(record: ApprovalRecord): string[] {
  return ['any', ...(record.status.pushedAt !== undefined || isDecidedByPeople(record) ? ['cards'] : [])];
}

export function outcomesOf({ status }: ApprovalRecord): string[] {
  return [status.settlement?.state ?? [], status.outcome ?? []].flat();
}

/** What can still change after it has settled. */
export function endingWords(record: ApprovalRecord): Set<string> {
  const { settlement, outcome, note = '' } = record.status;
  const said = CATALOGUES.flatMap(({ say }) => [
    settlement ? say(`state.${settlement.state}`) : '',
    outcome ? say(`outcome.${outcome}`) : '',
  ]);
  const facets = outcomesOf(record).map((value) => facetWord('outcome', value));
  return new Set([...facets, ...wordsOf([...said, note].join(' '))]);
}

export function allWords(record: ApprovalRecord, people: People): Set<string> {
  const { ask, status } = record;
  const deciders = [...status.votes.map(({ who }) => who), status.settlement?.by ?? []].flat();
  const named = [...status.votes, ...(ask.requester?.people ?? [])];
  const words = endingWords(record);
  for (const decider of deciderOf(record)) words.add(facetWord('by', decider));
  for (const who of deciders) words.add(facetWord('person', formatIdentity(who)));
  words.add(facetWord('agent', ask.agent));
  const texts = [
    ...deciders.flatMap((who) => [formatIdentity(who), people.personOf(who)]),
    ...named.flatMap(({ who, name = '' }) => [formatIdentity(who), name]),
    ask.scope.project ?? '',
    ask.requester?.chatName ?? '',
    // Short texts first, so that a huge one cannot crowd them out.
    ...entriesOf(toApproval(record), record.status.pushedAt === undefined ? undefined : CATALOGUES[0])
      .map(({ name = '', text }) => `${name} ${text}`)
      .sort((a, b) => a.length - b.length),
  ];
  const text = texts.join('\n').slice(0, MAX_CHARS);
  const pieces = text.split(HUMP);
  for (const word of wordsOf(pieces.length > 1 ? `${text} ${pieces.join(' ')}` : text)) {
    if (words.add(word).size >= MAX_WORDS) break;
  }
  return words;
}
