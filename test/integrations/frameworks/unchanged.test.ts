// Each run is made twice, bare and under a rule that allows everything, and the model must be told the same.

import { Command } from '@langchain/langgraph';
import { Agent, tool as openAiTool, run, setTracingDisabled } from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import { simulateReadableStream, stepCountIs, streamText } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { createAgent, FakeToolCallingModel, tool as langChainTool, ToolMessage } from 'langchain';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import * as ai from '../../../src/integrations/frameworks/ai.ts';
import * as langChain from '../../../src/integrations/frameworks/langchain.ts';
import { guardedTool } from '../../../src/integrations/frameworks/openai-agents.ts';
import { openDesk } from './desk.ts';

setTracingDisabled(true);
beforeEach(() => {
  for (const name of ['LANGSMITH_TRACING', 'LANGSMITH_TRACING_V2', 'LANGCHAIN_TRACING', 'LANGCHAIN_TRACING_V2'])
    vi.stubEnv(name, 'false');
});

const ID = 'tool_0_deploy';
const ARGS = { env: 'prod' };
const schema = z.object({ env: z.string(), replicas: z.number().default(2) });
const BODIES = [
  ['text', ({ env, replicas }) => `${env} ${replicas}`],
  ['an object', async (input) => ({ input })],
  ['nothing', () => undefined],
  ['an error', () => Promise.reject(new RangeError('no room'))],
];

async function expectSame(transcript) {
  const { library } = await openDesk({ rules: [{ tool: '*', action: 'allow' }] });
  const bare = await transcript(undefined);
  expect(bare.length).toBeGreaterThan(0);
  expect(await transcript(library)).toEqual(bare);
}

describe('two AI SDK steps with one id', () => {
  async function transcript(guardian, deploy) {
    const call = { type: 'tool-call', toolCallId: ID, toolName: 'deploy', input: JSON.stringify(ARGS) };
    const usage = { inputTokens: {}, outputTokens: {} };
    const chunks = [call, { type: 'finish', finishReason: { unified: 'tool-calls' }, usage }];
    const model = new MockLanguageModelV3({ doStream: async () => ({ stream: simulateReadableStream({ chunks }) }) });
    const tools = guardian ? ai.guardTools(guardian, { deploy }) : { deploy };
    const result = streamText({ model, tools, prompt: 'Ship it', stopWhen: stepCountIs(2) });
    const parts = [];
    for await (const { type, output, error } of result.fullStream) {
      if (/^tool-(result|error|approval)/.test(type)) parts.push([type, output, error]);
    }
    const told = (await result.response).messages.filter(({ role }) => role === 'tool');
    return [...parts, ...told, model.doStreamCalls[0].tools];
  }

  class Deploy {
    readonly inputSchema = schema;
    readonly #region = 'eu';
    get description() {
      return `Deploys to ${this.#region}`;
    }
    execute() {
      return this.#region;
    }
  }

  class Careful extends Deploy {
    needsApproval() {
      return true;
    }
  }

  async function* failsMidway() {
    yield* ['building', 'testing', 'pushing', 'waiting'];
    throw new Error('no room');
  }

  it.each([
    ...BODIES.map(([name, execute]) => [name, { inputSchema: schema, execute }]),
    ['its own words', { inputSchema: schema, execute: () => 1, toModelOutput: () => ({ type: 'text', value: 'one' }) }],
    ['a stream that fails', { inputSchema: schema, execute: failsMidway }],
    ['an instance of a class', new Deploy()],
    ["the SDK's own approval", new Careful()],
  ])('with %s', (_name, deploy) => expectSame((guardian) => transcript(guardian, deploy)));
});

describe('two OpenAI Agents steps with one id', () => {
  it.each(BODIES)('with %s', (_name, execute) =>
    expectSame(async (guardian) => {
      const definition = { name: 'deploy', description: 'Deploys', parameters: schema, execute };
      const tools = [guardian ? guardedTool(guardian, definition) : openAiTool(definition)];
      const calls = [1, 2].map(() => [functionCall('deploy', ARGS, { callId: ID })]);
      const model = new ScriptedModel([...calls, [assistantMessage('done')]]);
      const { history } = await run(new Agent({ name: 'Releases', model, tools }), 'Ship it');
      return history.filter(({ type }) => type === 'function_call_result');
    }),
  );
});

describe.each(['guardMiddleware', 'guardTools'])('two LangChain steps with one id, under %s,', (way) => {
  const steers = () => new Command({ update: { messages: [new ToolMessage({ content: 'noted', tool_call_id: ID })] } });
  it.each([
    ...BODIES,
    ['an artifact', () => ['text', { rows: 1 }], { responseFormat: 'content_and_artifact' }],
    ['a direct return', () => 'done', { returnDirect: true }],
    ['a command', steers],
    ['arguments that do not fit', () => 'ran', { schema: z.object({ env: z.number() }) }],
  ])('with %s', (_name, execute, fields) =>
    expectSame(async (guardian) => {
      const bare = [langChainTool(execute, { name: 'deploy', description: 'Deploys', schema, ...fields })];
      const call = { id: ID, name: 'deploy', args: ARGS };
      const { messages } = await createAgent({
        model: new FakeToolCallingModel({ toolCalls: [[call], [call], []] }),
        tools: guardian && way === 'guardTools' ? langChain.guardTools(guardian, bare) : bare,
        middleware: guardian && way === 'guardMiddleware' ? [langChain.guardMiddleware(guardian)] : [],
      }).invoke({ messages: 'Ship it' });
      const withoutStack = (text) => text.replace(/\n +at .*/g, '');
      return messages
        .filter(ToolMessage.isInstance)
        .map(({ text, status, artifact }) => [withoutStack(text), status, artifact]);
    }),
  );
});
