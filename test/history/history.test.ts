import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { History } from '../../src/history/index.ts';
import { PostingsBatch, positionsOf } from '../../src/history/postings.ts';
import { ANA, MINUTE, SECOND, withOwner } from '../core/kit.ts';
import { onEachDatabase } from '../store/databases.ts';

const HOUR = 60 * MINUTE;
const OWNERS = { owners: ['telegram:1001', 'ana'], people: { ana: ['telegram:2001'] } };
const shell = (command) => ({ tool: 'Bash', args: { command }, display: { kind: 'command', command: 'command' } });

onEachDatabase((fresh) => {
  async function start(settings = {}) {
    const { dataDir, databaseUrl } = await fresh();
    const rules = [{ does: 'read', action: 'allow' }];
    const world = await withOwner({ ...OWNERS, rules, ...settings }, { dataDir, databaseUrl });
    const history = new History(world.service.engine, (calls) => world.service.suggestRules(calls));
    onTestFinished(() => history.stop());
    const decide = async (request, decision = 'approve', extra = {}, by = world.owner) => {
      const asked = await world.ask(request);
      expect(await by.answer(asked, decision, extra)).toEqual({ ok: true });
      return asked.id;
    };
    const found = async (query = {}) => (await history.search({ limit: 20, ...query })).records.map(({ id }) => id);
    return { ...world, history, decide, found };
  }

  describe('the history', () => {
    it('lists what people decided, latest decision first, and the rest on request', async () => {
      const { ask, owner, found } = await start();
      const [first, second, allowed] = [await ask(), await ask(), await ask(shell('ls'))];
      await owner.answer(second);
      await owner.answer(first, 'deny');
      expect(await found()).toEqual([first.id, second.id]);
      expect(await found({ all: true })).toEqual([first.id, second.id, allowed.id]);
    });

    it('finds any word on a card, in any order and case', async () => {
      const { decide, attend, found, gate } = await start();
      const call = { tool: 'deployService', args: { env: 'prod-eu', 说明: '删除数据库' } };
      const failed = await decide({ ...call, reason: 'Größe 100%' });
      const denied = await decide(
        shell('shopctl wipe'),
        'deny',
        { note: 'use staging', name: 'Mara' },
        await attend(ANA),
      );
      expect(await found({ text: 'failed' })).toEqual([]);
      await gate.finish(failed, (await gate.claim(failed, call)).claimId, 'failed');
      for (const text of ['EU deployservice', 'service', 'größe', '数据库', 'failed', '执行失败', 'depl', failed]) {
        expect([text, await found({ text })]).toEqual([text, [failed]]);
      }
      for (const text of ['Denied', 'staging wipe', 'mara', 'ana', 'telegram:2001']) {
        expect([text, await found({ text })]).toEqual([text, [denied]]);
      }
      for (const text of ['staging prod', 'fingerprint', '%', '\0']) expect(await found({ text })).toEqual([]);
    });

    it('filters by person, agent, outcome and date', async () => {
      const { decide, attend, found, history, clock, pass, gate } = await start();
      const call = { tool: 'deploy', args: {} };
      const early = await decide(call);
      const { claimId } = await gate.claim(early, call);
      await gate.finish(early, claimId, 'handed-off');
      expect(await found({ outcome: 'handed-off' })).toEqual([early]);
      await gate.finish(early, claimId, 'succeeded');
      await pass(MINUTE);
      const late = await decide(shell('shopctl'), 'deny', {}, await attend(ANA));
      const queries = [
        [{ person: ['telegram:2001'] }, [late]],
        [{ agent: 'default' }, [late, early]],
        [{ agent: 'other' }, []],
        [{ outcome: 'succeeded' }, [early]],
        [{ outcome: 'handed-off' }, []],
        [{ since: clock.now() }, [late]],
        [{ until: clock.now() }, [early]],
      ];
      for (const [query, ids] of queries) expect([query, await found(query)]).toEqual([query, ids]);
      expect(await history.filters()).toMatchObject({
        people: ['telegram:1001', 'telegram:2001'],
        agents: ['default'],
      });
    });

    it('is indexed by itself, after the requests, and is read a page at a time', async () => {
      const { ask, history, service, pass } = await start();
      const ids = [];
      for (let n = 0; n < 5; n++) ids.unshift((await ask(shell(`ls ${n}`))).id);
      expect(await service.store.history.entriesAfter(0, 9)).toEqual([]);
      await pass(2 * SECOND);
      await expect.poll(() => service.store.history.entriesAfter(0, 9)).toHaveLength(5);
      const first = await history.search({ all: true, limit: 3 });
      const second = await history.search({ all: true, limit: 3, cursor: first.next });
      expect([...first.records, ...second.records].map(({ id }) => id)).toEqual(ids);
      expect(second.next).toBeUndefined();
    });

    it('loses the words of what `keep` removes, and no others', async () => {
      const { decide, found, service, pass, owner } = await start({ limits: { keep: '1h' } });
      await decide(shell('shopctl ancient'), 'deny');
      await pass(50 * MINUTE);
      await owner.attendance.presence(true);
      const recent = await decide(shell('shopctl recent'), 'deny');
      expect(await found({ text: 'ancient' })).toHaveLength(1);
      await pass(11 * MINUTE);
      await expect.poll(() => service.store.history.postings('ancient', 9, 1)).toEqual([]);
      await expect.poll(() => found({ text: 'shopctl' })).toEqual([recent]);
    });
  });

  it('insights count calls by what decided them, and name what is always approved with its rule', async () => {
    const { ask, decide, owner, history, clock, pass } = await start();
    for (const line of ['ls', 'pwd', 'ls -l']) await ask(shell(line));
    for (const line of ['shopctl status', 'shopctl status -v', 'git push', 'git push', 'warehouse sync']) {
      const asked = await ask(shell(line));
      await pass(10 * SECOND);
      await owner.answer(asked);
    }
    await decide(shell('warehouse sync'), 'deny');
    const { days, total, alwaysApproved } = await history.insights({ days: 2, midnight: clock.now() - 2 * HOUR });
    expect(days.map(({ calls }) => calls)).toEqual([0, 9]);
    expect(total).toMatchObject({ rule: 3, people: 6, cards: 6, cardsPer100: expect.closeTo(66.7, 1) });
    expect(total.medianWaitMs / (10 * SECOND)).toBeCloseTo(1, 1);
    expect(alwaysApproved).toEqual([
      { does: 'publish', what: 'git push', cards: 2 },
      {
        does: 'unknown',
        what: 'shopctl status',
        cards: 2,
        rules: [{ command: 'shopctl status', does: 'unknown', action: 'allow' }],
      },
    ]);
  });
});

it('postings give exactly the positions that hold every term, latest first', async () => {
  const word = fc.constantFrom('a', 'b', 'c', 'd');
  const position = fc.nat(1_500_000);
  const cards = fc.uniqueArray(fc.tuple(position, fc.array(word)), {
    selector: ([at]) => at,
    maxLength: 500,
    size: 'max',
  });
  const terms = fc.array(fc.array(word, { maxLength: 2 }), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(cards, terms, position, position, async (cards, terms, from, before) => {
    const batch = new PostingsBatch();
    for (const [at, words] of cards) batch.add(at, words);
    const rows = [...batch.values()].sort((a, b) => b.block - a.block);
    const postings = async (word, top, limit) =>
      rows.filter((row) => row.word === word && row.block <= top).slice(0, limit);
    const found = [];
    for await (const at of positionsOf({ postings }, terms, { from, before })) found.push(at);
    const holds = ([at, words]) =>
      at >= from && at < before && terms.every((term) => term.some((one) => words.includes(one)));
    expect(found).toEqual(
      cards
        .filter(holds)
        .map(([at]) => at)
        .sort((a, b) => b - a),
    );
  });
  await fc.assert(property, { seed: 19, numRuns: 150 });
});
