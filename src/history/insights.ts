// Where people's attention went, and which rules would spare it.

import { DAY_MS, HOUR_MS } from '../base/time-units.ts';
import type { Call } from '../base/types.ts';
import type { Engine } from '../core/engine.ts';
import { rawCall } from '../core/model/edits.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import type { SuggestedRule } from '../policy/insights.ts';
import { type CauseCount, type Suggestion, topCauses } from '../policy/insights.ts';
import { search } from './search.ts';
import { type Counts, type Tally, talliesBetween, waitQuantile } from './tallies.ts';
import { isDecidedByPeople } from './words.ts';

/** The causes are counted among this many of the latest cards. */
const LATEST_CARDS = 1000;
const PAGE = 50;
/** A longer call is a file's content, and no rule is suggested from it. */
const LONGEST_CALL_CHARS = 8192;

interface Period extends Counts {
  start: number;
  calls: number;
  /** Absent without calls, or without answers. */
  cardsPer100?: number;
  medianWaitMs?: number;
  slowWaitMs?: number;
}

interface AlwaysApproved extends CauseCount {
  /** The rules that would quiet it. Absent if none safely can. */
  rules?: SuggestedRule[];
}

export interface Insights {
  /** Oldest first, today last. `slowWaitMs` is the 90th percentile. */
  days: Period[];
  total: Period;
  alwaysApproved: AlwaysApproved[];
}

export interface InsightsQuery {
  days: number;
  /** When today began for the reader. */
  midnight: number;
}

export type Suggest = (calls: Call[]) => Suggestion[];

function periodOf(start: number, tallies: Tally[]): Period {
  const sum = (key: keyof Counts): number => tallies.reduce((total, tally) => total + tally[key], 0);
  const counts = { rule: sum('rule'), grant: sum('grant'), people: sum('people'), other: sum('other') };
  const calls = counts.rule + counts.grant + counts.people + counts.other;
  const cards = sum('cards');
  const [medianWaitMs, slowWaitMs] = [waitQuantile(tallies, 0.5), waitQuantile(tallies, 0.9)];
  return {
    start,
    ...counts,
    calls,
    cards,
    cardsPer100: calls ? (100 * cards) / calls : undefined,
    medianWaitMs,
    slowWaitMs,
  };
}

interface Group {
  cause: CauseCount;
  calls: Call[];
  everDenied: boolean;
}

function addTo(groups: Map<string, Group>, record: ApprovalRecord): void {
  const { ask, presentation, status } = record;
  const [cause] = topCauses([
    { tool: ask.tool, isCommand: ask.facts.command !== undefined, cause: presentation.cause },
  ]);
  if (!cause) return;
  const key = `${cause.does} ${cause.what}`;
  const group = groups.get(key) ?? { cause: { ...cause, cards: 0 }, calls: [], everDenied: false };
  groups.set(key, group);
  group.cause.cards++;
  group.everDenied ||= status.settlement?.state !== 'approved' || status.edits !== undefined;
  // Rules never judge masked text, so a call with a mask is counted and proves no rule.
  const call = JSON.stringify(ask.facts).length <= LONGEST_CALL_CHARS ? rawCall(ask) : undefined;
  if (call) group.calls.push(call);
}

async function alwaysApproved({ store }: Engine, since: number, suggest: Suggest): Promise<AlwaysApproved[]> {
  const groups = new Map<string, Group>();
  let cursor: number | undefined;
  for (let read = 0; read < LATEST_CARDS; read += PAGE) {
    const { records, next } = await search(store, { since, cursor, limit: PAGE });
    for (const record of records.filter(isDecidedByPeople)) addTo(groups, record);
    if (next === undefined) break;
    cursor = next;
    await new Promise(setImmediate);
  }
  const often = [...groups.values()].filter(({ everDenied, cause }) => !everDenied && cause.cards > 1);
  const found: AlwaysApproved[] = [];
  for (const { cause, calls } of often.sort((a, b) => b.cause.cards - a.cause.cards).slice(0, 10)) {
    const rules = suggest(calls.slice(0, PAGE)).map(({ rule }) => rule);
    found.push({ ...cause, rules: rules.length > 0 ? rules : undefined });
    await new Promise(setImmediate);
  }
  return found;
}

export async function insightsOf(engine: Engine, query: InsightsQuery, suggest: Suggest): Promise<Insights> {
  const from = query.midnight - (query.days - 1) * DAY_MS;
  const tallies = await talliesBetween(engine.store, from - HOUR_MS, query.midnight + DAY_MS);
  // Where a day starts on the half hour, an hour counts for the day in which it ends.
  const dayOf = ({ hour }: Tally): number => Math.floor(((hour + 1) * HOUR_MS - 1 - from) / DAY_MS);
  const within = tallies.filter((tally) => dayOf(tally) >= 0 && dayOf(tally) < query.days);
  const days = Array.from({ length: query.days }, (_, day) =>
    periodOf(
      from + day * DAY_MS,
      within.filter((tally) => dayOf(tally) === day),
    ),
  );
  return { days, total: periodOf(from, within), alwaysApproved: await alwaysApproved(engine, from, suggest) };
}
