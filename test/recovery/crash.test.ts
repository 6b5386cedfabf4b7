import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { verifyChain } from '../../src/store/audit-chain.ts';
import { readStore, type SqlReader } from '../../src/store/index.ts';
import { onEachDatabase } from '../store/databases.ts';
import { createFleet } from './fleet.ts';
import { startRig } from './rig.ts';

const KILLS = Number(process.env.COUNTERSIGN_TEST_KILLS ?? 5);
const SEED = Number(process.env.COUNTERSIGN_TEST_SEED ?? 1);

const SETTINGS = {
  limits: { wait: '1h', presence: '1h', lease: '1h' },
  rules: [
    { tool: 'by_rule', action: 'allow' },
    { tool: 'by_tap', action: 'ask', approvers: 'participants' },
  ],
};
const ASKERS = ['rule', 'rule', 'rule', 'rule', 'Approve', 'Approve', 'Approve', 'Deny'] as const;

/** What the audit must hold of a call, each event once. */
const STORIES = {
  rule: 'requested approved claimed succeeded',
  Approve: 'requested pushed approved claimed succeeded',
  Deny: 'requested pushed denied',
};

const PLAN = fc.record({
  replica: fc.nat(1),
  /** Counted in answers, so that a kill meets as much work on a slow machine as on a fast one. */
  afterAnswers: fc.integer({ min: 1, max: 200 }),
  /** Half the kills follow an acknowledgement at once. */
  delayMs: fc.option(fc.nat(10), { freq: 2 }),
  /** Where in the next start a further kill lands, if one does. */
  startingMs: fc.option(fc.integer({ min: 200, max: 900 }), { freq: 2 }),
});

async function storiesIn(reader: SqlReader) {
  const stories = new Map<string | undefined, string>();
  for (const { approvalId, event, state, outcome } of await reader.auditAfter(0, Number.MAX_SAFE_INTEGER)) {
    // Whether a card had to queue is up to the kills.
    if (event === 'sent-late') continue;
    stories.set(approvalId, `${stories.get(approvalId) ?? ''} ${state ?? outcome ?? event}`.trim());
  }
  return stories;
}

onEachDatabase((fresh) => {
  const timeout = 90_000 + KILLS * 15_000;

  it(`loses nothing acknowledged and runs nothing twice through ${KILLS} kills`, { timeout }, async ({ signal }) => {
    const place = await fresh();
    const { fake: telegram, env, closed } = await startRig(place);
    const replicas = place.databaseUrl ? 2 : 1;
    const fleet = createFleet(replicas, env, signal);
    writeFileSync(join(fleet.cwd, 'countersign.yaml'), stringify(SETTINGS));
    const acknowledged = new Map<string, string>();
    const cardsTrue: Promise<unknown>[] = [];
    let calls = 0;
    let killing = true;

    /** No step is taken again once it has been acknowledged, so whatever a kill loses fails a later one. */
    async function cycle(decider: (typeof ASKERS)[number]) {
      const number = ++calls;
      const call = { tool: decider === 'rule' ? 'by_rule' : 'by_tap', args: { number } };
      // A person of their own for each card, since a bot may write to one chat only so often.
      const userId = String(6_000_000_000 + number);
      const origin = { kind: 'hand', participants: [{ platform: 'telegram', userId }] };
      const where = decider !== 'rule' && { origin, chat: { platform: 'telegram', chatId: userId } };
      const request = { ...call, ...where, callId: `c${number}` };
      const asked = await fleet.call('POST', '/v1/approvals', request);
      expect(asked.body).toMatchObject({ state: where ? 'pending' : 'approved' });
      const path = `/v1/approvals/${asked.body.id}`;
      acknowledged.set(asked.body.id, STORIES[decider]);

      if (decider !== 'rule') {
        // Every other one waits for its lease, so that kills also meet the commit that approves and claims.
        const claim = { claimId: 'one', whenApproved: true };
        const staying = number % 2 === 0 && fleet.call('POST', '/v1/approvals?wait=60', { ...request, claim });
        const card = await telegram.until(() =>
          telegram.messages.findLast(({ where }) => Object.values(where).includes(userId)),
        );
        await telegram.tap(userId, card, decider);
        expect((await fleet.call('GET', path)).body.state).toBe(decider === 'Deny' ? 'denied' : 'approved');
        if (staying) expect((await staying).body).toMatchObject({ id: asked.body.id, outcome: null });
        cardsTrue.push(closed(card, decider === 'Deny' ? 'Denied' : 'succeeded'));
      }

      const claim = (claimId: string) => fleet.call('POST', `${path}/claim`, { ...call, claimId });
      const rivals = await Promise.all([claim('one'), claim('two')]);
      const runs = [...rivals, await claim('late')].filter(({ status }) => status !== 409);
      expect(runs).toMatchObject(decider === 'Deny' ? [] : [{ status: 200 }]);
      for (const { body } of runs) {
        const finished = await fleet.call('POST', `${path}/finish`, { claimId: body.claimId, result: 'succeeded' });
        expect(finished.body).toMatchObject({ outcome: 'succeeded' });
      }
    }

    const plans = fc.sample(PLAN, { seed: SEED, numRuns: KILLS, unbiased: true });
    async function wreck() {
      for (const { replica, afterAnswers, delayMs, startingMs } of plans) {
        await fleet.answers(afterAnswers);
        if (delayMs !== null) await setTimeout(delayMs);
        await fleet.kill(replica % replicas);
        if (killing && startingMs !== null) await fleet.killStarting(startingMs);
        if (!killing) return;
        await fleet.start(replica % replicas);
      }
    }

    await Promise.all(Array.from({ length: replicas }, (_, at) => fleet.start(at)));
    const load = ASKERS.map(async (decider) => {
      while (killing) await cycle(decider);
    });
    await Promise.all([wreck(), ...load].map((work) => work.finally(() => (killing = false))));
    await Promise.all(cardsTrue);
    for (let at = 0; at < replicas; at++) await fleet.kill(at);

    await readStore(place, async (reader) => {
      const stories = await storiesIn(reader);
      const wrong = [...stories].filter(([id = '', story]) => acknowledged.get(id) !== story);
      expect({ wrong, stored: stories.size }).toEqual({ wrong: [], stored: calls });
      expect(await verifyChain(reader)).toMatchObject({ ok: true });
      expect([await reader.live('all'), (await reader.head()).open]).toEqual([[], {}]);
    });
    expect(telegram.violations).toEqual([]);
    const starting = plans.filter(({ startingMs }) => startingMs !== null).length;
    console.info({ seed: SEED, kills: KILLS, starting, calls, taps: cardsTrue.length, cutOff: fleet.cutOff() });
  });
});
