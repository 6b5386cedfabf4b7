// The tool `ask_user`, which the proxy serves itself, beside the server's own.

import { once } from 'node:events';
import type { JsonObject, QuestionRequest } from '../../api/types.ts';
import { isObject } from '../../base/canonical.ts';
import { type Clock, sleep } from '../../base/clock.ts';
import { CountersignError, messageOf } from '../../base/errors.ts';
import { answerLines, type Questioner } from '../../client/questions.ts';
import {
  METHOD_NOT_FOUND,
  type Message,
  type Reply,
  readReply,
  refusalLine,
  requestKeyOf,
  resultLine,
} from './json-rpc.ts';
import { Parking } from './parking.ts';
import { reportProgress } from './progress.ts';
import type { ToolCall } from './read-message.ts';
import { KEEP_FOR_RETRY_MS } from './ticket.ts';

export const ASK_USER = {
  name: 'ask_user',
  description:
    'Ask the person you work for a question on their phone, and wait for the answer. Use it when you need a choice or ' +
    'a fact that only they have. They can always type an answer of their own. An answer does not approve any tool call.',
  inputSchema: {
    type: 'object',
    properties: {
      question: { type: 'string', description: 'The whole question. They see nothing else of this conversation.' },
      options: { type: 'array', items: { type: 'string' }, maxItems: 10, description: 'Short answers to tap.' },
      multiple: { type: 'boolean', description: 'Whether several options may be chosen.' },
    },
    required: ['question'],
  },
  annotations: { readOnlyHint: true },
};

const CALL_AGAIN =
  'Nobody has answered yet. Call this tool again with exactly the same arguments to keep waiting. That does not ask twice.';
const AMENDED = ['initialize', 'server/discover', 'tools/list'];

/** A server's own tool of the same name could not be called, and is left out. */
function withOurTool({ method, params }: Message, { result, errorCode }: Reply): JsonObject | undefined {
  if (method !== 'tools/list') {
    return isObject(result?.capabilities)
      ? { ...result, capabilities: { tools: {}, ...result.capabilities } }
      : undefined;
  }
  const isFirstPage = params.cursor === undefined;
  // A server that has no tools refuses to list them.
  if (errorCode === METHOD_NOT_FOUND) return { tools: [ASK_USER], resultType: 'complete' };
  if (!Array.isArray(result?.tools)) return undefined;
  const theirs = result.tools.filter((tool) => !isObject(tool) || tool.name !== ASK_USER.name);
  return { ...result, tools: isFirstPage ? [...theirs, ASK_USER] : theirs };
}

export interface AskUserOptions {
  questioner: Questioner;
  /** How long a call is held before the client is told to call again. */
  holdMs: number;
  clock: Clock;
  toAgent(line: string): void;
  warn(text: string): void;
}

/** One question. It outlives the call that raised it when the client is told to call again. */
interface Asking {
  told: Promise<{ text: string; answered: boolean }>;
  withdraw(): Promise<unknown>;
}

export class AskUser {
  readonly #options: AskUserOptions;
  readonly #held = new Map<string, () => Promise<unknown>>();
  readonly #toldToCallAgain = new Parking<Asking>((asking) => asking.withdraw());
  /** The open requests whose replies we add to. */
  readonly #amended = new Map<string, Message>();

  constructor(options: AskUserOptions) {
    this.#options = options;
  }

  async start(call: ToolCall): Promise<void> {
    const { clock, holdMs, toAgent } = this.#options;
    const key = requestKeyOf(call.id);
    const asking = this.#toldToCallAgain.take(call.args) ?? this.#ask(call.args);
    const over = new AbortController();
    this.#held.set(key, () => {
      over.abort();
      return asking.withdraw();
    });
    const stopProgress = reportProgress(call, Promise.resolve(), clock, toAgent, 'Waiting for an answer');
    const told = await Promise.race([asking.told, sleep(clock, holdMs, over.signal)]);
    stopProgress();
    this.#held.delete(key);
    if (over.signal.aborted) return;
    over.abort();
    if (!told) this.#toldToCallAgain.put(call.args, asking, (taken) => this.#keep(asking, taken));
    if (told?.answered)
      toAgent(resultLine(call.id, { content: [{ type: 'text', text: told.text }], resultType: 'complete' }));
    else toAgent(refusalLine(call, told?.text ?? CALL_AGAIN));
  }

  /** Whether the call was ours. */
  cancel(key: string): boolean {
    return this.#held.get(key)?.() !== undefined;
  }

  async withdrawAll(): Promise<void> {
    await Promise.all([...[...this.#held.values()].map((giveUp) => giveUp()), this.#toldToCallAgain.clear()]);
  }

  sent(message: Message): void {
    const { method = '', id } = message;
    if (id !== undefined && AMENDED.includes(method)) this.#amended.set(requestKeyOf(id), message);
  }

  /** The server's message, with our tool added where that is due. */
  amend(line: Buffer): Buffer | string {
    const reply = this.#amended.size > 0 ? readReply(line) : undefined;
    const request = reply && this.#amended.get(reply.key);
    if (!reply || !request?.id) return line;
    this.#amended.delete(reply.key);
    const result = withOurTool(request, reply);
    return result ? resultLine(request.id, result) : line;
  }

  #ask({ question, options, multiple }: JsonObject): Asking {
    const withdrawal = new AbortController();
    const { signal } = withdrawal;
    // The daemon checks them, and names what is wrong.
    const request = { options: options ?? undefined, multiple: multiple ?? undefined } as Partial<QuestionRequest>;
    const told = this.#options.questioner.ask(question as string, { ...request, attached: true, signal }).then(
      ({ answer, message }) => ({
        text: answer ? answerLines(answer).join('\n') : (message ?? ''),
        answered: !!answer,
      }),
      (error) => ({ text: signal.aborted ? '' : this.#failureText(error), answered: false }),
    );
    return {
      told,
      withdraw() {
        withdrawal.abort();
        return told;
      },
    };
  }

  /** Resolves when the retry is `taken` up, or is no longer expected. */
  async #keep({ told }: Asking, taken: AbortSignal): Promise<void> {
    await Promise.race([told, once(taken, 'abort')]);
    await sleep(this.#options.clock, KEEP_FOR_RETRY_MS, taken);
  }

  #failureText(error: unknown): string {
    if (error instanceof CountersignError && error.code === 'bad-request') return `Not asked. ${error.message}`;
    this.#options.warn(messageOf(error));
    return 'No answer: countersign could not put the question to anyone. Tell the user.';
  }
}
