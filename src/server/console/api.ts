import type { ServerResponse } from 'node:http';
import { z } from 'zod';
import { parseInput } from '../../api/schemas.ts';
import { formatIdentity } from '../../base/identity.ts';
import { MAX_BATCH } from '../../base/limits.ts';
import type { Language } from '../../chat-surface/views/languages.ts';
import type { Shown } from '../../core/model/answer.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import { isPending, notFound } from '../../core/model/record.ts';
import type { Reader } from '../../core/model/store-port.ts';
import { type History, MOST_DAYS } from '../../history/index.ts';
import type { Service } from '../../library/index.ts';
import { signOut, signOutEverywhere, type Visitor } from './access.ts';
import { historyFilters, historyPage, insightsPage } from './history.ts';
import { cardOf, type Drawing, grantEntry, sessionEntry, stampOf } from './items.ts';
import { openList, waitingOf } from './open.ts';
import type { Api, Input, Output, Status } from './protocol.ts';
import { reviewOf } from './review.ts';
import type { Watchers } from './watchers.ts';

/** One request of a signed-in owner. */
interface Visit extends Drawing {
  service: Service;
  watchers: Watchers;
  history: History;
  visitor: Visitor;
  session: string;
  response: ServerResponse;
}

interface Call<Given, Answer> {
  (visit: Visit, body: unknown): Promise<Answer>;
  /** Never set. It lets the compiler check that the schema takes what the page sends. */
  takes?: (given: Given) => void;
}

function call<Shape extends z.ZodRawShape, Answer>(
  shape: Shape,
  run: (visit: Visit, input: z.output<z.ZodObject<Shape, z.core.$strict>>) => Promise<Answer>,
): Call<z.input<z.ZodObject<Shape, z.core.$strict>>, Answer> {
  const schema = z.strictObject(shape);
  return (visit, body) => run(visit, parseInput(schema, body ?? {}));
}

const MOST_LISTED = 1000;

const id = z.string().max(64);
const shown = { approvalId: id, contentHash: z.string() };
const text = z.string().trim().max(200).optional();
const name = z.string().optional();
const count = z.int().min(0);
const limit = z.int().min(1).max(MOST_LISTED).default(50);

async function statusOf({ views, engine, service, visitor }: Visit): Promise<Status> {
  const head = await engine.store.head();
  return {
    seen: head.auditSeq,
    now: engine.clock.now(),
    you: formatIdentity(visitor.who),
    paused: head.paused,
    waiting: waitingOf(head),
    language: views.language as Language,
    bots: service.bots().map(({ account, sending, ...health }) => ({
      ...health,
      name: account?.name,
      // A bot that hears taps and can send no card is of no use either.
      connected: health.connected && sending?.works !== false,
      problem: health.problem ?? sending?.problem,
    })),
  };
}

async function recordOf({ engine }: Visit, approvalId: string): Promise<ApprovalRecord> {
  const record = await engine.store.approval(approvalId);
  if (!record || record.status.discarded) throw notFound();
  return record;
}

async function anyWaits(reader: Reader, answered: Shown[]): Promise<boolean> {
  for (const { approvalId } of answered) {
    const record = await reader.approval(approvalId);
    if (record && isPending(record)) return true;
  }
  return false;
}

/** What the page can ask, each at `POST /console/api/<name>`, so that no search lands in a proxy's access log. */
export const CALLS: { [Name in keyof Api]: Call<Input<Name>, Output<Name>> } = {
  status: call({}, statusOf),

  watch: call({ page: id, seen: z.int() }, async (visit, { page, seen }) => {
    await visit.watchers.watch(visit.visitor, visit.session + page, seen, visit.response);
    return statusOf(visit);
  }),

  leave: call({ page: id }, async ({ watchers, session }, { page }) => {
    watchers.leave(session + page);
    return {};
  }),

  open: call({ text, agent: name, project: name, limit }, openList),

  card: call({ id, known: z.string().optional() }, async (visit, input) => {
    const record = await recordOf(visit, input.id);
    return { card: stampOf(visit, record) === input.known ? undefined : await cardOf(visit, record) };
  }),

  answer: call(
    {
      ...shown,
      decision: z.enum(['approve', 'deny', 'allow-hour', 'allow-always']),
      note: z.string().max(1000).optional(),
    },
    ({ engine, seat }, answer) =>
      engine.write(async (writer) => ({
        ...(await writer.answer(seat, answer)),
        waits: await anyWaits(writer.tx, [answer]),
      })),
  ),

  edit: call({ ...shown, argument: z.string(), value: z.string() }, ({ engine, seat }, editing) =>
    engine.write((writer) => writer.edit(seat, editing)),
  ),

  review: call({ id }, async (visit, input) => reviewOf(visit, await recordOf(visit, input.id))),

  'answer-all': call(
    { listed: z.array(z.strictObject(shown)).max(MAX_BATCH), decision: z.enum(['approve', 'deny']) },
    ({ engine, seat }, answer) =>
      engine.write(async (writer) => ({
        results: await writer.answerAll(seat, answer),
        waits: await anyWaits(writer.tx, answer.listed),
      })),
  ),

  'answer-question': call(
    { id, choices: z.array(z.int()).max(10).default([]), text: z.string().max(4000).optional() },
    ({ engine, seat }, answer) => engine.write((writer) => writer.answerQuestion(seat, answer)),
  ),

  'notice-seen': call({ id }, async ({ engine }, input) => {
    await engine.write((writer) => writer.reportDelivered(input.id));
    return {};
  }),

  history: call(
    {
      text,
      person: name,
      agent: name,
      outcome: z
        .enum([
          'approved',
          'denied',
          'expired',
          'cancelled',
          'succeeded',
          'failed',
          'handed-off',
          'never-ran',
          'unknown',
        ])
        .optional(),
      since: count.optional(),
      until: count.optional(),
      all: z.boolean().optional(),
      cursor: count.optional(),
    },
    historyPage,
  ),

  'history-filters': call({}, historyFilters),

  insights: call({ days: z.int().min(1).max(MOST_DAYS), midnight: count }, insightsPage),

  grants: call({ limit }, async (visit, input) => {
    const grants = (await visit.engine.listGrants()).reverse();
    const items = grants.slice(0, input.limit).map((grant) => grantEntry(visit, grant));
    return { items, more: grants.length > items.length };
  }),

  revoke: call({ ids: z.array(id).max(MOST_LISTED) }, async ({ engine, seat }, { ids }) => ({
    revoked: await engine.revokeGrants((grant) => ids.includes(grant.id), seat),
  })),

  sessions: call({}, async (visit) => ({
    items: (await visit.engine.sessions.list()).map((session) => sessionEntry(visit, session)),
  })),

  pause: call({ paused: z.boolean() }, async ({ engine, seat }, { paused }) => {
    await engine.setPaused(paused, seat);
    return {};
  }),

  'sign-out': call({ everywhere: z.boolean().optional() }, async ({ engine, session, visitor }, { everywhere }) => {
    await (everywhere ? signOutEverywhere(engine, visitor) : signOut(engine, session));
    return {};
  }),
};
