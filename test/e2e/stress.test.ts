import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Sqlite } from '../../src/store/sqlite-driver.ts';
import { startFakeTelegram } from '../support/fake-telegram/index.ts';
import { tempDir } from '../support/temp.ts';
import { useFake } from '../support/use-fake.ts';
import { inProcess, PLATFORMS, peopleOf } from './kit.ts';

describe.each(PLATFORMS.slice(1))('on %s', (_, start) => {
  it('a tap is acknowledged in time while another program holds the write lock, and counts afterwards', async () => {
    const fake = await useFake(start);
    const { ana, card, ended, press } = peopleOf(fake);
    const dataDir = tempDir();
    const { ask, settled } = await inProcess([fake], { dataDir });
    const asked = await ask();
    const seen = await card();
    const other = new Sqlite(join(dataDir, 'countersign.db'));
    onTestFinished(() => void other.close());
    other.exec('begin immediate');
    press(ana, seen, 'Approve');
    // The fakes go by the real time, and count an acknowledgement after three seconds as a violation.
    setTimeout(() => other.close(), 3500);
    expect((await settled(asked)).state).toBe('approved');
    await ended(seen, 'Approved');
    expect(fake.violations).toEqual([]);
  });
});

it('answers a Telegram command though its own clock runs an hour fast', async () => {
  const fake = await useFake(startFakeTelegram);
  const { ana } = peopleOf(fake);
  await inProcess([fake]);
  const date = Math.floor(Date.now() / 1000);
  const fast = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000);
  onTestFinished(() => fast.mockRestore());
  fake.write(ana, { userId: ana }, '/whoami', { date });
  expect(await fake.until(() => fake.messages[0])).toMatchObject({ text: expect.stringContaining(ana) });
});
