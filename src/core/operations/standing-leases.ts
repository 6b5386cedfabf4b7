import { keyOf } from '../../base/canonical.ts';
import { CountersignError } from '../../base/errors.ts';
import { formatIdentity } from '../../base/identity.ts';
import type { Scope } from '../../base/types.ts';
import { maskSecrets } from '../../text/mask.ts';
import { announce, type Context, mend, transact, type Work } from '../context.ts';
import { expired, inactive, nextStatus } from '../model/lease-moves.ts';
import { type Lease, STANDING_PREFIX, type StandingTerms, sameScope } from '../model/leases.ts';
import { isExpired, permits, type Use } from '../model/permission.ts';
import { notFound } from '../model/record.ts';
import type { Collection, Reader } from '../model/store-port.ts';

type LeaseEvent = 'lease-issued' | 'lease-used' | 'lease-revoked';

/** Only active leases are in a capability's group, so spent ones never slow a search. */
export const STANDING: Collection<Lease> = {
  name: 'lease',
  groupOf: (lease) => (lease.status === 'active' ? groupOf(lease.scope, lease.capability) : lease.status),
};

function groupOf({ tenant, user, agent, project }: Scope, capability: string): string {
  return keyOf(tenant, user, agent, project, capability);
}

async function readStanding(reader: Reader, scope: Scope, id: string): Promise<Lease | undefined> {
  const lease = await reader.document(STANDING, id);
  return lease && sameScope(lease.scope, scope) ? lease : undefined;
}

function keep(work: Work, lease: Lease, event: LeaseEvent): Lease {
  const { scope, capability, issuer } = lease;
  const { keepMs } = work.context.limits;
  const endsAt = lease.status === 'active' ? lease.expiresAt : work.now;
  const goneAt = keepMs && endsAt && endsAt + keepMs;
  work.tx.put({ ...STANDING, expiryOf: () => goneAt }, lease.id, lease);
  const actor = issuer && formatIdentity(issuer);
  announce(work, { event, tenant: scope.tenant, agent: scope.agent, tool: maskSecrets(capability), actor });
  return structuredClone(lease);
}

function change(
  context: Context,
  { scope, id, event }: { scope: Scope; id: string; event: LeaseEvent },
  step: (work: Work, lease: Lease) => Lease | CountersignError,
): Promise<Lease> {
  return transact<Lease>(context, async (work) => {
    const lease = await readStanding(work.tx, scope, id);
    const changed = lease ? step(work, lease) : notFound();
    return changed instanceof CountersignError ? changed : keep(work, changed, event);
  });
}

/** Revokes those whose uses are counted, and resolves to their ids. */
export async function revokeCounted(work: Work): Promise<string[]> {
  const counted = (await work.tx.documents(STANDING)).filter(
    ({ status, uses }) => status === 'active' && uses !== undefined,
  );
  return counted.map((lease) => keep(work, { ...lease, status: 'revoked' }, 'lease-revoked').id);
}

/** Permissions that a program issues by itself, for any number of calls. */
export class StandingLeases {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  get(scope: Scope, id: string): Promise<Lease | undefined> {
    return readStanding(this.#context.store, scope, id);
  }

  issue(scope: Scope, terms: StandingTerms): Promise<Lease> {
    const { effects = [], constraints = {} } = terms;
    const id = STANDING_PREFIX + this.#context.newId();
    const lease: Lease = { ...terms, id, scope, effects, constraints, status: 'active' };
    return transact(this.#context, async (work) => keep(work, lease, 'lease-issued'));
  }

  async find(scope: Scope, use: Use): Promise<Lease | undefined> {
    const { store, clock } = this.#context;
    await mend(this.#context);
    if ((await store.head()).paused) return undefined;
    return (await store.documents(STANDING, groupOf(scope, use.capability))).find((lease) =>
      permits({ ...lease, principal: lease.grantee, ceiling: lease.constraints.ceiling }, use, clock.now()),
    );
  }

  use(scope: Scope, id: string): Promise<Lease> {
    return change(this.#context, { scope, id, event: 'lease-used' }, ({ tx, now }, lease) => {
      if (lease.status !== 'active') return inactive(`it is ${lease.status}`);
      if (isExpired(lease, now)) return expired();
      if (tx.paused) return inactive('an owner has paused all calls');
      const uses = lease.uses === undefined ? undefined : lease.uses - 1;
      return { ...lease, uses, status: uses === 0 ? 'consumed' : 'active' };
    });
  }

  revoke(scope: Scope, id: string): Promise<Lease> {
    return change(this.#context, { scope, id, event: 'lease-revoked' }, (_, lease) => {
      const status = nextStatus(lease.status, 'revoke');
      return status instanceof CountersignError ? status : { ...lease, status };
    });
  }
}
