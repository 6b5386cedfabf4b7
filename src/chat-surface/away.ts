// `away` and `back`, and what they ask of the core.

import { Alarm } from '../base/alarm.ts';
import { waitIfFew } from '../base/background.ts';
import { formatIdentity } from '../base/identity.ts';
import type { Identity } from '../base/types.ts';
import type { Engine } from '../core/engine.ts';
import type { Push } from '../core/model/format.ts';
import { EVERYWHERE } from '../core/model/seats.ts';
import type { Collection, Reader, SurfaceTx } from '../core/model/store-port.ts';
import { SURFACE } from './shared.ts';

interface Absence extends Identity {
  /** Absent: until `back`. */
  until?: number;
}

/** The identities that said `away`. It holds for all of that person's. */
const AWAY: Collection<Absence> = { name: 'away' };
const LOOK_EVERY_MS = 60_000;

export async function awayTest({ policy, clock }: Engine, reader: Reader): Promise<(who: Identity) => boolean> {
  const lasting = (await reader.documents(AWAY)).filter(({ until = Infinity }) => clock.now() < until);
  const away = new Set(lasting.map((who) => policy.personOf(who)));
  return (who) => away.size > 0 && away.has(policy.personOf(who));
}

/** Resolves to whether there were any. */
async function removeAbsences(tx: SurfaceTx, matches: (absence: Absence) => boolean): Promise<boolean> {
  const absences = (await tx.documents(AWAY)).filter(matches);
  for (const absence of absences) tx.remove(AWAY, formatIdentity(absence));
  return absences.length > 0;
}

function samePerson({ policy }: Engine, who: Identity): (other: Identity) => boolean {
  const person = policy.personOf(who);
  return (other) => policy.personOf(other) === person;
}

async function changeOpenCards({ store, log }: Engine, change: () => Promise<void>): Promise<void> {
  const open = Object.values((await store.head()).open).reduce((sum, count) => sum + count, 0);
  await waitIfFew(open, change(), log, 'Changing the open cards after `away` or `back`');
}

export async function goAway(engine: Engine, who: Identity, until?: number): Promise<void> {
  const { cards } = engine;
  const isThem = samePerson(engine, who);
  const isTheirs = (held: Push): boolean => held.received && !!held.outboxed && isThem(held.who);
  await engine.write(async ({ tx }) => {
    await removeAbsences(tx, isThem);
    tx.put(AWAY, formatIdentity(who), { ...who, until });
  });
  await changeOpenCards(engine, async () =>
    cards.withdraw(await cards.find(EVERYWHERE, 'open', ({ status }) => status.pushes.some(isTheirs)), isTheirs),
  );
}

async function offerOpenCards(engine: Engine, who: Identity): Promise<void> {
  const { cards } = engine;
  const isThem = samePerson(engine, who);
  const theirs = await cards.find(
    EVERYWHERE,
    'open',
    (record) => engine.eligibility.approversOf(record)?.some(isThem) ?? true,
  );
  await cards.offer(theirs, (seat) => seat.surface === SURFACE && isThem(seat.who));
}

export async function comeBack(engine: Engine, who: Identity): Promise<void> {
  const wasAway = await engine.write(({ tx }) => removeAbsences(tx, samePerson(engine, who)));
  if (wasAway) await changeOpenCards(engine, () => offerOpenCards(engine, who));
}

/** Gives those whose time away is over the cards that they lack. It also finds what another replica was told. */
export function watchAbsences(engine: Engine): Alarm {
  const alarm = new Alarm(engine, 'Ending absences', async () => {
    const isOver = ({ until = Infinity }: Absence): boolean => until <= engine.clock.now();
    for (const absence of await engine.store.documents(AWAY)) {
      if (!isOver(absence)) alarm.ringAt(absence.until ?? Infinity);
      else {
        // Removed last, so that a crash in between loses no card.
        await offerOpenCards(engine, absence);
        await engine.write(({ tx }) => removeAbsences(tx, (one) => isOver(one) && samePerson(engine, absence)(one)));
      }
    }
    alarm.ringIn(LOOK_EVERY_MS);
  });
  alarm.ring();
  return alarm;
}
