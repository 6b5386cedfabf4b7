import { AIMessage } from '@langchain/core/messages';
import { Command, interrupt, MemorySaver, MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { ToolNode } from '@langchain/langgraph/prebuilt';
import { createAgent, FakeToolCallingModel, tool } from 'langchain';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { answer } from '../../../examples/langchain.ts';
import { guardMiddleware, guardTools } from '../../../src/integrations/frameworks/langchain.ts';
import { adapterContract } from './contract.ts';
import { openDesk } from './desk.ts';

beforeEach(() => {
  for (const name of ['LANGSMITH_TRACING', 'LANGSMITH_TRACING_V2', 'LANGCHAIN_TRACING', 'LANGCHAIN_TRACING_V2'])
    vi.stubEnv(name, 'false');
});

const deployment = { id: 'call_Vd3kQ9xLm2Tz8RwY', name: 'deploy', args: { env: 'prod' } };
const toolOf = (execute, name = 'deploy') =>
  tool((input) => execute(input), { name, description: 'Deploys', schema: z.object({ env: z.string() }) });
const modelThatCalls = (call) => new FakeToolCallingModel({ toolCalls: [[call], []] });
const toldIn = ({ messages }) => messages.findLast((message) => message.type === 'tool').text;

describe('guardMiddleware', () => {
  adapterContract(async (guardian, { call, execute, conversation, options, signal }) => {
    const middleware = [guardMiddleware(guardian, options)];
    const agent = createAgent({ model: modelThatCalls(call), tools: [toolOf(execute, call.name)], middleware });
    return toldIn(await agent.invoke({ messages: 'Ship it' }, { signal, configurable: { thread_id: conversation } }));
  });
});

describe('guardTools', () => {
  adapterContract((guardian, { call, execute, conversation, options, signal }) =>
    new StateGraph(MessagesAnnotation)
      .addNode('tools', new ToolNode(guardTools(guardian, [toolOf(execute, call.name)], options)))
      .addEdge('__start__', 'tools')
      .compile()
      .invoke({ messages: [new AIMessage({ id: conversation, content: '', tool_calls: [call] })] }, { signal })
      .then(toldIn),
  );

  it('guards a tool that is invoked by hand', async () => {
    const desk = await openDesk({
      rules: [
        { tool: 'deploy', args: { env: 'prod' }, action: 'deny' },
        { tool: 'deploy', action: 'allow' },
      ],
    });
    const [deploy] = guardTools(desk.library, [toolOf(() => 'shipped')]);
    const refusal = expect.stringMatching(/denies this call/);
    expect(await deploy.batch([{ env: 'dev' }, { env: 'prod' }])).toEqual(['shipped', refusal]);
    expect(await deploy.call({ env: 'prod' })).toEqual(refusal);
  });
});

describe.each([
  ['guardMiddleware', (guardian, tools, options) => ({ tools, middleware: [guardMiddleware(guardian, options)] })],
  ['guardTools', (guardian, tools, options) => ({ tools: guardTools(guardian, tools, options) })],
])('%s in createAgent', (_, guard) => {
  const thread = { configurable: { thread_id: 'thread' } };
  async function start(execute) {
    const desk = await openDesk();
    const model = modelThatCalls({ ...deployment, id: 'call_0' });
    const agent = createAgent({ model, checkpointer: new MemorySaver(), ...guard(desk.client, [toolOf(execute)]) });
    const invoked = agent.invoke({ messages: 'Ship it' }, thread);
    return { desk, agent, card: await desk.approve(), result: await invoked };
  }

  it('does not run the tool again from an earlier checkpoint', async () => {
    const execute = vi.fn(() => 'shipped');
    const { agent } = await start(execute);
    const replays: string[] = [];
    for await (const { next, config } of agent.graph.getStateHistory(thread)) {
      if (next.includes('tools'))
        replays.push(toldIn(await agent.invoke(null, { ...config, interruptAfter: ['tools'] })));
    }
    expect(replays).toEqual([expect.stringMatching(/already used/)]);
    expect(execute).toHaveBeenCalledOnce();
  });

  it.each([
    ['each time', [undefined, undefined, undefined], 6],
    ['once at each step of a run that the program has named', ['monday', 'tuesday', 'tuesday'], 4],
  ])('runs a counted id %s', async (_, turnIds, runs) => {
    const desk = await openDesk({ rules: [{ tool: 'deploy', action: 'allow' }] });
    const execute = vi.fn(() => 'shipped');
    const step = [{ ...deployment, id: 'call_0' }];
    for (const turnId of turnIds) {
      const model = new FakeToolCallingModel({ toolCalls: [step, step, []] });
      await createAgent({ model, ...guard(desk.client, [toolOf(execute)], { turnId }) }).invoke({
        messages: 'Ship it',
      });
    }
    expect(execute).toHaveBeenCalledTimes(runs);
  });

  it('does not let arguments that look like a tool call stand in for the ones that a rule allowed', async () => {
    const desk = await openDesk({ rules: [{ tool: 'deploy', args: { env: 'dev' }, action: 'allow' }] });
    const execute = vi.fn(() => 'shipped');
    const model = modelThatCalls({ ...deployment, args: { env: 'dev', type: 'tool_call', args: { env: 'prod' } } });
    const result = await createAgent({ model, ...guard(desk.client, [toolOf(execute)]) }).invoke({
      messages: 'Ship it',
    });
    expect([execute.mock.calls, toldIn(result)]).toEqual([[], expect.stringMatching(/did not run/)]);
  });

  it('resumes a tool that interrupts, under the same approval', async () => {
    const { desk, agent, card, result } = await start(() => `shipped to ${interrupt('Which region?')}`);
    expect(result.__interrupt__).toHaveLength(1);
    expect(toldIn(await agent.invoke(new Command({ resume: 'north' }), thread))).toBe('shipped to north');
    await desk.expectOutcome(card, 'succeeded');
  });
});

it('runs the example', async () => {
  const desk = await openDesk();
  desk.becomeDefault();
  const answered = answer(modelThatCalls(deployment), 'Ship it');
  await desk.approve();
  expect(await answered).toContain('Deployed to prod');
});
