import { expect, it } from 'vitest';
import { firstClaimsOnly } from '../../src/client/first-claims.ts';
import { approved, CLAIMED, scriptedGate } from './scripted-gate.ts';

const CALL = { tool: 'deploy', args: {} };
const REPEATED = { ...CLAIMED, repeated: true };

it("refuses a repeat of the caller's own claimId", async () => {
  const gate = scriptedGate();
  gate.claim.mockResolvedValueOnce(CLAIMED).mockResolvedValueOnce(REPEATED);
  const claim = () => firstClaimsOnly(gate).claim('a1', { ...CALL, claimId: 'job-7' });
  expect(await claim()).toEqual(CLAIMED);
  await expect(claim()).rejects.toMatchObject({ code: 'lease-inactive' });
});

it('takes a repeat of an id that it made itself, which can only be a resent request', async () => {
  const gate = scriptedGate();
  gate.claim.mockResolvedValue(REPEATED);
  expect(await firstClaimsOnly(gate).claim('a1', CALL)).toEqual(REPEATED);
});

it('gives no lease with an ask whose claim is a repeat', async () => {
  const gate = scriptedGate();
  gate.ask.mockResolvedValueOnce(approved({ claimed: CLAIMED })).mockResolvedValueOnce(approved({ claimed: REPEATED }));
  const ask = () => firstClaimsOnly(gate).ask({ ...CALL, claim: { claimId: 'job-7' } });
  expect([await ask(), await ask()]).toStrictEqual([approved({ claimed: CLAIMED }), approved()]);
});
