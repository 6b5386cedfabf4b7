import type { ApprovalView, Asked, AskRequest, Identity } from '../api/types.ts';
import { sleep, systemClock } from '../base/clock.ts';
import type { Gate, WaitOptions } from './gate.ts';
import { abortedError, pendingError } from './refusal.ts';
import { retryAfter } from './retry.ts';

// Under the 60 s at which many reverse proxies cut an idle request.
const ROUND_MS = 50_000;
// A wait does not end when a queued card is pushed, so whoever wants to hear of that looks more often.
const QUEUED_ROUND_MS = 2000;
const SHORTEST_ROUND_MS = 100;
const QUEUED_OUTAGE_MS = 5 * 60_000;

/** An approval or a question, as far as waiting goes. */
interface Waitable extends Pick<ApprovalView, 'id' | 'expiresAt' | 'noteUntil'> {
  state: string;
}

interface Source<View> {
  get(id: string, options?: WaitOptions): Promise<View>;
  cancel(id: string): Promise<unknown>;
}

export interface CallerOptions<View = ApprovalView> {
  /** Aborting withdraws the card. */
  signal?: AbortSignal;
  /** Called when the call starts to wait, and again when a queued card is pushed and gets its `expiresAt`. */
  onPending?: (approval: View) => void;
  /** Narrows who may answer. Only inside the process. */
  canAnswer?: (who: Identity) => boolean;
}

/**
 * Asks, and resolves to the settled approval, approved or not. It gives up at once if the daemon cannot be asked, and
 * from then on rides out restarts. An aborted signal rejects with a `NotApprovedError`, as does a detached request that
 * would have to wait.
 */
export async function askAndWait(gate: Gate, request: AskRequest, options: CallerOptions = {}): Promise<Asked> {
  if (options.signal?.aborted) throw abortedError(null);
  // Neither held nor aborted: without the id, the card could not be withdrawn or found again after a restart.
  const asked = await gate.ask(request, options.canAnswer && { canAnswer: options.canAnswer });
  if (isFinal(asked)) return asked;
  if (!request.detached || options.signal?.aborted) return waitUntilSettled(gate, asked, options);
  // A denial whose note is still to come.
  if (asked.state !== 'pending') return asked;
  options.onPending?.(structuredClone(asked));
  throw pendingError(asked.id);
}

/** The waiting half of `askAndWait`, for an approval or a question that has been asked for. */
export async function waitUntilSettled<View extends Waitable>(
  gate: Source<View>,
  asked: NoInfer<View>,
  { signal, onPending }: CallerOptions<NoInfer<View>> = {},
): Promise<View> {
  let approval = asked;
  let announced: View | undefined;
  try {
    while (!isFinal(approval)) {
      signal?.throwIfAborted();
      if (approval.state === 'pending' && (!announced || announced.expiresAt !== approval.expiresAt)) {
        announced = approval;
        // A copy: inside the process, its facts are still to be shown.
        onPending?.(structuredClone(approval));
      }
      const waitMs = onPending && approval.expiresAt === undefined ? QUEUED_ROUND_MS : ROUND_MS;
      approval = await waitOneRound(gate, approval, waitMs, signal);
    }
    return approval;
  } catch (error) {
    // A denial stands, with or without its note.
    if (approval.state !== 'pending') return approval;
    await withdraw(gate, approval.id);
    throw signal?.aborted ? abortedError(approval.id) : error;
  }
}

/** Cancels the card or its unclaimed lease. If the daemon cannot be told, the approval expires unused. */
export async function withdraw(gate: Source<unknown>, id: string): Promise<void> {
  await gate.cancel(id).catch(() => {});
}

function isFinal(approval: Waitable): boolean {
  return approval.state !== 'pending' && approval.noteUntil === undefined;
}

async function waitOneRound<View extends Waitable>(
  gate: Source<View>,
  known: View,
  waitMs: number,
  signal?: AbortSignal,
): Promise<View> {
  const startedAt = process.uptime();
  let approval: View;
  try {
    approval = await gate.get(known.id, { waitMs, signal });
  } catch (fault) {
    const until = known.noteUntil ?? known.expiresAt ?? Date.now() + QUEUED_OUTAGE_MS;
    return retryAfter(fault, () => gate.get(known.id, { signal }), { until, signal });
  }
  // A daemon that is shutting down answers without holding the request.
  if (!isFinal(approval) && (process.uptime() - startedAt) * 1000 < SHORTEST_ROUND_MS)
    await sleep(systemClock, SHORTEST_ROUND_MS, signal);
  return approval;
}
