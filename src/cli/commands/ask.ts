import { DURATION_HINT, parseDuration } from '../../base/duration.ts';
import { CountersignError } from '../../base/errors.ts';
import { httpQuestions } from '../../client/http-gate.ts';
import { answerLines, createQuestioner } from '../../client/questions.ts';
import { Transport } from '../../client/transport.ts';
import { exitCodeOf } from '../../integrations/child.ts';
import { onInterruption } from '../../integrations/interruption.ts';
import { warnOnStderr } from '../../integrations/refusal-text.ts';
import { sanitizeForCard } from '../../text/sanitize.ts';
import { EXIT } from '../exit-codes.ts';

export interface AskOptions {
  option?: string[];
  multiple?: boolean;
  maxWait?: string;
  json?: boolean;
}

/** `countersign ask`: asks the owners, prints the answer, and resolves to the exit code. */
export async function ask(question: string, { option, multiple, maxWait, json }: AskOptions): Promise<number> {
  if (maxWait !== undefined && parseDuration(maxWait) === undefined) {
    throw new CountersignError('bad-request', `For --max-wait, ${DURATION_HINT}.`);
  }
  const questioner = createQuestioner(httpQuestions(new Transport()));
  const interrupted = new AbortController();
  const { signal } = interrupted;
  const stopListening = onInterruption((name) => interrupted.abort(name));
  try {
    if (process.stderr.isTTY) warnOnStderr('Waiting for an answer.');
    const ended = await questioner.ask(question, { options: option, multiple, maxWait, attached: true, signal });
    if (json) console.log(JSON.stringify(ended));
    else if (ended.answer) {
      const text = answerLines(ended.answer).join('\n');
      console.log(process.stdout.isTTY ? sanitizeForCard(text) : text);
    } else warnOnStderr(sanitizeForCard(ended.message ?? ''));
    return ended.answer ? 0 : EXIT.notApproved;
  } catch (error) {
    if (signal.aborted) return exitCodeOf(signal.reason);
    throw error;
  } finally {
    stopListening();
  }
}
