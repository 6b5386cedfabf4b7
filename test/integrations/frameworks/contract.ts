import { describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Guardian } from '../../../src/client/guard.ts';
import { openDesk } from './desk.ts';

export interface Turn {
  /** The one call that the model makes. */
  call: { id: string; name: string; args: object };
  /** The tool's body. */
  execute(args: object): unknown;
  /** The prompt, thread or session. */
  conversation: string;
  options?: object;
  signal?: AbortSignal;
}

const ID = 'call_Vd3kQ9xLm2Tz8RwY';

/** For each value, edits `env` on the card of one run and approves. Gives what the model was told, and the outcome. */
export async function editEach(values: string[], drive: (guardian: Guardian) => Promise<string>) {
  const ends = [];
  for (const value of values) {
    const desk = await openDesk({ rules: [{ tool: 'deploy', action: 'ask', editable: ['env'] }] });
    const told = drive(desk.library);
    await desk.edit(await desk.card(), 'env', value);
    const { id } = await desk.approve(1);
    ends.push([await told, (await desk.client.get(id)).outcome]);
  }
  return ends;
}

/** What every adapter does. `drive` runs a turn of the framework's loop and resolves to what the model was told. */
export function adapterContract(
  drive: (guardian: Guardian, turn: Turn) => Promise<string>,
  { runsTheTool = true } = {},
) {
  async function start(door, config?) {
    const desk = await openDesk(config);
    const execute = vi.fn((_args) => 'shipped');
    const turn = ({ id = ID, name = 'deploy', args = { env: 'prod' }, ...rest } = {}) =>
      drive(desk[door], { call: { id, name, args }, execute, conversation: 'first', ...rest });
    return { desk, execute, turn };
  }
  const allowAll = { rules: [{ tool: '*', action: 'allow' }] };

  describe.each(['library', 'client'])('through the %s', (door) => {
    it('runs a call once it is approved, and not again on a replay', async () => {
      const { desk, execute, turn } = await start(door);
      const told = turn();
      const card = await desk.card();
      expect([card.tool, card.facts.params, execute.mock.calls]).toEqual(['deploy', { env: 'prod' }, []]);
      await desk.answer(card, 'approve');
      expect(await told).toContain('shipped');
      await desk.expectOutcome(card, runsTheTool ? 'succeeded' : 'handed-off');
      expect(await turn()).toMatch(/already used/);
      expect([execute.mock.calls, desk.cards.length]).toEqual([[[{ env: 'prod' }]], 1]);
    });

    it('runs the call as an approver edited it, and tells the model what changed', async () => {
      const { desk, execute, turn } = await start(door, {
        rules: [{ tool: 'deploy', action: 'ask', editable: ['env'] }],
      });
      const told = turn();
      expect(await desk.edit(await desk.card(), 'env', 'staging')).toEqual({ ok: true });
      await desk.approve(1);
      expect(await told).toMatch(/edited this call.*env.*staging.*shipped/s);
      expect(execute.mock.calls).toEqual([[{ env: 'staging' }]]);
    });

    it.each([
      ['replays it', {}, ID],
      ['makes it anew under the same callId', { callId: 'job' }, 'call_Zq81LmVd3kT9xRwY'],
    ])('leaves a detached card, and runs the call once in a run that %s', async (_name, own, id) => {
      const { desk, execute, turn } = await start(door);
      const options = { detach: true, ...own };
      expect(await turn({ options })).toMatch(/waiting for a person/);
      await desk.approve();
      expect(execute).not.toHaveBeenCalled();
      expect(await turn({ options, id })).toContain('shipped');
      expect(await turn({ options, id })).toMatch(/already used/);
      expect([execute.mock.calls.length, desk.cards.length]).toEqual([1, 1]);
    });

    it('runs a call once when two workers replay it together', async () => {
      const { desk, execute, turn } = await start(door);
      const both = Promise.all([turn(), turn()]);
      await desk.approve();
      expect((await both).filter((told) => told.includes('already used'))).toHaveLength(1);
      expect([execute.mock.calls.length, desk.cards.length]).toEqual([1, 1]);
    });

    it('gives each of two sessions its own answer', async () => {
      const { desk, execute, turn } = await start(door);
      const mail = turn({ name: 'send_mail', args: { env: 'mail' }, options: { sessionId: 'a' } });
      const first = await desk.card();
      const table = turn({ name: 'drop_table', args: { env: 'table' }, options: { sessionId: 'b' } });
      await desk.approve(1);
      await desk.answer(first, 'deny');
      expect([await mail, await table]).toEqual([
        expect.stringMatching(/a person denied/),
        expect.stringContaining('shipped'),
      ]);
      expect(execute.mock.calls).toEqual([[{ env: 'table' }]]);
    });

    it('refuses other arguments under a used id', async () => {
      const { execute, turn } = await start(door, allowAll);
      await turn();
      expect(await turn({ args: { env: 'other' } })).toMatch(/did not run/);
      expect(execute).toHaveBeenCalledOnce();
    });

    it('runs a recurring job each time, though its provider only counts its calls', async () => {
      const { execute, turn } = await start(door, allowAll);
      for (const _night of [1, 2, 3]) expect(await turn({ id: 'call_0' })).toContain('shipped');
      expect(execute).toHaveBeenCalledTimes(3);
    });

    it('tells the model that the request expired when nobody taps', async () => {
      const { execute, turn } = await start(door, { limits: { wait: '100ms' } });
      expect(await turn()).toMatch(/expired/);
      expect(execute).not.toHaveBeenCalled();
    });

    it('withdraws the card when the run is aborted', async () => {
      const { desk, execute, turn } = await start(door);
      const abort = new AbortController();
      const ended = turn({ signal: abort.signal }).catch(() => {});
      const card = await desk.card();
      abort.abort();
      await ended;
      await desk.expectState(card, 'cancelled');
      expect(execute).not.toHaveBeenCalled();
    });

    it('refuses the call when countersign has stopped', async () => {
      const { desk, execute, turn } = await start(door, allowAll);
      const warning = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
      onTestFinished(() => warning.mockRestore());
      await desk.stop();
      const told = await turn();
      expect(told).toMatch(/did not run/);
      expect(told).not.toMatch(/COUNTERSIGN_|countersign serve/);
      expect(execute).not.toHaveBeenCalled();
    });

    it("takes a call's session, origin and display from a function", async () => {
      const { desk, turn } = await start(door);
      const origin = { kind: 'hand', participants: [desk.owner] };
      const options = ({ tool }) => ({
        sessionId: `for-${tool}`,
        origin,
        display: { deploy: { kind: 'command', command: 'env' } },
      });
      const told = turn({ options });
      expect(await desk.approve()).toMatchObject({ sessionId: 'for-deploy', origin, facts: { command: 'prod' } });
      await told;
    });

    if (!runsTheTool) return;
    it('reports a tool that throws as failed, and the run goes on', async () => {
      const { desk, turn } = await start(door);
      const told = turn({ execute: () => Promise.reject(new Error('an error in the tool')) });
      const card = await desk.approve();
      expect(await told).toMatch(/error/);
      await desk.expectOutcome(card, 'failed');
    });
  });
}
