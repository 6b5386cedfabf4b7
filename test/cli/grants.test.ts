import { existsSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { addOwner } from '../../src/library/owners.ts';
import { startService } from '../support/service.ts';
import { newHome, PATIENT } from './newcomer.ts';

const PAIRED = { platform: 'telegram', userId: '2' };

/** A running service in which a paired owner has given a grant for each tool. */
async function homeWith(...tools) {
  const home = await newHome({ COUNTERSIGN_OWNERS: 'telegram:1001' });
  const { service, cs, gate, attend } = await startService({ dataDir: home.env.COUNTERSIGN_DATA_DIR });
  await addOwner(service.engine, PAIRED);
  await vi.waitUntil(() => service.engine.policy.isOwner(PAIRED), PATIENT);
  const owner = await attend(PAIRED);
  const ask = async (tool) => (await gate.ask({ tool, args: {}, scope: { project: '/srv/shop' } })).asked;
  for (const tool of tools) await owner.answer(await ask(tool), 'allow-always');
  return { ...home, ask, cs, service };
}

describe('grants', () => {
  it('lists them as plain text, and revokes one or all in a running service', async () => {
    const { cli, ask } = await homeWith('ship', 'pack\u001b[2J', 'wrap');
    const { stdout } = await cli(['grants']);
    expect(stdout).toMatch(/ship.*\n.*project \/srv\/shop · given by telegram:2 on .* no expiry · 0 uses/);
    expect(stdout).not.toContain('\u001b');
    const { id } = JSON.parse((await cli(['grants', '--json'])).stdout).find(
      ({ coverage }) => coverage.tool === 'ship',
    );
    expect((await cli(['grants', 'revoke', id])).stdout).toContain('Revoked 1 grant.');
    expect([(await ask('ship')).state, (await ask('wrap')).state]).toEqual(['pending', 'approved']);
    expect(await cli(['grants', 'revoke', id])).toMatchObject({
      code: 64,
      stderr: expect.stringContaining('No active'),
    });
    expect((await cli(['grants', 'revoke'])).code).toBe(64);
    expect((await cli(['grants', 'revoke', '--all'])).stdout).toContain('Revoked 2 grants.');
  });

  it('end with an owner who is removed while no daemon runs', async () => {
    const { cli, service } = await homeWith('ship');
    await service.close();
    await cli(['owners', 'remove', 'telegram:2']);
    expect((await cli(['grants'])).stdout).toBe('No grants are active.\n');
  });

  it('makes no store where there is none', async () => {
    const home = await newHome();
    expect((await home.cli(['grants'])).stderr).toContain('There is no store');
    expect(existsSync(home.env.COUNTERSIGN_DATA_DIR)).toBe(false);
  });
});
