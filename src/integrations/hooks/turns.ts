// Tells the daemon how a session stands. The daemon decides who hears of it, and when.

import { readFileSync, statSync, watchFile } from 'node:fs';
import { attempt } from '../../base/errors.ts';
import { httpQuestions, reportSession } from '../../client/http-gate.ts';
import { waitForAnswer } from '../../client/questions.ts';
import { type HookTools, sessionFields } from './before.ts';
import type { HookEvent, Turn } from './types.ts';

const LONGEST_TEXT = 500_000;
const TRANSCRIPT_LOOK_EVERY_MS = 250;
/** Some agents report a reply as a new prompt. By this we know that nobody typed it there. */
const FROM_CHAT = 'The user replied from chat: ';

/** Resolves to what the agent should go on with, if a person replied in chat. */
export async function reportTurn(
  turn: Extract<HookEvent, { type: 'turn' }>,
  { agent, transport, deadline }: HookTools,
): Promise<string | undefined> {
  const { event, text, canGoOn } = turn;
  const session = sessionFields(turn, agent);
  if (event === 'typed' || event === 'resumed') {
    await reportSession(transport, { ...session, event: text?.includes(FROM_CHAT) ? 'resumed' : event });
    return undefined;
  }
  deadline.catchInterruptions();
  if (turn.interruption) stopAt(turn.interruption);
  const { notice } = await reportSession(transport, {
    ...session,
    event,
    text: text?.slice(0, LONGEST_TEXT),
    attended: agent.isAttended(process.env),
    replyWithin: canGoOn ? `${deadline.maxWaitMs}ms` : undefined,
    replyLimit: agent.replyLimit,
  });
  if (!notice) return undefined;
  const { answer } = await waitForAnswer(httpQuestions(transport), notice, deadline.watch());
  if (!answer?.text) return undefined;
  // The reply must reach the agent even if this does not reach the daemon.
  await reportSession(transport, { ...session, event: 'resumed' }).catch(() => {});
  return FROM_CHAT + answer.text;
}

/** Gives this process the signal that its agent does not send. */
function stopAt({ transcript, mark }: NonNullable<Turn['interruption']>): void {
  const start = attempt(() => statSync(transcript).size);
  watchFile(transcript, { interval: TRANSCRIPT_LOOK_EVERY_MS }, () => {
    if (attempt(() => readFileSync(transcript).includes(mark, start))) process.emit('SIGINT');
  });
}
