import { CountersignError } from '../base/errors.ts';
import type { Approval, RunResult, Scope } from '../base/types.ts';
import type { Context, Work } from '../core/context.ts';
import type { LeaseMove } from '../core/model/lease-moves.ts';
import { approvalIdOf, type Lease, leaseOf, type StandingTerms, sameScope } from '../core/model/leases.ts';
import type { Use } from '../core/model/permission.ts';
import { type ApprovalRecord, toApproval } from '../core/model/record.ts';
import {
  findStanding,
  isStanding,
  issueStanding,
  readStanding,
  revokeStanding,
  useStanding,
} from '../core/operations/standing-leases.ts';
import { discard } from '../core/operations/submit.ts';
import { advance, consume, identify, move, type Replay, renew } from '../core/steps/claims.ts';
import type { Draft } from '../core/steps/draft.ts';
import { act, isVisibleTo, notFound, type Visibility } from '../core/steps/lifecycle.ts';
import { checked } from './inputs.ts';

type Step = (work: Work, draft: Draft) => Promise<CountersignError | undefined> | CountersignError | undefined;

/**
 * What approvals and standing permissions allow, within one scope. Every move holds across processes. An approval's
 * id will do for the id of its lease.
 */
export class Leases {
  readonly #context: Context;
  readonly #scope: Scope;
  readonly #sees: Visibility = (ask) => sameScope(ask.scope, this.#scope);

  constructor(context: Context, scope: Scope) {
    this.#context = context;
    this.#scope = scope;
  }

  /** The same operations under another scope. Records of one scope do not exist in any other. */
  within(scope: Partial<Scope>): Leases {
    return new Leases(this.#context, checked('scope', { ...this.#scope, ...scope }));
  }

  /** The masked record of what was asked, and how it stands. */
  async gate(approvalId: string): Promise<Approval | undefined> {
    const record = await this.#read(approvalId);
    return record && toApproval(record);
  }

  /** The one lease of an approved request. */
  async ofApproval(approvalId: string): Promise<Lease | undefined> {
    const record = await this.#read(approvalId);
    return record && leaseOf(record);
  }

  async get(id: string): Promise<Lease | undefined> {
    return isStanding(checked('id', id)) ? readStanding(this.#context.store, this.#scope, id) : this.ofApproval(id);
  }

  /** Drops a pending request whose asker failed to park the call. */
  async discard(approvalId: string): Promise<void> {
    return discard(this.#context, checked('id', approvalId), this.#sees);
  }

  /** Reserves the lease for the one caller who wins. The call must not start before `beginDispatch`. */
  claim(id: string, replay: Replay): Promise<Lease> {
    return this.#toward(id, 'claim', replay);
  }

  /** The call starts now. */
  beginDispatch(id: string, replay: Replay): Promise<Lease> {
    return this.#toward(id, 'beginDispatch', replay);
  }

  /** The call did not run. It can be dispatched again without a second approval. */
  abortDispatch(id: string): Promise<Lease> {
    return this.#change(id, (work, draft) => move(work, draft, 'abortDispatch'));
  }

  /** The call is still running. */
  renew(id: string): Promise<Lease> {
    return this.#change(id, renew);
  }

  /** Spends an approval's lease, or one use of a standing one. */
  async consume(id: string, result: RunResult = 'succeeded'): Promise<Lease> {
    if (isStanding(checked('id', id))) return useStanding(this.#context, this.#scope, id);
    checked('result', result);
    return this.#change(id, (work, draft) => consume(work, draft, result));
  }

  async revoke(id: string): Promise<Lease> {
    if (isStanding(checked('id', id))) return revokeStanding(this.#context, this.#scope, id);
    return this.#change(id, (work, draft) => move(work, draft, 'revoke'));
  }

  /** Issues a standing permission: counted if it has `uses`, otherwise unlimited. */
  async issue(terms: StandingTerms): Promise<Lease> {
    return issueStanding(this.#context, this.#scope, checked('terms', terms));
  }

  /** A standing lease that covers this use, if there is one. `consume` it before the call runs. */
  async authorize(use: Use): Promise<Lease | undefined> {
    return findStanding(this.#context, this.#scope, checked('use', use));
  }

  async #read(id: string): Promise<ApprovalRecord | undefined> {
    const record = await this.#context.store.approval(approvalIdOf(checked('id', id)));
    return isVisibleTo(this.#sees, record) ? record : undefined;
  }

  async #toward(id: string, step: LeaseMove, given: Replay): Promise<Lease> {
    const replay = checked('replay', given);
    return this.#change(id, (work, draft) => {
      const verdict = identify(work, draft, replay);
      return verdict instanceof CountersignError ? verdict : advance(work, draft, [step], verdict);
    });
  }

  async #change(id: string, step: Step): Promise<Lease> {
    const target = { id: approvalIdOf(checked('id', id)), sees: this.#sees };
    return act<Lease>(
      this.#context,
      target,
      async (work, draft) => (await step(work, draft)) ?? leaseOf(draft) ?? notFound(),
    );
  }
}
