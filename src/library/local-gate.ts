import { AsyncResource } from 'node:async_hooks';
import { askSchema, parseInput } from '../api/schemas.ts';
import type { ApprovalView } from '../api/types.ts';
import { untilSent } from '../chat-surface/outbox/departure.ts';
import type { Gate } from '../client/gate.ts';
import type { Engine } from '../core/engine.ts';
import type { AgentGate } from './agent-gate.ts';
import { stoppedView } from './view.ts';

/** The gate of `guard` inside this process. Its requests end with the service, unless they are detached. */
export function localGate(engine: Engine, gate: AgentGate, onAwait: () => void): Gate {
  const stopped = async (id: string): Promise<ApprovalView> => stoppedView(id, engine.clock.now());
  const handOver = <View extends ApprovalView>(view: View): View => {
    // No note can come any more, and the denial stands without it.
    if (!engine.isRunning) view.noteUntil = undefined;
    return view;
  };
  return {
    async ask(request, { canAnswer, waitMs, signal, onWait } = {}) {
      const input = parseInput(askSchema, request);
      if (!engine.isRunning) return stopped(engine.newId());
      // The wait begins in a commit that many share, and a host's bot must learn which of its handlers is waiting.
      const caller = new AsyncResource('countersign');
      const { asked } = await gate.ask(input, {
        canAnswer,
        waitMs,
        signal,
        awaited: !input.detached,
        onWait(pending) {
          if (waitMs) caller.runInAsyncScope(onAwait);
          return onWait?.(pending);
        },
      });
      // The program may end as soon as it hears `pending`, and its bot with it.
      if (input.detached && asked.state === 'pending') await untilSent(engine, asked.id);
      return handOver(asked);
    },
    async get(id, options) {
      if (options?.waitMs) onAwait();
      return engine.isRunning ? handOver(await gate.get(id, options)) : stopped(id);
    },
    cancel: (id) => gate.cancel(id),
    claim: (id, request) => gate.claim(id, request),
    renew: async (id, claimId) => void (await gate.renew(id, claimId)),
    release: async (id, claimId, changed) => void (await gate.release(id, claimId, changed)),
    finish: async (id, claimId, result) => void (await gate.finish(id, claimId, result)),
  };
}
