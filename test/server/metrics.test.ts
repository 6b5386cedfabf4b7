import { expect, it, onTestFinished, vi } from 'vitest';
import { FakeClock } from '../support/clock.ts';
import { startFakeTelegram } from '../support/fake-telegram/index.ts';
import { shell, startHere } from './console-support.ts';

const scrape = async (url: string) => (await (await fetch(`${url}/metrics`)).text()).split('\n');

it('counts from the start, and names no agent, tool or person', async () => {
  const clock = new FakeClock();
  const { url, ask, visit, gate } = await startHere({ clock });
  await ask(shell('nobody is here'));
  const page = await visit();
  await page.show();
  const asked = await ask();
  await ask(shell('still waiting'));
  clock.skip(2500);
  await page.answer(asked);
  await gate.finish(asked.id, (await gate.claim(asked.id, shell('npm publish'))).claimId, 'failed');
  const expected = [
    'countersign_requests_total 3',
    'countersign_cards_total 2',
    'countersign_answers_total 1',
    'countersign_answer_seconds_total 2.5',
    'countersign_decisions_total{state="expired",source="absent"} 1',
    'countersign_decisions_total{state="approved",source="answer"} 1',
    'countersign_outcomes_total{outcome="failed"} 1',
    'countersign_store_up 1',
    'countersign_store_damaged 0',
    'countersign_waiting 1',
    'countersign_paused 0',
    'countersign_webhooks_failing 0',
  ];
  for (const lines of [await scrape(url), await scrape(url)]) {
    expect(lines.filter((line) => line.startsWith('countersign_'))).toEqual(expected);
  }
});

it('says whether each bot is connected', async () => {
  const fake = await startFakeTelegram();
  onTestFinished(() => fake.close());
  const { url, service } = await startHere({ env: fake.env });
  await vi.waitUntil(() => service.bots()[0].connected, { timeout: 20_000 });
  expect(await scrape(url)).toContain('countersign_bot_connected{platform="telegram"} 1');
});

it('still answers while the store is down', async () => {
  const { url, service } = await startHere();
  vi.spyOn(service.store, 'probe').mockRejectedValue(new Error('down'));
  const lines = await scrape(url);
  expect(lines).toContain('countersign_store_up 0');
  expect(lines.join()).not.toContain('countersign_waiting');
});
