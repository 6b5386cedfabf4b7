import type { ApprovalView, Asked, AskRequest, Identity } from '../api/types.ts';
import { sleep, systemClock } from '../base/clock.ts';
import type { AskOptions, Gate, WaitOptions } from './gate.ts';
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
  const { signal, canAnswer, onPending } = options;
  let announced: Asked | undefined;
  const onWait = (pending: Asked): AbortSignal | undefined => {
    if (!onPending || pending.state !== 'pending') return signal;
    announced = pending;
    onPending(structuredClone(pending));
    // A queued one is looked at in short rounds instead.
    return pending.expiresAt === undefined ? AbortSignal.abort() : signal;
  };
  const asked = await (request.detached
    ? gate.ask(request, { canAnswer })
    : askAndStay(gate, request, onWait, canAnswer));
  if (isFinal(asked)) return asked;
  if (!request.detached || signal?.aborted)
    return waitUntilSettled(sourceFor(gate, request), asked, options, announced);
  // A denial whose note is still to come.
  if (asked.state !== 'pending') return asked;
  options.onPending?.(structuredClone(asked));
  throw pendingError(asked.id);
}

/**
 * Asks, and waits the first round in that same request, in which an approval also takes the lease. Only the signal
 * that `onWait` gives can end it: without the id, the card could not be withdrawn or found again after a restart.
 */
export async function askAndStay(
  gate: Gate,
  request: AskRequest,
  onWait: NonNullable<AskOptions['onWait']>,
  canAnswer?: AskOptions['canAnswer'],
): Promise<Asked> {
  const startedAt = Date.now();
  let pending: Asked | undefined;
  try {
    const asked = await gate.ask(request, {
      canAnswer,
      waitMs: ROUND_MS,
      onWait(first) {
        pending = first;
        return onWait(first);
      },
    });
    // A process that was suspended may read of a lease that has lapsed since. Claiming again tells.
    if (pending && asked.claimed && Date.now() - startedAt > asked.claimed.renewEveryMs) asked.claimed = undefined;
    return asked;
  } catch (error) {
    if (pending) return pending;
    throw error;
  }
}

/** Cancelling through this also gives back a lease that the request took, and whose answer never came. */
export function sourceFor(gate: Gate, { claim }: AskRequest): Source<Asked> {
  return {
    get: (id, options) => gate.get(id, options),
    async cancel(id) {
      const { state, outcome } = await gate.cancel(id);
      if (!claim?.whenApproved || state !== 'approved' || outcome !== null) return;
      await gate.release(id, claim.claimId);
      await gate.cancel(id);
    },
  };
}

/** The waiting half of `askAndWait`, for an approval or a question that has been asked for. */
export async function waitUntilSettled<View extends Waitable>(
  gate: Source<View>,
  asked: NoInfer<View>,
  { signal, onPending }: CallerOptions<NoInfer<View>> = {},
  alreadyAnnounced?: NoInfer<View>,
): Promise<View> {
  let approval = asked;
  let announced = alreadyAnnounced;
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
