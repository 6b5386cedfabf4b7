import { randomBytes } from 'node:crypto';
import { sha256 } from '../../base/canonical.ts';
import { CountersignError } from '../../base/errors.ts';
import { TERMINAL } from '../../base/identity.ts';
import { HOUR_MS } from '../../base/time-units.ts';
import type { Engine, Writer } from '../../core/engine.ts';
import type { Seat } from '../../core/model/seats.ts';
import type { Collection, Reader } from '../../core/model/store-port.ts';
import { endPasses, LINKS, type Pass, SESSIONS, seriesOf, type Visitor } from '../../library/passes.ts';

export type { Visitor };

export const LINK_MS = 10 * 60_000;
export const SESSION_MS = 12 * HOUR_MS;

/** Whom a link printed at the daemon's terminal may stand for. Among several owners it could be anyone, so nobody. */
export function terminalVisitor(engine: Engine): Visitor | undefined {
  if (engine.policy.isOwner(TERMINAL)) return { who: TERMINAL };
  const [who] = engine.policy.owners();
  return who && mayEnter(engine, { who, presumed: true }) ? { who, presumed: true } : undefined;
}

function mayEnter({ policy }: Engine, { who, presumed }: Visitor): boolean {
  if (!policy.isOwner(who)) return false;
  return !presumed || policy.owners().every((owner) => policy.personOf(owner) === policy.personOf(who));
}

/** A presumed owner covers only owner-only requests from no chat, and so never casts a named approver's vote. */
export function seatOf({ who, presumed }: Visitor): Seat {
  const seat = { key: 'console', surface: 'console', registrant: 'countersign', who };
  return presumed ? { ...seat, registrant: 'terminal', scope: { selfId: undefined } } : seat;
}

async function issue(
  { tx, now }: Writer,
  collection: Collection<Pass>,
  visitor: Visitor,
  lifeMs: number,
): Promise<string> {
  const secret = randomBytes(32).toString('base64url');
  tx.put(collection, sha256(secret), { visitor, expiresAt: now + lifeMs, series: await seriesOf(tx, visitor.who) });
  return secret;
}

async function holderOf(
  engine: Engine,
  reader: Reader,
  collection: Collection<Pass>,
  secret: string,
): Promise<Visitor | undefined> {
  const pass = await reader.document(collection, sha256(secret));
  if (!pass || engine.clock.now() >= pass.expiresAt || !mayEnter(engine, pass.visitor)) return undefined;
  return pass.series === (await seriesOf(reader, pass.visitor.who)) ? pass.visitor : undefined;
}

/** Resolves to the secret of a link that works once. */
export function newLink(engine: Engine, visitor: Visitor): Promise<string> {
  return engine.write((writer) => issue(writer, LINKS, visitor, LINK_MS));
}

/** Spends a link, and resolves to the secret of a session. */
export async function signIn(engine: Engine, link: string): Promise<string> {
  const spent = new CountersignError('unauthorized', 'This link has been used or is too old.');
  // Looked at first without the write lock, which a stranger must not be able to take.
  if (!(await holderOf(engine, engine.store, LINKS, link))) throw spent;
  return engine.write(async (writer) => {
    const visitor = await holderOf(engine, writer.tx, LINKS, link);
    if (!visitor) return spent;
    writer.tx.remove(LINKS, sha256(link));
    return issue(writer, SESSIONS, visitor, SESSION_MS);
  });
}

/** The owner behind a session, by today's configuration. */
export async function visitorOf(engine: Engine, session: string): Promise<Visitor> {
  await engine.mend();
  const visitor = await holderOf(engine, engine.store, SESSIONS, session);
  if (!visitor) throw new CountersignError('unauthorized', 'You are not signed in.');
  return visitor;
}

export function signOut(engine: Engine, session: string): Promise<void> {
  return engine.write(async ({ tx }) => tx.remove(SESSIONS, sha256(session)));
}

/** Ends this person's sessions and unused links, under each of their identities. */
export function signOutEverywhere(engine: Engine, visitor: Visitor): Promise<void> {
  const { policy } = engine;
  return engine.write(({ tx }) => endPasses(tx, (who) => policy.personOf(who) === policy.personOf(visitor.who)));
}

/** So that a former owner's sessions do not return if that person does. */
export function signOutFormerOwners(engine: Engine): Promise<void> {
  // As of now: by the time of the write, another reload may have brought the owner back.
  const { policy } = engine;
  return engine
    .write(({ tx }) => endPasses(tx, (who) => !policy.isOwner(who)))
    .catch((err) => engine.log.warn({ err }, "Ending a former owner's console sessions failed"));
}
