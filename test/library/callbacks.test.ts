import { describe, expect, test, vi } from 'vitest';
import { harmlessLog } from '../../src/base/log.ts';
import { createGuard } from '../../src/client/guard.ts';
import { scriptedGate } from '../client/scripted-gate.ts';
import { OWNER, withOwner } from '../core/kit.ts';
import { memoryLog } from '../support/service.ts';

const broken = new Error('broken');
const FAILURES = {
  throws() {
    throw broken;
  },
  rejects: () => Promise.reject(broken),
};

const attendWith = (name) => (cs, fail) =>
  cs.approvals
    .registerSurface('broken')
    .attend(OWNER, { requested() {}, settled() {}, [name]: fail })
    .presence(true);

const LISTENERS = {
  'approval:created': (cs, fail) => cs.approvals.on('approval:created', fail),
  'approval:settled': (cs, fail) => cs.approvals.on('approval:settled', fail),
  onRequest: (cs, fail) => cs.approvals.registerSurface('broken').onRequest(fail),
  'sink.requested': attendWith('requested'),
  'sink.settled': attendWith('settled'),
};

// An unhandled rejection, which would end a host, fails the run.
describe.each(Object.entries(FAILURES))('a callback that %s is logged, and the call runs', (_, fail) => {
  const wasLogged = (log) => log.lines.some(({ fields }) => fields.err === broken);

  async function expectToRun({ cs, owner, idle, log }) {
    const result = cs.guard('deploy', () => 'shipped')({});
    await owner.answer(await owner.next());
    expect(await result).toBe('shipped');
    await idle();
    expect(wasLogged(log)).toBe(true);
  }

  test.each(Object.keys(LISTENERS))('%s', async (name) => {
    const world = await withOwner();
    await LISTENERS[name](world.cs, fail);
    await expectToRun(world);
  });

  test('onAudit', async () => expectToRun(await withOwner({}, { onAudit: fail })));

  test('onPending', async () => {
    const log = memoryLog();
    const deploy = createGuard(scriptedGate(), log)('deploy', () => 'shipped');
    expect([await deploy({}, { onPending: fail }), wasLogged(log)]).toEqual(['shipped', true]);
  });
});

test.each(Object.entries(FAILURES))('a logger that %s gives a process warning', async (_, fail) => {
  const warn = vi
    .spyOn(process, 'emitWarning')
    .mockClear()
    .mockImplementationOnce(() => {});
  harmlessLog({ ...memoryLog(), error: fail }).error({}, 'anything');
  await Promise.resolve();
  expect(warn.mock.calls).toEqual([['The logger failed: broken', 'CountersignWarning']]);
});
