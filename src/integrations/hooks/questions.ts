import type { JsonObject, QuestionRequest } from '../../api/types.ts';
import type { Json } from '../../base/types.ts';
import { httpQuestions } from '../../client/http-gate.ts';
import { answerLines, type QuestionGate, waitForAnswer } from '../../client/questions.ts';
import { type HookTools, provenanceOf } from './before.ts';
import { answersOf, watchForDismissal } from './keyboard.ts';
import { fields, listOf, required, text } from './payload.ts';
import type { ToolUse } from './types.ts';

/**
 * Puts the questions of an open dialog to chat, one after another. Resolves to the answers by question, or to undefined
 * if one gets none, which leaves the dialog to the keyboard.
 */
export async function askInChat(use: ToolUse, tools: HookTools): Promise<JsonObject | undefined> {
  const { agent, prompts, deadline } = tools;
  const isDismissed = watchForDismissal();
  const daemon = httpQuestions(tools.transport);
  const gate: QuestionGate = {
    ...daemon,
    cancel: (id) => daemon.cancel(id, isDismissed() ? { answered: 'terminal' } : {}),
  };
  const { scope: _scope, ...provenance } = provenanceOf(use, agent);
  deadline.catchInterruptions();
  const signal = deadline.watch();
  const ids: string[] = [];
  const answers: [string, string][] = [];
  for (const request of listOf(use.input.questions).map(requestOf)) {
    const asked = await gate.ask({ ...request, ...provenance, maxWait: `${deadline.maxWaitMs}ms`, attached: true });
    ids.push(asked.id);
    prompts.write(use, { ids, areQuestions: true, isShown: true });
    const { answer } = await waitForAnswer(gate, asked, signal);
    if (!answer) return undefined;
    answers.push([request.question, answerLines(answer).join(', ')]);
  }
  if (answers.length === 0) return undefined;
  const byQuestion = Object.fromEntries(answers);
  prompts.noteTold(use, { allowed: true, answers: answersOf(byQuestion) });
  return byQuestion;
}

function requestOf(given: Json): QuestionRequest {
  const question = fields(given);
  return {
    question: required(question, 'question'),
    options: listOf(question.options)
      .map(fields)
      .map((option) => ({ label: required(option, 'label'), description: text(option.description) })),
    multiple: question.multiSelect === true,
  };
}
