import type { ServerResponse } from 'node:http';
import { z } from 'zod';
import { parseInput } from '../../api/schemas.ts';
import { formatIdentity } from '../../base/identity.ts';
import { MAX_BATCH } from '../../base/limits.ts';
import { isApproval, isPending, isVisibleTo, notFound } from '../../core/model/record.ts';
import type { Service } from '../../library/index.ts';
import { signOut, type Visitor } from './access.ts';
import { PAGE_ITEMS, searchHistory } from './history.ts';
import { cardItem, type Drawing, grantItem, historyItem } from './items.ts';
import { openQuestions } from './questions.ts';
import { reviewOf } from './review.ts';
import type { Watchers } from './watchers.ts';

/** One request of a signed-in owner. */
interface Visit extends Drawing {
  service: Service;
  watchers: Watchers;
  visitor: Visitor;
  session: string;
  response: ServerResponse;
}

type Call = (visit: Visit, body: unknown) => Promise<object>;

function call<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (visit: Visit, input: z.output<z.ZodObject<Shape, z.core.$strict>>) => Promise<object>,
): Call {
  const schema = z.strictObject(shape);
  return (visit, body) => run(visit, parseInput(schema, body ?? {}));
}

/** Drawing a card costs as much as its facts are long, so a page of huge ones ends early. */
const PAGE_CHARS = 1024 * 1024;

const id = z.string().max(64);
const shown = { approvalId: id, contentHash: z.string() };
const cursor = z.int().min(0).optional();

async function statusOf({ views, engine, service, visitor }: Visit): Promise<object> {
  const { auditSeq, paused, open } = await engine.store.head();
  return {
    seen: auditSeq,
    now: engine.clock.now(),
    you: formatIdentity(visitor.who),
    paused,
    waiting: Object.values(open).reduce((sum, count) => sum + count, 0),
    language: views.language,
    bots: service.bots().map(({ account, ...health }) => ({ ...health, name: account?.name })),
  };
}

/** What the page can ask, each at `POST /console/api/<name>`, so that no search lands in a proxy's access log. */
export const CALLS: Record<string, Call> = {
  watch: call({ page: id, seen: z.int() }, async (visit, { page, seen }) => {
    await visit.watchers.watch(visit.visitor, visit.session + page, seen, visit.response);
    return statusOf(visit);
  }),

  leave: call({ page: id }, async ({ watchers, session }, { page }) => {
    watchers.leave(session + page);
    return {};
  }),

  open: call({ cursor }, async (visit, { cursor: beforeSeq }) => {
    const { store } = visit.engine;
    const [newest] = await store.shown({ which: 'open', limit: 1 });
    const records = await store.shown({ which: 'open', beforeSeq, limit: PAGE_ITEMS + 1 });
    let chars = 0;
    const page = records.slice(0, PAGE_ITEMS).filter(({ ask }) => {
      if (chars > PAGE_CHARS) return false;
      chars += JSON.stringify(ask.facts).length;
      return true;
    });
    return {
      items: page.filter(isApproval).map((record) => cardItem(visit, record, 'listed')),
      newer: newest !== undefined && newest.seq >= (beforeSeq ?? Infinity),
      here: page[0] && page[0].seq + 1,
      next: records.length > page.length ? page.at(-1)?.seq : undefined,
    };
  }),

  card: call({ id }, async (visit, input) => {
    const record = await visit.engine.store.approval(input.id);
    if (!isVisibleTo(() => true, record)) throw notFound();
    return cardItem(visit, record, 'whole');
  }),

  answer: call(
    {
      approvalId: id,
      contentHash: z.string(),
      decision: z.enum(['approve', 'deny', 'allow-hour', 'allow-always']),
      note: z.string().max(1000).optional(),
    },
    ({ engine, seat }, answer) =>
      engine.write(async (writer) => {
        const result = await writer.answer(seat, answer);
        const record = await writer.tx.approval(answer.approvalId);
        return { ...result, waits: record !== undefined && isPending(record) };
      }),
  ),

  edit: call({ ...shown, argument: z.string(), value: z.string() }, ({ engine, seat }, editing) =>
    engine.write((writer) => writer.edit(seat, editing)),
  ),

  review: call({ id }, async (visit, input) => {
    const record = await visit.engine.store.approval(input.id);
    if (!isVisibleTo(() => true, record)) throw notFound();
    return reviewOf(visit, record);
  }),

  'answer-all': call(
    { listed: z.array(z.strictObject(shown)).max(MAX_BATCH), decision: z.enum(['approve', 'deny']) },
    async ({ engine, seat }, answer) => ({ results: await engine.write((writer) => writer.answerAll(seat, answer)) }),
  ),

  questions: call({ cursor }, (visit, input) => openQuestions(visit, input.cursor)),

  /** `choices` are indexes of the options. */
  'answer-question': call(
    { id, choices: z.array(z.int()).max(10).default([]), text: z.string().max(4000).optional() },
    ({ engine, seat }, answer) => engine.write((writer) => writer.answerQuestion(seat, answer)),
  ),

  /** The page has shown a notice that takes no reply. */
  'notice-seen': call({ id }, async ({ engine }, input) => {
    await engine.write((writer) => writer.reportDelivered(input.id));
    return {};
  }),

  history: call({ text: z.string().trim().max(200).default(''), cursor }, async (visit, input) => {
    const { records, next } = await searchHistory(visit.engine.store, input.text, input.cursor);
    return { items: records.map((record) => historyItem(visit, record)), next };
  }),

  grants: call({ cursor }, async (visit, { cursor: start = 0 }) => {
    const grants = (await visit.engine.listGrants()).reverse();
    const end = start + PAGE_ITEMS;
    return {
      items: grants.slice(start, end).map((grant) => grantItem(visit, grant)),
      next: end < grants.length ? end : undefined,
    };
  }),

  revoke: call({ id }, async ({ engine, seat }, input) => ({ revoked: await engine.revokeGrant(input.id, seat) })),

  pause: call({ paused: z.boolean() }, async ({ engine, seat }, { paused }) => {
    await engine.setPaused(paused, seat);
    return { paused };
  }),

  'sign-out': call({}, async ({ engine, session }) => {
    await signOut(engine, session);
    return {};
  }),
};
