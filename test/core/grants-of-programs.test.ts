import { describe, expect, onTestFinished, test } from 'vitest';
import { GRANTS } from '../../src/core/steps/grants.ts';
import { FakeClock } from '../support/clock.ts';
import { tempDir } from '../support/temp.ts';
import { setUp } from './kit.ts';

interface Program {
  owner: number;
  /** Without one, it is the daemon. */
  script?: string;
  agent?: string;
}

const SHOP = { script: '/srv/shop.js', owner: 1001 };
const BLOG = { script: '/srv/blog.js', owner: 2001 };
const DAEMON = { owner: 1001 };

/** A store with one grant, which the owner 1001 gave in this program to this agent. */
async function granted(giver: Program, { inFormat1 = false, agent = giver.agent ?? 'default' } = {}) {
  const place = { dataDir: tempDir(), clock: new FakeClock() };
  const { argv } = process;
  onTestFinished(() => void Object.assign(process, { argv }));
  function start({ owner, script, agent = 'default' }: Program) {
    process.argv = ['node', script ?? 'countersign'];
    return setUp({ owners: [`telegram:${owner}`] }, { ...place, library: script && { tenant: 'default', agent } });
  }
  const { service, attend, cs } = await start(giver);
  const owner = await attend();
  const { asked } = await service.gate({ tenant: 'default', agent }).ask({ tool: 'status', args: {} });
  await owner.answer(asked, 'allow-always');
  const [{ program, script, ...released }] = await service.store.documents(GRANTS);
  if (inFormat1) await service.store.write(async (tx) => tx.put(GRANTS, released.id, released));
  await cs.close();

  return async function outlives(...programs: Program[]) {
    let left = 0;
    for (const program of programs) {
      const { cs } = await start(program);
      left = (await cs.grants.list()).length;
      await cs.close();
    }
    return left === 1;
  };
}

describe.each([
  ['a grant', false],
  ['a grant from format 1', true],
])('%s', (_, inFormat1) => {
  test.each([
    ['another unnamed program', SHOP, [BLOG, SHOP, BLOG, SHOP]],
    ['the daemon', SHOP, [{ owner: 2001 }, SHOP, { owner: 2001 }, SHOP]],
    ['a program beside the daemon', DAEMON, [BLOG, DAEMON, BLOG, DAEMON]],
    ['a new folder for the program', SHOP, [SHOP, { ...SHOP, script: '/srv/2/shop.js' }]],
  ])('outlives %s', async (_, giver, starts) => {
    expect(await (await granted(giver, { inFormat1 }))(...starts)).toBe(true);
  });

  test.each([
    ['the daemon', DAEMON],
    ['an unnamed program', SHOP],
    ['a named program', { ...SHOP, agent: 'shop' }],
  ])('does not return with an owner whom %s had removed', async (_, giver) => {
    expect(await (await granted(giver, { inFormat1 }))({ ...giver, owner: 2001 }, giver)).toBe(false);
  });

  test('does not return with an owner where each release of the program has a folder of its own', async () => {
    const outlives = await granted(SHOP, { inFormat1 });
    const releases = [1001, 2001, 1001].map((owner, release) => ({ owner, script: `/srv/${release}/shop.js` }));
    expect(await outlives(...releases)).toBe(false);
  });

  test("of the daemon's agent is not ended by a program that shared its owner", async () => {
    const outlives = await granted(DAEMON, { inFormat1, agent: 'ci' });
    expect(await outlives(SHOP, { ...SHOP, owner: 2001 }, DAEMON)).toBe(true);
  });
});
