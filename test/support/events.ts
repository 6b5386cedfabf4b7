import { onTestFinished } from 'vitest';
import type { AgentGate } from '../../src/library/index.ts';

/** A list that fills with the agent's events from now on. */
export async function heardBy(gate: AgentGate) {
  const stop = new AbortController();
  const { events } = await gate.events(stop.signal);
  const heard = [];
  const reading = (async () => {
    for await (const event of events) heard.push(event);
  })();
  onTestFinished(() => {
    stop.abort();
    return reading;
  });
  return heard;
}
