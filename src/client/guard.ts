import type { ApprovalView, AskRequest, Identity, RunResult } from '../api/types.ts';
import { harmless, PROCESS_WARNINGS } from '../base/log.ts';
import type { Gate } from './gate.ts';
import { newId } from './ids.ts';
import { takeLease } from './lease.ts';
import { snapshot } from './snapshot.ts';
import { askAndWait, type CallerOptions } from './waiting.ts';

export { NotApprovedError } from './refusal.ts';

/** Where one call comes from, and how to cancel it. A repeated `callId` joins the same approval and never runs twice. */
export type CallOptions = Omit<AskRequest, 'tool' | 'args' | 'claim'> & Pick<CallerOptions, 'signal' | 'onPending'>;

/** What holds for every call of a tool. A call's own options take precedence. */
export type GuardOptions = Omit<CallOptions, 'callId' | 'signal'> & Pick<CallerOptions, 'canAnswer'>;

/** What a guarded function is told about its approval. */
export interface CallContext {
  /** The person on whose authority the call runs. Null if a rule allowed it. */
  by: Identity | null;
  approvalId: string;
  signal: AbortSignal | undefined;
  /** Says that the call did not run (it needs credentials first). The same `callId` can then run without a new card. */
  release(): void;
  /** Says that the call did not run and never will. The card then says `never ran`. */
  abandon(): void;
  /** Says that something else runs the call from here on. The card then says `handed off`, not `succeeded`. */
  handOff(): void;
}

export type Guarded<Args, Result> = (args: Args, call?: CallOptions) => Promise<Result>;

/** Anything that can guard a tool: the embedded library, or a client of the daemon. */
export interface Guardian {
  /**
   * Wraps a function so that each call waits for approval, then runs once with the arguments that were shown. A call
   * that is not approved rejects with a `NotApprovedError`.
   *
   * @example
   * const deploy = countersign.guard('deploy', (args: { env: string }) => ship(args.env));
   * await deploy({ env: 'prod' }, { reason: 'release 1.4' });
   */
  guard<Args extends object, Result>(
    tool: string,
    fn: (args: Args, context: CallContext) => Result | Promise<Result>,
    options?: GuardOptions,
  ): Guarded<Args, Result>;
}

/** Builds `guard` over a gate: ask, wait, claim, run, finish. */
export function createGuard(gate: Gate, log = PROCESS_WARNINGS): Guardian['guard'] {
  return (tool, fn, { canAnswer, onPending: onEveryPending, ...defaults } = {}) =>
    async (given, { signal, onPending = onEveryPending, ...call } = {}) => {
      const args = snapshot(given);
      const request: AskRequest = { ...defaults, tool, args };
      overlay(request, call);
      request.callId ??= newId();
      request.claim = { claimId: newId() };

      const announce = onPending && ((pending: ApprovalView) => harmless(log, 'onPending', () => onPending(pending)));
      const approval = await askAndWait(gate, request, { signal, onPending: announce, canAnswer });
      const lease = await takeLease(gate, approval, request, { signal });
      let success: RunResult = 'succeeded';
      let result: RunResult = 'failed';
      let notRun: 'release' | 'abandon' | undefined;
      try {
        const value = await fn(args as typeof given, {
          by: approval.by,
          approvalId: approval.id,
          signal,
          release() {
            notRun = 'release';
          },
          abandon() {
            notRun = 'abandon';
          },
          handOff() {
            success = 'handed-off';
          },
        });
        result = success;
        return value;
      } finally {
        await (notRun ? lease[notRun]() : lease.finish(result));
      }
    };
}

/** An `undefined` option leaves the tool's own in place, and no option replaces the call itself. */
function overlay(request: object, call: Record<string, unknown>): void {
  for (const key in call) {
    if (call[key] !== undefined && key !== 'tool' && key !== 'args') Reflect.set(request, key, call[key]);
  }
}
