import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { createGuard, NotApprovedError } from '../../src/client/guard.ts';
import { ANA, approved, CLAIMED, fault, scriptedGate, view } from './scripted-gate.ts';

let gate;
let fn;
let deploy;

beforeEach(() => {
  vi.useFakeTimers();
  vi.spyOn(process, 'uptime').mockImplementation(() => performance.now() / 1000);
  gate = scriptedGate();
  fn = vi.fn(async () => 'shipped');
  deploy = createGuard(gate)('deploy', fn);
});
afterEach(() => vi.useRealTimers());

/** The call's result or error, after the clock has moved on. */
async function endOf(ms, call) {
  const ended = call.catch((error) => error);
  await vi.advanceTimersByTimeAsync(ms);
  return ended;
}

describe('an approved call', () => {
  it('runs once, on the authority of its approver, and is finished', async () => {
    expect(await deploy({ env: 'prod' })).toBe('shipped');
    expect(fn).toHaveBeenCalledExactlyOnceWith({ env: 'prod' }, expect.objectContaining({ by: ANA, approvalId: 'a1' }));
    expect(gate.finish).toHaveBeenCalledExactlyOnceWith('a1', 'claim', 'succeeded');
    expect(vi.getTimerCount()).toBe(0);
  });

  it('needs no separate claim when a rule allowed it', async () => {
    gate.ask.mockResolvedValue(approved({ source: 'rule', by: null, claimed: CLAIMED }));
    expect(await deploy({})).toBe('shipped');
    expect([gate.get.mock.calls, gate.claim.mock.calls]).toEqual([[], []]);
  });

  it('runs the arguments that were shown, though the caller changes them meanwhile', async () => {
    const args = { hosts: ['staging'] };
    const call = deploy(args);
    args.hosts[0] = 'prod';
    await call;
    expect(fn.mock.calls[0][0]).toEqual({ hosts: ['staging'] });
  });

  it('is finished as failed when it throws, and the error is its own', async () => {
    fn.mockRejectedValue(new Error('no disk'));
    await expect(deploy({})).rejects.toThrow('no disk');
    expect(gate.finish).toHaveBeenCalledWith('a1', 'claim', 'failed');
  });

  it('gives its lease back when it says that it did not run', async () => {
    fn.mockImplementation(async (_args, { release }) => release());
    await deploy({});
    expect(gate.release).toHaveBeenCalledWith('a1', 'claim');
    expect(gate.finish).not.toHaveBeenCalled();
  });

  it('gives its lease up for good when it says that it will never run', async () => {
    fn.mockImplementation(async (_args, { abandon }) => abandon());
    await deploy({});
    expect(gate.cancel).toHaveBeenCalledAfter(gate.release);
    expect(gate.finish).not.toHaveBeenCalled();
  });

  it.each([
    ['handed-off', () => {}],
    ['failed', () => Promise.reject(new Error('no queue'))],
  ])('that hands itself off is finished as %s', async (result, then) => {
    fn.mockImplementation((_args, { handOff }) => handOff() ?? then());
    await endOf(0, deploy({}));
    expect(gate.finish).toHaveBeenCalledExactlyOnceWith('a1', 'claim', result);
  });

  it('sends heartbeats while it runs, and none afterwards', async () => {
    gate.renew.mockRejectedValueOnce(fault('unreachable'));
    fn.mockImplementation(() => new Promise((resolve) => setTimeout(resolve, 3500)));
    await endOf(10_000, deploy({}));
    expect(gate.renew).toHaveBeenCalledTimes(3);
  });

  it('returns its result though the report fails, and reports again later', async () => {
    gate.finish.mockRejectedValueOnce(fault('unreachable'));
    expect(await deploy({})).toBe('shipped');
    await vi.advanceTimersByTimeAsync(1000);
    expect(gate.finish).toHaveBeenCalledTimes(2);
  });
});

describe('the request', () => {
  it('has a new callId each time, unless the caller gives one', async () => {
    await Promise.all([deploy({}), deploy({}, { callId: undefined }), deploy({}, { callId: 'mine' })]);
    const ids = gate.ask.mock.calls.map(([request]) => request.callId);
    expect(new Set(ids.filter(Boolean)).size).toBe(3);
    expect(ids[2]).toBe('mine');
  });

  it("takes a call's options over the tool's, but never another tool or arguments", async () => {
    const canAnswer = () => true;
    const guarded = createGuard(gate)('deploy', fn, { reason: 'usual', maxWait: '1m', canAnswer });
    await guarded({ n: 1 }, { reason: 'now', maxWait: undefined, tool: 'read', args: {} });
    const request = { tool: 'deploy', args: { n: 1 }, reason: 'now', maxWait: '1m' };
    expect(gate.ask).toHaveBeenCalledWith(expect.objectContaining(request), expect.objectContaining({ canAnswer }));
  });

  it('is announced when it starts to wait, and again when it leaves the queue', async () => {
    gate.ask.mockResolvedValue(view());
    for (const next of [view(), view({ expiresAt: 9 }), view({ expiresAt: 9 })]) gate.get.mockResolvedValueOnce(next);
    const onPending = vi.fn();
    await endOf(1000, deploy({}, { onPending }));
    expect(onPending.mock.calls.map(([approval]) => approval.expiresAt)).toEqual([undefined, 9]);
  });

  it('goes on when onPending rejects, with a process warning', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementationOnce(() => {});
    expect(await deploy({}, { onPending: () => Promise.reject(new Error('no chat')) })).toBe('shipped');
    expect(warn).toHaveBeenCalledWith('onPending failed: no chat', 'CountersignWarning');
  });

  it('runs when its own retry of a claim is answered as a repeat', async () => {
    gate.claim.mockRejectedValueOnce(fault('unreachable')).mockResolvedValueOnce({ ...CLAIMED, repeated: true });
    expect(await endOf(1000, deploy({}))).toBe('shipped');
  });

  it('is not changed by what its announcement is used for', async () => {
    await deploy({}, { onPending: (approval) => Object.assign(approval, { id: 'other', state: 'denied' }) });
    expect(gate.get).toHaveBeenCalledWith('a1', expect.anything());
  });
});

