import type { ApprovalView, AskRequest, Identity, RunResult } from '../api/types.ts';
import { CountersignError } from '../base/errors.ts';
import { harmless, PROCESS_WARNINGS } from '../base/log.ts';
import type { Drift, Preview } from '../base/preview.ts';
import type { Gate } from './gate.ts';
import { newId } from './ids.ts';
import { takeLease } from './lease.ts';
import { ownPreview, type Previewer } from './own-preview.ts';
import { previewing } from './previewing.ts';
import { snapshot } from './snapshot.ts';
import { askAndWait, type CallerOptions } from './waiting.ts';

export { NotApprovedError } from './refusal.ts';

/** Where one call comes from, and how to cancel it. A repeated `callId` joins the same approval and never runs twice. */
export type CallOptions = Omit<AskRequest, 'tool' | 'args' | 'claim' | 'canPreview' | 'preview' | 'detached'> &
  Pick<CallerOptions, 'signal' | 'onPending'> & {
    /**
     * If the call has to wait, reject with the source `pending` and leave the card. It needs a `callId`, with which the
     * same call runs later, in any process.
     */
    detach?: boolean;
  };

/** What holds for every call of a tool. A call's own options take precedence. */
export type GuardOptions<Args = never> = Omit<CallOptions, 'callId' | 'signal'> &
  Pick<CallerOptions, 'canAnswer'> & { preview?: Previewer<Args> };

/** What a guarded function is told about its approval. */
export interface CallContext {
  /** The person on whose authority the call runs. Null if a rule allowed it. */
  by: Identity | null;
  approvalId: string;
  /** Present if an approver changed arguments. The function gets the new values, and `message` tells the model so. */
  edited: { values: Record<string, string>; message: string } | undefined;
  signal: AbortSignal | undefined;
  /** The preview that a person approved, masked. */
  preview: Preview | undefined;
  /** Says that the call did not run (it needs credentials first). The same `callId` can then run without a new card. */
  release(): void;
  /** Says that the call did not run and never will. The card then says `never ran`, and what has `changed`. */
  abandon(changed?: Drift): void;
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
    options?: GuardOptions<Args>,
  ): Guarded<Args, Result>;
}

/** Builds `guard` over a gate: ask, wait, claim, run, finish. */
export function createGuard(gate: Gate, log = PROCESS_WARNINGS): Guardian['guard'] {
  return (tool, fn, { canAnswer, onPending: onEveryPending, preview, detach: detachAll, ...defaults } = {}) =>
    async (given, { signal, onPending = onEveryPending, detach = detachAll, ...call } = {}) => {
      const args = snapshot(given);
      const request: AskRequest = { ...defaults, acceptsEdits: defaults.acceptsEdits ?? true, tool, args };
      overlay(request, call);
      if (detach && !request.callId) {
        throw new CountersignError('bad-request', '`detach` needs a `callId`, by which a later call finds the card.');
      }
      if (detach) request.detached = true;
      request.callId ??= newId();
      request.claim = { claimId: newId(), whenApproved: !detach };

      const announce = onPending && ((pending: ApprovalView) => harmless(log, 'onPending', () => onPending(pending)));
      const asking = preview
        ? previewing(gate, () => ownPreview(tool, () => preview(snapshot(args) as typeof given), log))
        : gate;
      const approval = await askAndWait(asking, request, { signal, onPending: announce, canAnswer });
      const { edits } = approval;
      if (edits) request.args = { ...args, ...edits };
      const lease = await takeLease(gate, approval, request, { signal });
      let success: RunResult = 'succeeded';
      let result: RunResult = 'failed';
      let notRun: 'release' | 'abandon' | undefined;
      let changed: Drift | undefined;
      try {
        const value = await fn(request.args as typeof given, {
          edited: edits && { values: edits, message: approval.message ?? '' },
          by: approval.by,
          approvalId: approval.id,
          signal,
          preview: approval.preview && structuredClone(approval.preview),
          release() {
            notRun = 'release';
          },
          abandon(change) {
            notRun = 'abandon';
            changed = change;
          },
          handOff() {
            success = 'handed-off';
          },
        });
        result = success;
        return value;
      } finally {
        await (notRun ? lease[notRun](changed) : lease.finish(result));
      }
    };
}

/** An `undefined` option leaves the tool's own in place, and no option replaces the call itself. */
function overlay(request: object, call: Record<string, unknown>): void {
  for (const key in call) {
    if (call[key] !== undefined && key !== 'tool' && key !== 'args') Reflect.set(request, key, call[key]);
  }
}
