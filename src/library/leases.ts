import type { RunResult, Scope } from '../base/types.ts';
import type { Engine, LeaseRequest } from '../core/engine.ts';
import type { Approval } from '../core/model/approval.ts';
import { toApproval } from '../core/model/approval.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import type { Replay } from '../core/model/leases.ts';
import { approvalIdOf, isStanding, type Lease, leaseOf, type StandingTerms, sameScope } from '../core/model/leases.ts';
import type { Use } from '../core/model/permission.ts';
import type { Visibility } from '../core/model/record.ts';
import { isVisibleTo, notFound } from '../core/model/record.ts';
import { checked } from './inputs.ts';

/**
 * What approvals and standing permissions allow, within one scope. Every move holds across processes. An approval's
 * id will do for the id of its lease.
 */
export class Leases {
  readonly #engine: Engine;
  readonly #scope: Scope;
  readonly #sees: Visibility = (ask) => sameScope(ask.scope, this.#scope);

  constructor(engine: Engine, scope: Scope) {
    this.#engine = engine;
    this.#scope = scope;
  }

  /** The same operations under another scope. Records of one scope do not exist in any other. */
  within(scope: Partial<Scope>): Leases {
    return new Leases(this.#engine, checked('scope', { ...this.#scope, ...scope }));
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
    return isStanding(checked('id', id)) ? this.#engine.standingLeases.get(this.#scope, id) : this.ofApproval(id);
  }

  /** Drops a pending request whose asker failed to park the call. */
  async discard(approvalId: string): Promise<void> {
    return this.#engine.discard({ id: checked('id', approvalId), sees: this.#sees });
  }

  /** Reserves the lease for the one caller who wins. The call must not start before `beginDispatch`. */
  async claim(id: string, replay: Replay): Promise<Lease> {
    return this.#change(id, { move: 'claim', replay: checked('replay', replay) });
  }

  /** The call starts now. */
  async beginDispatch(id: string, replay: Replay): Promise<Lease> {
    return this.#change(id, { move: 'beginDispatch', replay: checked('replay', replay) });
  }

  /** The call did not run. It can be dispatched again without a second approval. */
  abortDispatch(id: string): Promise<Lease> {
    return this.#change(id, { move: 'abortDispatch' });
  }

  /** The call is still running. */
  renew(id: string): Promise<Lease> {
    return this.#change(id, { move: 'renew' });
  }

  /** Spends an approval's lease, or one use of a standing one. */
  async consume(id: string, result: RunResult = 'succeeded'): Promise<Lease> {
    if (isStanding(checked('id', id))) return this.#engine.standingLeases.use(this.#scope, id);
    checked('result', result);
    return this.#change(id, { move: 'consume', result });
  }

  async revoke(id: string): Promise<Lease> {
    if (isStanding(checked('id', id))) return this.#engine.standingLeases.revoke(this.#scope, id);
    return this.#change(id, { move: 'revoke' });
  }

  /** Issues a standing permission: counted if it has `uses`, otherwise unlimited. */
  async issue(terms: StandingTerms): Promise<Lease> {
    return this.#engine.standingLeases.issue(this.#scope, checked('terms', terms));
  }

  /** A standing lease that covers this use, if there is one. `consume` it before the call runs. */
  async authorize(use: Use): Promise<Lease | undefined> {
    return this.#engine.standingLeases.find(this.#scope, checked('use', use));
  }

  async #read(id: string): Promise<ApprovalRecord | undefined> {
    const record = await this.#engine.store.approval(approvalIdOf(checked('id', id)));
    return isVisibleTo(this.#sees, record) ? record : undefined;
  }

  async #change(id: string, request: LeaseRequest): Promise<Lease> {
    const target = { id: approvalIdOf(checked('id', id)), sees: this.#sees };
    const lease = leaseOf(await this.#engine.moveLease(target, request));
    if (!lease) throw notFound();
    return lease;
  }
}
