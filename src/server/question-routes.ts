import { askQuestionSchema, closeQuerySchema, noticeSchema, questionSchema } from '../api/question-schemas.ts';
import type { NoticeRequest, QuestionRequest, QuestionView } from '../api/types.ts';
import { type Exchange, type Route, route, waiting, waitQuery } from './route.ts';

async function put(exchange: Exchange<QuestionRequest | NoticeRequest, { wait?: number }>): Promise<QuestionView> {
  const { view, created } = await exchange.gate.questions.put(exchange.body, waiting(exchange));
  exchange.reply.code(created ? 201 : 200);
  return view;
}

export const QUESTION_ROUTES: Route[] = [
  route({
    name: 'askQuestion',
    method: 'POST',
    url: '/v1/questions',
    summary: 'Ask a person a question. Its answer permits nothing.',
    body: askQuestionSchema,
    query: waitQuery,
    answers: questionSchema,
    creates: true,
    handle: put,
  }),
  route({
    name: 'sendNotice',
    method: 'POST',
    url: '/v1/notices',
    summary: 'Tell a person something. Read or cancel it as a question.',
    body: noticeSchema,
    query: waitQuery,
    answers: questionSchema,
    creates: true,
    handle: put,
  }),
  route({
    name: 'getQuestion',
    method: 'GET',
    url: '/v1/questions/:id',
    summary: 'Read a question or a notice, or wait for it to end.',
    query: waitQuery,
    answers: questionSchema,
    handle: (exchange) => exchange.gate.questions.get(exchange.id, waiting(exchange)),
  }),
  route({
    name: 'cancelQuestion',
    method: 'POST',
    url: '/v1/questions/:id/cancel',
    summary: 'Close a question or a notice that is still open.',
    query: closeQuerySchema,
    answers: questionSchema,
    handle: ({ gate, id, query }) => gate.questions.cancel(id, query.answered),
  }),
];
