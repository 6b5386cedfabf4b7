// `countersign/client`: the HTTP client. The rest of this folder takes a call through a `Gate` (ask, wait, claim, run,
// finish) for every door. A hook loads it, so it imports nothing heavy: no zod, and no server code.
import type { ApprovalEvent, ApprovalPage, Asked, AskRequest, ListQuery, QuestionView } from '../api/types.ts';
import { type EventOptions, subscribe } from './events.ts';
import { firstClaimsOnly } from './first-claims.ts';
import type { AskOptions, Gate } from './gate.ts';
import { createGuard, type Guardian } from './guard.ts';
import { endTurn, httpGate, httpQuestions, listApprovals } from './http-gate.ts';
import { createQuestioner, type Questioner, type QuestionGate, type QuestionOptions } from './questions.ts';
import { type ConnectOptions, Transport } from './transport.ts';

export type * from '../api/types.ts';
export { CountersignError, type ErrorCode } from '../base/errors.ts';
export type { Gate, WaitOptions } from './gate.ts';
export type { CallContext, CallOptions, Guarded, Guardian, GuardOptions } from './guard.ts';
export type { NoticeOptions, Questioner, QuestionGate, QuestionOptions } from './questions.ts';
export { NotApprovedError, type RefusalSource } from './refusal.ts';
export type { ConnectOptions, EventOptions };

/** A client of the daemon: `guard`, and each step of the HTTP API by itself. */
export interface Client extends Guardian, Gate, Questioner {
  /** With a text, it asks a question and waits for the answer. With an object, it is the first step of an approval. */
  ask: Questioner['ask'] & Gate['ask'];
  /** Each step of a question or a notice by itself. */
  questions: QuestionGate;
  /** One page of this agent's approvals. */
  list(query?: ListQuery): Promise<ApprovalPage>;
  /** Cancels what a turn still waits for. */
  endTurn(turnId: string, options?: { sessionId?: string }): Promise<void>;
  /** Resolves once subscribed: `for await (const { event, approval } of await client.events())`. */
  events(options?: EventOptions): Promise<AsyncIterable<ApprovalEvent>>;
  /** Ends the open connections. A process can exit without it. */
  close(): void;
}

/**
 * A client of the daemon at `url`, by default the local one. Nothing is sent until the first call.
 *
 * @example
 * const deploy = connect().guard('deploy', (args: { env: string }) => ship(args.env));
 * await deploy({ env: 'prod' });
 */
export function connect(options: ConnectOptions = {}): Client {
  const transport = new Transport(options);
  const gate = httpGate(transport);
  const steps = firstClaimsOnly(gate);
  const questions = httpQuestions(transport);
  const questioner = createQuestioner(questions);

  function ask(question: string, options?: QuestionOptions): Promise<QuestionView>;
  function ask(request: AskRequest, options?: AskOptions): Promise<Asked>;
  function ask(what: string | AskRequest, options?: QuestionOptions & AskOptions): Promise<QuestionView | Asked> {
    return typeof what === 'object' ? steps.ask(what, options) : questioner.ask(what, options);
  }

  return {
    ...steps,
    ask,
    notify: questioner.notify,
    questions,
    guard: createGuard(gate),
    list: (query) => listApprovals(transport, query),
    endTurn: (turnId, { sessionId } = {}) => endTurn(transport, turnId, sessionId),
    events: (options) => subscribe(transport, options),
    close: () => transport.close(),
  };
}
