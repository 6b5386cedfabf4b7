import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { KEYS, startService } from '../support/service.ts';

const KEEP_ALIVE_TIMER = '02';
const TICKS_A_SECOND = 100;

it.skipIf(process.platform !== 'linux')("has the system probe a waiting asker's connection", async () => {
  const { listen, attend } = await startService();
  const [url, owner] = [new URL('/v1/approvals?wait=50', await listen()), await attend()];
  const body = JSON.stringify({ tool: 'ship', args: {}, claim: { claimId: 'attempt', whenApproved: true } });
  const asking = fetch(url, { method: 'POST', headers: { authorization: `Bearer ${KEYS.default}` }, body });
  const card = await owner.next();

  const port = Number(url.port).toString(16).toUpperCase().padStart(4, '0');
  const established = new RegExp(`^ *\\d+: \\w+:${port} \\S+ 01 \\S+ (\\w+):(\\w+)`, 'm');
  const [, timer, ticks] = established.exec(readFileSync('/proc/net/tcp', 'utf8')) ?? [];
  expect(timer).toBe(KEEP_ALIVE_TIMER);
  expect(Number.parseInt(ticks, 16)).toBeLessThanOrEqual(2 * TICKS_A_SECOND);
  await owner.answer(card);
  expect(await (await asking).json()).toHaveProperty('claimed');
});
