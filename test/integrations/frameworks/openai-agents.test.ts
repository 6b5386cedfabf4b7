import { Agent, RunState, run, setTracingDisabled } from '@openai/agents';
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from '@openai/agents/testing';
import { expect, it, vi } from 'vitest';
import { z } from 'zod';
import { answer } from '../../../examples/openai-agents.ts';
import { guardedTool } from '../../../src/integrations/frameworks/openai-agents.ts';
import { adapterContract, editEach } from './contract.ts';
import { openDesk } from './desk.ts';

setTracingDisabled(true);

const definition = { name: 'deploy', description: 'Deploys', parameters: z.object({ env: z.string() }) };
const deployment = { id: 'call_Vd3kQ9xLm2Tz8RwY', name: 'deploy', args: { env: 'prod' } };

/** Makes one call, then repeats what it was told. */
function modelThatCalls({ id, name, args }, responseId = 'response') {
  const repeat = modelResponder(({ request }) => [assistantMessage(request.input.at(-1).output.text)]);
  return new ScriptedModel([[functionCall(name, args, { callId: id, id: responseId })], repeat, repeat]);
}

const agentWith = (tool, model = modelThatCalls(deployment)) => new Agent({ name: 'Releases', model, tools: [tool] });

adapterContract(async (guardian, { call, execute, conversation, options, signal }) => {
  const tool = guardedTool(guardian, { ...definition, name: call.name, execute: (input) => execute(input) }, options);
  return (await run(agentWith(tool, modelThatCalls(call, conversation)), 'Ship it', { signal })).finalOutput;
});

it.each([
  [deployment.id, 'response'],
  ['call_0', 'chatcmpl-Vd3kQ9xLm2Tz8RwY'],
  ['call_0', 'FAKE_ID'],
])('runs %s of the item %s once when a stored run is resumed twice', async (id, item) => {
  const desk = await openDesk({ rules: [{ tool: 'deploy', action: 'allow' }] });
  const execute = vi.fn(() => 'shipped');
  const tool = guardedTool(desk.client, { ...definition, execute, needsApproval: true });
  const agent = agentWith(tool, modelThatCalls({ ...deployment, id }, item));
  const { state, interruptions } = await run(agent, 'Ship it');
  state.approve(interruptions[0]);
  const stored = state.toString();
  const resume = async () => (await run(agent, await RunState.fromString(agent, stored))).finalOutput;
  expect([await resume(), await resume()]).toEqual(['shipped', expect.stringMatching(/already used/)]);
  expect(execute).toHaveBeenCalledOnce();
});

it('runs a counted id once in a run that the program has named, though a retry gets a new response', async () => {
  const desk = await openDesk({ rules: [{ tool: 'deploy', action: 'allow' }] });
  const execute = vi.fn(() => 'shipped');
  for (const turnId of ['monday', 'tuesday', 'tuesday']) {
    const model = modelThatCalls({ ...deployment, id: 'call_0' }, `chatcmpl-${crypto.randomUUID()}`);
    await run(agentWith(guardedTool(desk.client, { ...definition, execute }, { turnId }), model), 'Ship it');
  }
  expect(execute).toHaveBeenCalledTimes(2);
});

it.each([
  ['Zod', z.object({ env: z.enum(['prod', 'dev']) })],
  [
    'JSON',
    { type: 'object', properties: { env: { enum: ['prod', 'dev'] } }, required: ['env'], additionalProperties: false },
  ],
])('runs an edit only if its %s schema accepts it', async (_, parameters) => {
  const execute = vi.fn((_input) => 'shipped');
  const told = await editEach(['mars', 'dev'], async (guardian) => {
    const tool = guardedTool(guardian, { ...definition, parameters, execute: (input) => execute(input) });
    return (await run(agentWith(tool), 'Ship it')).finalOutput;
  });
  expect(told).toEqual([
    [expect.stringMatching(/did not run.*mars/s), 'never-ran'],
    [expect.stringContaining('shipped'), 'succeeded'],
  ]);
  expect(execute.mock.calls).toEqual([[{ env: 'dev' }]]);
});

it('asks nobody about arguments that the tool would reject', async () => {
  const desk = await openDesk();
  const tool = guardedTool(desk.client, { ...definition, execute: () => 'shipped' });
  const { finalOutput } = await run(agentWith(tool, modelThatCalls({ ...deployment, args: { env: 7 } })), 'Ship it');
  expect([finalOutput, desk.cards]).toEqual([expect.stringMatching(/error/), []]);
});

it('gives a refusal to the errorFunction of a tool with an output schema', async () => {
  const desk = await openDesk({ rules: [{ tool: 'deploy', action: 'deny' }] });
  const tool = guardedTool(desk.client, {
    ...definition,
    outputSchema: z.object({ status: z.string() }),
    errorFunction: (_, error) => ({ status: error.message }),
    execute: () => ({ status: 'shipped' }),
  });
  expect(JSON.parse((await run(agentWith(tool), 'Ship it')).finalOutput).status).toMatch(/denies this call/);
});

it("withdraws the card when the tool's own time-out passes", async () => {
  const desk = await openDesk();
  await run(
    agentWith(guardedTool(desk.library, { ...definition, timeoutMs: 200, execute: () => 'shipped' })),
    'Ship it',
  );
  await desk.expectState(await desk.card(), 'cancelled');
});

it('runs the example', async () => {
  const desk = await openDesk();
  desk.becomeDefault();
  const answered = answer(modelThatCalls(deployment), 'Ship it');
  await desk.approve();
  expect(await answered).toBe('Deployed to prod');
});
