import type { Clock } from '../../base/clock.ts';
import type { ToolCall } from './read-message.ts';

const EVERY_MS = 5000;
// Progress must rise, and a server may start from 0, so ours comes up to that from just below.
const STEP = 2 ** -30;

/** From `start` on, tells a client that asked for progress that its call is waiting. Returns a function that stops. */
export function reportProgress(
  { progressToken }: ToolCall,
  start: Promise<unknown>,
  clock: Clock,
  toAgent: (line: string) => void,
  message = 'Waiting for approval',
): () => void {
  let stopped = progressToken === undefined;
  let stopTimer: (() => void) | undefined;
  function beat(count: number): void {
    if (stopped) return;
    const params = `"progressToken":${progressToken},"progress":${-STEP / count},"message":"${message}"`;
    toAgent(`{"jsonrpc":"2.0","method":"notifications/progress","params":{${params}}}\n`);
    stopTimer = clock.after(EVERY_MS, () => beat(count + 1));
  }
  void start.then(() => beat(1));
  return () => {
    stopped = true;
    stopTimer?.();
  };
}
