import { CountersignError } from '../base/errors.ts';
import type { CallOutcome, State } from '../base/types.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import type { HistoryReader } from '../core/model/history-port.ts';
import { isApproval, isPending } from '../core/model/record.ts';
import type { Reader } from '../core/model/store-port.ts';
import { positionsOf, type Term } from './postings.ts';
import { type Facet, facetWord, outcomesOf, wordsOf } from './words.ts';

/** Every field that is given must match. */
export interface HistoryQuery {
  /** Words in any order, or an approval's id. */
  text?: string;
  /** Also what rules and grants let through, and what was refused without a card. */
  all?: boolean;
  /** Any of these identities voted on it, or gave its grant. */
  person?: string[];
  agent?: string;
  outcome?: Exclude<State, 'pending'> | CallOutcome;
  /** It settled from `since` on, and before `until`. */
  since?: number;
  until?: number;
  /** An earlier page's `next`. */
  cursor?: number;
  limit: number;
}

export interface HistoryPage {
  /** Latest decision first. */
  records: ApprovalRecord[];
  next?: number;
}

const MAX_TERMS = 64;
const MAX_COMPLETIONS = 12;
const MAX_FACET_VALUES = 200;
/** The index still lists an outcome that a later one replaced, so a page may end early, with `next`. */
const MAX_READ = 300;

async function wordsStarting(index: HistoryReader, start: string, most: number): Promise<string[]> {
  const words: string[] = [];
  while (words.length < most) {
    const next = await index.wordAfter(words.at(-1) ?? start);
    if (!next?.startsWith(start)) break;
    words.push(next);
  }
  return words;
}

/** A word that no card holds is taken as the start of one, as while it is being typed. */
async function termFor(index: HistoryReader, word: string): Promise<Term> {
  const [known] = await index.postings(word, Number.MAX_SAFE_INTEGER, 1);
  return known ? [word] : wordsStarting(index, word, MAX_COMPLETIONS);
}

async function termsOf(
  index: HistoryReader,
  { text = '', all, person, agent, outcome }: HistoryQuery,
): Promise<Term[]> {
  const words = [...new Set(wordsOf(text))];
  if (words.length > MAX_TERMS) throw new CountersignError('bad-request', `Search for ${MAX_TERMS} words at most.`);
  const terms = await Promise.all(words.map((word) => termFor(index, word)));
  if (text.trim() && words.length === 0) terms.push([]);
  if (person) terms.push(person.map((who) => facetWord('person', who)));
  if (agent !== undefined) terms.push([facetWord('agent', agent)]);
  if (outcome) terms.push([facetWord('outcome', outcome)]);
  if (!all || terms.length === 0) terms.push([facetWord('by', all ? 'any' : 'cards')]);
  return terms;
}

export async function search(store: Reader, query: HistoryQuery): Promise<HistoryPage> {
  const { history: index } = store;
  const { text = '', outcome, since = 0, until = Infinity, cursor = Infinity, limit } = query;
  const named = await store.approval(text.trim());
  if (named && isApproval(named) && !isPending(named) && !named.status.discarded) return { records: [named] };

  const from = (await index.firstSince(since))?.position;
  const end = (await index.firstSince(until))?.position ?? (await store.head()).auditSeq + 1;
  const records: ApprovalRecord[] = [];
  if (from === undefined) return { records };
  const range = { from: since === 0 ? 0 : from, before: Math.min(end, cursor) };
  let read = 0;
  for await (const position of positionsOf(index, await termsOf(index, query), range)) {
    if (records.length === limit || read++ === limit + MAX_READ) return { records, next: position + 1 };
    const [entry] = await index.entriesAfter(position - 1, 1);
    const record = entry?.position === position ? await store.approvalAt(entry.approvalSeq) : undefined;
    if (record && (!outcome || outcomesOf(record).includes(outcome))) records.push(record);
  }
  return { records };
}

/** The people or agents that the history holds. */
export async function facetValues(store: Reader, facet: Facet): Promise<string[]> {
  const start = facetWord(facet, '').slice(0, -2);
  const words = await wordsStarting(store.history, start, MAX_FACET_VALUES);
  return words.map((word) => JSON.parse(word.slice(start.length)));
}
