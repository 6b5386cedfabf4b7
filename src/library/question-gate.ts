import { askQuestionSchema, noticeSchema } from '../api/question-schemas.ts';
import { parseInput } from '../api/schemas.ts';
import type { AskRequest, NoticeRequest, QuestionRequest, QuestionView } from '../api/types.ts';
import type { JsonObject } from '../base/types.ts';
import type { WaitOptions } from '../client/gate.ts';
import type { QuestionGate } from '../client/questions.ts';
import type { Engine, Request } from '../core/engine.ts';
import type { ApprovalRecord, Question } from '../core/model/format.ts';
import { chosenLabels, questionEnding, whyUnanswered } from '../core/model/question.ts';
import type { Target } from '../core/model/record.ts';

function toView(record: ApprovalRecord): QuestionView {
  const { reply, settlement, expiresAt } = record.status;
  const { state, source = null } = questionEnding(record.status);
  return {
    id: record.id,
    state,
    answer: reply ? { choices: chosenLabels(record), text: reply.text ?? null } : null,
    by: settlement?.by ? { ...settlement.by } : null,
    source,
    message: whyUnanswered(record) ?? null,
    createdAt: record.ask.createdAt,
    expiresAt,
  };
}

function questionOf(input: QuestionRequest | NoticeRequest): Question {
  if ('text' in input) return { kind: 'notice', text: input.text, options: [], takesReply: input.reply || undefined };
  const options = (input.options ?? []).map((option) => (typeof option === 'string' ? { label: option } : option));
  const multiple = (input.multiple && options.length > 0) || undefined;
  return { kind: 'question', text: input.question, options, multiple };
}

/** One agent's questions and notices. Approvals do not exist for it. Its input is already checked. */
export class AgentQuestions {
  readonly #engine: Engine;
  readonly #agentKey: string;
  readonly #toRequest: (input: AskRequest) => Request;

  constructor(engine: Engine, agentKey: string, toRequest: (input: AskRequest) => Request) {
    this.#engine = engine;
    this.#agentKey = agentKey;
    this.#toRequest = toRequest;
  }

  /** `awaited`: it ends with this process. Otherwise it waits in the store. */
  async put(
    input: QuestionRequest | NoticeRequest,
    { waitMs = 0, signal, awaited }: WaitOptions & { awaited?: boolean } = {},
  ): Promise<{ view: QuestionView; created: boolean }> {
    const question = questionOf(input);
    const args: JsonObject = { question: JSON.stringify(question) };
    const request = { ...this.#toRequest({ ...input, tool: question.kind, args }), question, awaited };
    const { record, created } = await this.#engine.ask(request, { waitMs, signal });
    return { view: toView(record), created };
  }

  async get(id: string, { waitMs = 0, signal }: WaitOptions = {}): Promise<QuestionView> {
    return toView(await this.#engine.get(this.#target(id), { waitMs, signal }));
  }

  async cancel(id: string, answered?: 'terminal'): Promise<QuestionView> {
    const target = this.#target(id);
    return toView(await (answered ? this.#engine.answeredAtTerminal(target) : this.#engine.cancel(target)));
  }

  #target(id: string): Target {
    return { id, question: true, sees: (ask) => ask.keys.agent === this.#agentKey };
  }
}

/** The steps of a question inside this process. */
export function localQuestions(engine: Engine, questions: AgentQuestions, onAwait: () => void): QuestionGate {
  const put = async (input: QuestionRequest | NoticeRequest): Promise<QuestionView> =>
    (await questions.put(input, { awaited: true })).view;
  return {
    ask: async (request) => put(parseInput(askQuestionSchema, request)),
    notify: async (request) => put(parseInput(noticeSchema, request)),
    get(id, options) {
      onAwait();
      // Stopping has cancelled it, and the store still says how.
      return engine.isRunning ? questions.get(id, options) : questions.cancel(id);
    },
    cancel: (id) => questions.cancel(id),
  };
}