describe('a call that must not run', () => {
  afterEach(() => expect(fn).not.toHaveBeenCalled());

  it('rejects with the source and the message for the model', async () => {
    gate.get.mockResolvedValue(view({ state: 'expired', source: 'timeout', message: 'Too late.' }));
    const error = await endOf(0, deploy({}));
    expect(error).toBeInstanceOf(NotApprovedError);
    expect(error).toMatchObject({ source: 'timeout', approvalId: 'a1', message: 'Too late.' });
  });

  it("waits for the denier's note", async () => {
    const denied = { state: 'denied', source: 'answer' };
    gate.get.mockResolvedValueOnce(view({ ...denied, message: 'No.', noteUntil: Date.now() + 60_000 }));
    gate.get.mockResolvedValueOnce(view({ ...denied, message: 'No. Use staging.' }));
    expect(await endOf(1000, deploy({}))).toMatchObject({ message: 'No. Use staging.' });
  });

  it.each([
    ['lease-inactive', 'succeeded', 'spent', /already used \(outcome: succeeded\)/],
    ['lease-inactive', null, 'spent', /still running/],
    ['lease-inactive', 'never-ran', 'lapsed', /did not run/],
    ['lease-expired', 'never-ran', 'lapsed', /lease-expired/],
  ])('explains a claim refused as %s with the outcome %s', async (code, outcome, source, message) => {
    gate.get.mockResolvedValue(approved({ outcome }));
    gate.claim.mockRejectedValue(fault(code));
    expect(await endOf(0, deploy({}))).toMatchObject({ source, message: expect.stringMatching(message) });
  });

  it('is not asked for when its signal has aborted already', async () => {
    const error = await endOf(0, deploy({}, { signal: AbortSignal.abort() }));
    expect(error).toMatchObject({ source: 'turn-ended', approvalId: null });
    expect(gate.ask).not.toHaveBeenCalled();
  });

  it.each(['ask', 'get', 'claim'])('is withdrawn when its signal aborts during %s', async (step) => {
    const stop = new AbortController();
    const usual = gate[step].getMockImplementation();
    gate[step].mockImplementation(() => {
      stop.abort();
      return usual();
    });
    expect(await endOf(0, deploy({}, { signal: stop.signal }))).toMatchObject({ source: 'turn-ended' });
    expect(gate.cancel).toHaveBeenCalledWith('a1');
    expect(gate.release).toHaveBeenCalledTimes(step === 'claim' ? 1 : 0);
  });

  it('fails at once when the daemon cannot be asked', async () => {
    gate.ask.mockRejectedValue(fault('unreachable'));
    expect(await endOf(0, deploy({}))).toMatchObject({ code: 'unreachable' });
    expect(gate.ask).toHaveBeenCalledOnce();
  });

  it.each([
    ['a card', () => view({ expiresAt: Date.now() + 60_000 }), 59_000],
    ['a queued request', view, 299_000],
  ])('gives %s up when the daemon stays away for all of its time', async (_name, asked, patienceMs) => {
    gate.ask.mockResolvedValue(asked());
    gate.get.mockRejectedValue(fault('unreachable'));
    const ended = vi.fn();
    deploy({}).catch(ended);
    await vi.advanceTimersByTimeAsync(patienceMs);
    expect(ended).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(3000);
    expect(ended).toHaveBeenCalledWith(expect.objectContaining({ code: 'unreachable' }));
  });
});

it('rides out a restart while it waits and while it claims, under one claimId', async () => {
  gate.get.mockRejectedValueOnce(fault('unreachable')).mockRejectedValueOnce(fault('unavailable'));
  gate.claim.mockRejectedValueOnce(fault('unreachable'));
  expect(await endOf(5000, deploy({}))).toBe('shipped');
  const claimIds = gate.claim.mock.calls.map(([, request]) => request.claimId);
  expect(claimIds).toEqual(Array(2).fill(gate.ask.mock.calls[0][0].claim.claimId));
});
