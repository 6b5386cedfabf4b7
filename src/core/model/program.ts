// Programs with different settings may share one store. Each request names its program, and no other judges it.

import { keyOf } from '../../base/canonical.ts';
import { formatIdentity } from '../../base/identity.ts';
import type { Identity, Scope } from '../../base/types.ts';

/** The daemon, its replicas and its commands. */
export const DAEMON = 'daemon';

/** Many library programs keep the default agent name, so the owners that they start with tell them apart too. */
export function libraryProgram({ tenant, agent }: Pick<Scope, 'tenant' | 'agent'>, owners: Identity[]): string {
  return `${keyOf(tenant, agent).slice(0, 8)} ${keyOf(owners.map(formatIdentity).sort()).slice(0, 8)}`;
}

/** The part that stays when a program is restarted with other owners. */
export function programName(program: string): string {
  return program.split(' ', 1)[0] ?? program;
}
