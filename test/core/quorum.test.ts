import { expect, test } from 'vitest';
import { TERMINAL } from '../../src/base/identity.ts';
import type { SettingsInput } from '../../src/index.ts';
import { ANA, ANA_ON_SLACK, BO, CALL, failure, GROUP, hand, OWNER, refusal, setUp } from './kit.ts';

const team = (deployers = ['ana', 'telegram:2002', 'telegram:1001'], terms = {}): SettingsInput => ({
  people: { ana: ['telegram:2001', 'slack:U0ANA'] },
  roles: { deployers },
  rules: [{ name: 'production', tool: 'deploy', action: 'ask', approvers: ['deployers'], quorum: 2, ...terms }],
});

async function voting(settings = team(), origin = hand(OWNER)) {
  const world = await setUp(settings);
  const [ana, anaOnSlack, bo, owner] = await Promise.all(
    [ANA, ANA_ON_SLACK, BO, OWNER].map((who) => world.attend(who)),
  );
  return { ...world, ana, anaOnSlack, bo, owner, asked: await world.ask({ ...CALL, chat: GROUP, origin }) };
}

test('an approval is a vote, shown to the others, and the last voter is named', async () => {
  const { cs, gate, asked, ana, bo, audit } = await voting();
  await ana.answer(asked);
  expect(bo.updates).toMatchObject([{ state: 'pending', quorum: 2, votes: [{ who: ANA }] }]);
  expect(await cs.leases.get(asked.id)).toBeUndefined();
  await bo.answer(asked);
  expect(await gate.get(asked.id)).toMatchObject({ state: 'approved', by: BO });
  expect((await audit()).slice(2)).toMatchObject([
    { event: 'voted', actor: 'telegram:2001' },
    { event: 'settled', actor: 'telegram:2002' },
  ]);
});

test('one person counts once, across taps and platforms, even within one commit', async () => {
  const { asked, ana, anaOnSlack, stateOf } = await voting();
  const results = await Promise.all([ana, ana, anaOnSlack].map((client) => client.answer(asked)));
  expect(results).toMatchObject([{ ok: true }, refusal('already-voted'), refusal('already-voted')]);
  expect(await stateOf(asked)).toBe('pending');
});

test('one Deny ends it, even from someone who had approved', async () => {
  const { asked, ana, anaOnSlack, stateOf } = await voting();
  await ana.answer(asked);
  await anaOnSlack.answer(asked, 'deny');
  expect(await stateOf(asked)).toBe('denied/answer');
});

test('votes outlive a restart', async () => {
  const { cs, asked, ana, dataDir, clock } = await voting();
  await ana.answer(asked);
  await cs.close();
  const { attend, stateOf } = await setUp(team(), { dataDir, clock });
  expect(await (await attend(ANA_ON_SLACK)).answer(asked)).toMatchObject(refusal('already-voted'));
  await (await attend(BO)).answer(asked);
  expect(await stateOf(asked)).toBe('approved/answer');
});

test('earlier votes are checked again when the last arrives', async () => {
  const { asked, ana, bo, owner, reload, stateOf } = await voting();
  await ana.answer(asked);
  reload(team(['telegram:2002', 'telegram:1001']));
  await bo.answer(asked);
  expect(await stateOf(asked)).toBe('pending');
  await owner.answer(asked);
  expect(await stateOf(asked)).toBe('approved/answer');
});

test("earlier votes are checked again against the asker's canAnswer too", async () => {
  const { cs, ana, bo, stateOf } = await voting();
  await ana.next();
  const barred = new Set<string>();
  void cs.approvals.request({
    ...CALL,
    sessionId: 's',
    chat: GROUP,
    origin: hand(BO),
    canAnswer: (who) => !barred.has(who.userId),
  });
  const card = await ana.next();
  await ana.answer(card);
  barred.add(ANA.userId);
  await bo.answer(card);
  expect(await stateOf(card)).toBe('pending');
});

test('a claim is refused if a voter has lost the right since', async () => {
  const { gate, asked, ana, bo, reload } = await voting();
  await Promise.all([ana.answer(asked), bo.answer(asked)]);
  reload(team(['telegram:2002', 'telegram:1001']));
  await expect(gate.claim(asked.id, CALL)).rejects.toMatchObject(failure('lease-inactive'));
});

test('without selfApproval, a participant cannot answer on any platform', async () => {
  const { asked, ana, anaOnSlack, bo } = await voting(team(undefined, { quorum: 1, selfApproval: false }), hand(ANA));
  expect([ana.cards, anaOnSlack.cards]).toEqual([[], []]);
  expect(await Promise.all([ana, anaOnSlack, bo].map((client) => client.answer(asked)))).toMatchObject([
    refusal('forbidden'),
    refusal('forbidden'),
    { ok: true },
  ]);
});

test('a turn that leaves too few people to approve is ineligible', async () => {
  const { asked } = await voting(team(undefined, { selfApproval: false }), hand(ANA, BO));
  expect(asked).toMatchObject({ source: 'ineligible', message: expect.stringContaining('too few') });
});

test('the terminal never counts', async () => {
  const { attend, ask } = await setUp(
    { owners: ['telegram:1001', 'telegram:2001'], rules: [{ tool: 'deploy', action: 'ask', quorum: 2 }] },
    { extraOwners: [TERMINAL] },
  );
  const [terminal] = await Promise.all([attend(TERMINAL), attend(OWNER)]);
  expect(await terminal.answer(await ask())).toMatchObject(refusal('forbidden'));
});
