import type { ServerResponse } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import { gistOf } from '../../chat-surface/views/action.ts';
import { entriesOf } from '../../chat-surface/views/files.ts';
import { headlineOf } from '../../chat-surface/views/headline.ts';
import { glimpse } from '../../chat-surface/views/reveal.ts';
import { literal, spansOf } from '../../chat-surface/views/spans.ts';
import type { Words } from '../../chat-surface/views/words.ts';
import { toApproval } from '../../core/model/approval.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import { isPending } from '../../core/model/record.ts';
import type { Head, Reader } from '../../core/model/store-port.ts';
import { type Drawing, isQueued } from './items.ts';
import type { OpenFilter, OpenList, Row } from './protocol.ts';

/** With more open than this, a list without a filter reads only those that are due first. */
const MOST_READ = 500;
/** Each may be megabytes. */
const READ_AT_ONCE = 8;
const LONGEST_TURN_MS = 10;
const LONGEST_GIST = 120;
const LONGEST_NAME = 200;

export function waitingOf({ open }: Head): number {
  return Object.values(open).reduce((sum, count) => sum + count, 0);
}

/** Other work gets its turn in between, however long the reader takes over each. */
async function* openRecords(store: Reader, most: number): AsyncGenerator<ApprovalRecord> {
  const tooMany = waitingOf(await store.head()) > most;
  const ids = tooMany ? (await store.soonestDue(most)).map(({ id }) => id) : (await store.live('all')).reverse();
  let turnEndsAt = 0;
  for (let start = 0; start < ids.length; start += READ_AT_ONCE) {
    const slice = await Promise.all(ids.slice(start, start + READ_AT_ONCE).map((id) => store.approval(id)));
    for (const record of slice) {
      if (performance.now() > turnEndsAt) {
        await setImmediate();
        turnEndsAt = performance.now() + LONGEST_TURN_MS;
      }
      if (record && isPending(record)) yield record;
    }
  }
}

function rowOf(record: ApprovalRecord, words: Words): Row {
  const approval = toApproval(record);
  const { id, tool, project } = approval;
  const { question } = record.ask;
  const agent = glimpse(approval.agent, LONGEST_NAME);
  const gist = question ? question.text : gistOf(approval);
  return {
    id,
    title: question
      ? spansOf(
          question.kind === 'notice' ? '💬 ' : '❓ ',
          words.around(`question.title.${question.kind}`, { agent: [literal(agent)] }),
        )
      : headlineOf(approval, words),
    gist: glimpse(gist === tool ? JSON.stringify(approval.facts.params) : gist, LONGEST_GIST),
    agent,
    project: project && glimpse(project, LONGEST_NAME),
    expiresAt: isQueued(record) ? undefined : approval.expiresAt,
  };
}

function says(record: ApprovalRecord, { title, project }: Row, wanted: string[]): boolean {
  const { question } = record.ask;
  const texts = [
    record.id,
    project,
    question?.text,
    ...(question?.options ?? []).map(({ label }) => label),
    ...title.map((span) => 'text' in span && span.text),
    ...entriesOf(toApproval(record)).flatMap(({ name, text }) => [name, text]),
  ];
  const said = texts.filter(Boolean).join('\n').toLowerCase();
  return wanted.every((word) => said.includes(word));
}

/** Requests, questions and notices that wait: the nearest expiry first, then the queued in their order of arrival. */
export async function openList(
  { engine, words, response }: Drawing & { response: ServerResponse },
  filter: OpenFilter & { limit: number },
): Promise<OpenList> {
  const { text = '', agent, project, limit } = filter;
  const wanted = text.toLowerCase().split(/\s+/).filter(Boolean);
  const [agents, projects] = [new Set<string>(), new Set<string>()];
  const rows: Row[] = [];
  const most = text || agent || project ? Infinity : Math.max(MOST_READ, limit + 1);
  for await (const record of openRecords(engine.store, most)) {
    // Each letter typed into the search drops the one before.
    if (response.destroyed) break;
    const row = rowOf(record, words);
    agents.add(row.agent);
    if (row.project) projects.add(row.project);
    const fits = (!agent || row.agent === agent) && (!project || row.project === project);
    if (fits && (wanted.length === 0 || says(record, row, wanted))) rows.push(row);
  }
  rows.sort((a, b) => (a.expiresAt ?? Number.MAX_SAFE_INTEGER) - (b.expiresAt ?? Number.MAX_SAFE_INTEGER));
  return {
    rows: rows.slice(0, limit),
    more: rows.length > limit,
    agents: [...agents].sort().map((value) => ({ value, label: value })),
    projects: [...projects].sort().map((value) => ({ value, label: value })),
  };
}
