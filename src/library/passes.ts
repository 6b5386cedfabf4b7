// The console's links and sessions, as they are stored. They are here because removing an owner ends them.

import { randomUUID } from 'node:crypto';
import { formatIdentity } from '../base/identity.ts';
import type { Identity } from '../base/types.ts';
import type { Collection, Reader, SurfaceTx } from '../core/model/store-port.ts';

/** Whom a link or a session stands for. */
export interface Visitor {
  who: Identity;
  /** No platform vouched for `who`: the link was printed at the daemon's terminal, for its only owner. */
  presumed?: boolean;
}

export interface Pass {
  visitor: Visitor;
  expiresAt: number;
  /** It holds only while this is still its identity's series. */
  series?: string;
}

// Both are kept under the digest of their secret, so a copy of the database opens nothing.
export const LINKS: Collection<Pass> = { name: 'console-link', expiryOf: (pass) => pass.expiresAt };
export const SESSIONS: Collection<Pass> = { name: 'console-session', expiryOf: (pass) => pass.expiresAt };
const SERIES: Collection<string> = { name: 'console-series' };

export function seriesOf(reader: Reader, who: Identity): Promise<string | undefined> {
  return reader.document(SERIES, formatIdentity(who));
}

/** Ends for good every link and session of the chosen identities. */
export async function endPasses(tx: SurfaceTx, isChosen: (who: Identity) => boolean): Promise<void> {
  for (const { visitor } of [...(await tx.documents(LINKS)), ...(await tx.documents(SESSIONS))]) {
    if (isChosen(visitor.who)) tx.put(SERIES, formatIdentity(visitor.who), randomUUID());
  }
}
