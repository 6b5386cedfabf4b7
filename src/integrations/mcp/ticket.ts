import type { Asked, AskRequest } from '../../api/types.ts';
import { sleep, systemClock } from '../../base/clock.ts';
import type { Gate } from '../../client/gate.ts';
import { newId } from '../../client/ids.ts';
import { type Lease, takeLease } from '../../client/lease.ts';
import { askAndWait } from '../../client/waiting.ts';

/** How long a person's answer is kept for the client to call again. */
export const KEEP_FOR_RETRY_MS = 10 * 60_000;
const RELEASE_WITHIN_MS = 2000;

/** One approval. It outlives the request that raised it when the client is told to call again. */
export class Ticket {
  /** Resolves if the call has to wait for a person. */
  readonly pending: Promise<unknown>;
  /** Resolves when the approval has settled, or never will. */
  readonly settled: Promise<Asked | undefined>;
  readonly #gate: Gate;
  readonly #request: AskRequest;
  readonly #withdrawal = new AbortController();
  #approval: Promise<Asked>;
  #lease: Promise<Lease> | undefined;

  constructor(gate: Gate, call: Pick<AskRequest, 'tool' | 'args' | 'server' | 'hints' | 'effects'>) {
    this.#gate = gate;
    this.#request = { ...call, attached: true, callId: newId(), claim: { claimId: newId(), whenApproved: true } };
    let onPending: ((approval: unknown) => void) | undefined;
    this.pending = new Promise((resolve) => {
      onPending = resolve;
    });
    this.#approval = askAndWait(gate, this.#request, { signal: this.#withdrawal.signal, onPending });
    this.settled = this.#approval.catch(() => undefined);
  }

  /** Rejects, with the reason, unless the call may now run. */
  claim(): Promise<Lease> {
    this.#lease ??= this.#approval.then((approval) => this.#take(approval));
    return this.#lease;
  }

  /** Closes the card, or gives up an approval that was not used. */
  async withdraw(): Promise<void> {
    this.#withdrawal.abort();
    const lease = await this.claim().catch(() => undefined);
    await lease?.abandon();
  }

  /** Keeps the settled approval for a retry. Resolves when the retry is `taken` up, or is no longer expected. */
  async keep(taken: AbortSignal): Promise<void> {
    const approval = await this.settled;
    if (approval?.state === 'approved' && !taken.aborted && !this.#lease) {
      this.#approval = this.#approval.then((approved) => this.#reserve(approved));
      // The retry hears of a failure, if there is a retry.
      this.#approval.catch(() => {});
    }
    await sleep(systemClock, KEEP_FOR_RETRY_MS, taken);
  }

  /**
   * The daemon revokes an unclaimed approval after the grace period, and a model may think for longer. Given back at
   * once, the lease lasts its full time, and is checked again when the retry claims it.
   */
  async #reserve(approval: Asked): Promise<Asked> {
    await (await this.#take(approval, RELEASE_WITHIN_MS)).release();
    return { ...approval, claimed: undefined };
  }

  #take(approval: Asked, reportWithinMs?: number): Promise<Lease> {
    const { signal } = this.#withdrawal;
    return takeLease(this.#gate, approval, this.#request, { signal, reportWithinMs });
  }
}
