import type { Claimant, Context } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { canTellAsker, isPending, isVisibleTo, notFound, type Target } from '../model/record.ts';
import type { AuditEntry } from '../model/store-port.ts';
import { attributed } from '../operations/attribution.ts';
import type { Request } from '../operations/intake.ts';
import { type SubmitOptions, type Submitted, submit } from '../operations/submit.ts';
import type { Feed } from './feed.ts';
import type { Surfaces } from './surfaces.ts';
import type { Waiters, WaitLimits } from './waiters.ts';

export interface AskOptions extends WaitLimits, Pick<SubmitOptions, 'claim'> {
  /** Called if the request has to wait. It gives the signal that ends the wait. */
  onWait?(record: ApprovalRecord, created: boolean): AbortSignal | undefined;
}

/** Takes an asker from submitting a request, or from looking it up, into its wait, so that no change slips between. */
export class Asking {
  readonly #context: Context;
  readonly #feed: Feed;
  readonly #surfaces: Surfaces;
  /** Throws while the service is stopped. */
  readonly #waiters: () => Waiters;
  /** The unsettled requests that this process awaits, as the feed last told of them. */
  readonly #awaited = new Map<string, ApprovalRecord>();

  constructor(context: Context, feed: Feed, surfaces: Surfaces, waiters: () => Waiters) {
    this.#context = context;
    this.#feed = feed;
    this.#surfaces = surfaces;
    this.#waiters = waiters;
  }

  async ask(given: Request, { claim, waitMs, signal, onWait }: AskOptions): Promise<Submitted> {
    const waiters = this.#waiters();
    const request = attributed(this.#context, given);
    this.#surfaces.announce(request);
    const claimant: Claimant | undefined = claim?.whenApproved
      ? { claimId: claim.claimId, call: request.call }
      : undefined;
    const wait = async (record: ApprovalRecord, created: boolean): Promise<ApprovalRecord> =>
      waiters.wait(record, { waitMs, signal: onWait?.(record, created) ?? signal }, claimant);
    let waiting: Promise<ApprovalRecord> | undefined;
    const submitted = await submit(this.#context, request, {
      claim,
      signal: request.awaited ? signal : undefined,
      onStored: (record, created) => {
        if (!canTellAsker(record)) waiting = wait(record, created);
      },
    });
    if (!waiting) return submitted;
    const record = await waiting;
    return { record, created: submitted.created, claimed: !!claimant?.took && !isPending(record), repeated: false };
  }

  async get({ id, sees, question }: Target, limits: WaitLimits): Promise<ApprovalRecord> {
    const waiters = this.#waiters();
    // A change may land while the record is being read.
    let changed: ApprovalRecord | undefined;
    const unsubscribe = this.#feed.subscribe(({ record }) => {
      if (record?.id === id) changed = record;
    });
    try {
      const read = this.#awaited.get(id) ?? (await this.#context.store.approval(id));
      if (!isVisibleTo(sees, read, question)) throw notFound();
      return waiters.wait(changed && !canTellAsker(read) ? changed : read, limits);
    } finally {
      unsubscribe();
    }
  }

  changed({ event }: AuditEntry, record: ApprovalRecord): void {
    const { id, ask } = record;
    const isNew = event === 'requested' && ask.process !== undefined && ask.process === this.#context.run?.process;
    if (!isPending(record)) this.#awaited.delete(id);
    else if (isNew || this.#awaited.has(id)) this.#awaited.set(id, record);
  }

  /** From now on, each request is read from the store. */
  forget(): void {
    this.#awaited.clear();
  }
}
