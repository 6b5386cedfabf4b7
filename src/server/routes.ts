// The daemon's HTTP face: the agents' API is this table, and server.ts puts it beside the console, health and metrics.
import {
  approvalSchema,
  askedSchema,
  askSchema,
  cancelQuerySchema,
  claimedSchema,
  claimSchema,
  endedSchema,
  finishSchema,
  holderSchema,
  listQuerySchema,
  pageSchema,
  releaseSchema,
} from '../api/schemas.ts';
import { sessionReceiptSchema, sessionReportSchema } from '../api/session-schemas.ts';
import { answerAsk } from './answer-ask.ts';
import { streamEvents } from './event-stream.ts';
import { QUESTION_ROUTES } from './question-routes.ts';
import { type Route, route, waiting, waitQuery } from './route.ts';

/** The agents' API. The server and the OpenAPI document are both made from this table. */
export const ROUTES: Route[] = [
  route({
    name: 'askApproval',
    method: 'POST',
    url: '/v1/approvals',
    summary: 'Ask. The same session, turn and callId give the same approval (200 in place of 201).',
    body: askSchema,
    query: waitQuery,
    answers: askedSchema,
    creates: true,
    handle: answerAsk,
  }),
  route({
    name: 'listApprovals',
    method: 'GET',
    url: '/v1/approvals',
    summary: "List this agent's approvals, newest first.",
    query: listQuerySchema,
    answers: pageSchema,
    handle: ({ gate, query }) => gate.list(query),
  }),
  route({
    name: 'getApproval',
    method: 'GET',
    url: '/v1/approvals/:id',
    summary: 'Read an approval, or wait for it to settle.',
    query: waitQuery,
    answers: approvalSchema,
    handle: (exchange) => exchange.gate.get(exchange.id, waiting(exchange)),
  }),
  route({
    name: 'cancelApproval',
    method: 'POST',
    url: '/v1/approvals/:id/cancel',
    summary: 'Withdraw the card, or revoke the lease if nobody is running the call.',
    query: cancelQuerySchema,
    answers: approvalSchema,
    handle: ({ gate, id, query }) => (query.answered ? gate.answeredAtTerminal(id, query.outcome) : gate.cancel(id)),
  }),
  route({
    name: 'claimApproval',
    method: 'POST',
    url: '/v1/approvals/:id/claim',
    summary: 'Take the lease. One caller wins, and only for the very call that was approved.',
    body: claimSchema,
    answers: claimedSchema,
    handle: ({ gate, id, body }) => gate.claim(id, body),
  }),
  route({
    name: 'renewClaim',
    method: 'POST',
    url: '/v1/approvals/:id/renew',
    summary: 'Say that the call is still running.',
    body: holderSchema,
    answers: approvalSchema,
    handle: ({ gate, id, body }) => gate.renew(id, body.claimId),
  }),
  route({
    name: 'releaseClaim',
    method: 'POST',
    url: '/v1/approvals/:id/release',
    summary: 'Say that the call did not run. Without `changed`, it can be claimed again.',
    body: releaseSchema,
    answers: approvalSchema,
    handle: ({ gate, id, body }) => gate.release(id, body.claimId, body.changed),
  }),
  route({
    name: 'finishClaim',
    method: 'POST',
    url: '/v1/approvals/:id/finish',
    summary: 'Say how the call ended. This consumes the lease.',
    body: finishSchema,
    answers: approvalSchema,
    handle: ({ gate, id, body }) => gate.finish(id, body.claimId, body.result),
  }),
  ...QUESTION_ROUTES,
  route({
    name: 'reportSession',
    method: 'POST',
    url: '/v1/sessions',
    summary: 'Say how a coding session stands. The end of a turn may become a notice.',
    body: sessionReportSchema,
    answers: sessionReceiptSchema,
    handle: ({ gate, body }) => gate.reportSession(body),
  }),
  route({
    name: 'endTurn',
    method: 'POST',
    url: '/v1/turns/:id/end',
    summary: 'Cancel what a turn still waits for, and refuse what it asks later.',
    query: listQuerySchema.pick({ sessionId: true }),
    answers: endedSchema,
    handle: async ({ gate, id, query }) => ({ cancelled: await gate.endTurn(id, query.sessionId) }),
  }),
  route({
    name: 'streamEvents',
    method: 'GET',
    url: '/v1/events',
    summary: 'Hear approval:created and approval:settled, as server-sent events. It resumes after Last-Event-ID.',
    answers: 'events',
    async handle({ gate, reply, hold }) {
      const signal = hold();
      const stream = await gate.events(signal, reply.request.headers['last-event-id']?.toString());
      await streamEvents(reply, { ...stream, signal });
    },
  }),
];
