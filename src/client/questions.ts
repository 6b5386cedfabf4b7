import type { NoticeRequest, QuestionRequest, QuestionView } from '../api/types.ts';
import { CountersignError } from '../base/errors.ts';
import type { WaitOptions } from './gate.ts';
import { waitUntilSettled } from './waiting.ts';

export type { QuestionView };

/** The steps of a question or a notice. Each makes one attempt, and fails with a `CountersignError`. */
export interface QuestionGate {
  ask(request: QuestionRequest): Promise<QuestionView>;
  notify(request: NoticeRequest): Promise<QuestionView>;
  get(id: string, options?: WaitOptions): Promise<QuestionView>;
  /** Closes the card. With `answered`, it says that the answer was given at the terminal. */
  cancel(id: string, options?: { answered?: 'terminal' }): Promise<QuestionView>;
}

interface Abortable {
  /** Aborting closes the card, and rejects with the signal's reason. */
  signal?: AbortSignal;
}

export type QuestionOptions = Omit<QuestionRequest, 'question'> & Abortable;
export type NoticeOptions = Omit<NoticeRequest, 'text'> & Abortable;

/** Anything that can reach a person with words: the embedded library, or a client of the daemon. */
export interface Questioner {
  /**
   * Asks a person, and resolves once they have answered or never will. An answer permits nothing: use `guard` for that.
   *
   * @example
   * const { answer, message } = await countersign.ask('Which region?', { options: ['eu', 'us'] });
   * console.log(answer ? (answer.text ?? answer.choices[0]) : message);
   */
  ask(question: string, options?: QuestionOptions): Promise<QuestionView>;
  /** Tells a person, and resolves once that is delivered or cannot be. With `reply`, it waits for one as `ask` does. */
  notify(text: string, options?: NoticeOptions): Promise<QuestionView>;
}

/** Waits for a question that has been asked, through restarts of the daemon. */
export function waitForAnswer(gate: QuestionGate, asked: QuestionView, signal?: AbortSignal): Promise<QuestionView> {
  return waitUntilSettled(gate, asked, { signal }).catch((error) => {
    throw signal?.aborted ? signal.reason : error;
  });
}

export function createQuestioner(gate: QuestionGate): Questioner {
  return {
    async ask(question, options = {}) {
      if (Array.isArray(options)) {
        throw new CountersignError('bad-request', "Name the list: ask(question, { options: ['a', 'b'] }).");
      }
      const { signal, ...rest } = options;
      signal?.throwIfAborted();
      return waitForAnswer(gate, await gate.ask({ ...rest, question }), signal);
    },
    async notify(text, { signal, ...rest } = {}) {
      signal?.throwIfAborted();
      return waitForAnswer(gate, await gate.notify({ ...rest, text }), signal);
    },
  };
}

/** An answer as text: each chosen label, then what was typed. */
export function answerLines({ choices, text }: NonNullable<QuestionView['answer']>): string[] {
  return text === null ? choices : [...choices, text];
}
