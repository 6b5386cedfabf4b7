import { generateText, jsonSchema, simulateReadableStream, stepCountIs, streamText, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { expect, it, vi } from 'vitest';
import { z } from 'zod';
import { answer } from '../../../examples/ai.ts';
import { guardTools } from '../../../src/integrations/frameworks/ai.ts';
import { adapterContract, editEach } from './contract.ts';
import { openDesk } from './desk.ts';

const inputSchema = z.object({ env: z.string() });
const deployment = { id: 'call_Vd3kQ9xLm2Tz8RwY', name: 'deploy', args: { env: 'prod' } };
const usage = { inputTokens: {}, outputTokens: {} };

/** Makes one call, then repeats what it was told. */
function modelThatCalls({ id, name, args }) {
  const call = { type: 'tool-call', toolCallId: id, toolName: name, input: JSON.stringify(args) };
  const finish = { finishReason: { unified: 'tool-calls' }, usage };
  return new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const last = prompt.at(-1);
      const content = last.role === 'tool' ? { type: 'text', text: last.content[0].output.value } : call;
      return { content: [content], warnings: [], ...finish };
    },
    doStream: async () => ({ stream: simulateReadableStream({ chunks: [call, { type: 'finish', ...finish }] }) }),
  });
}

adapterContract(async (guardian, { call, execute, conversation, options, signal }) => {
  const tools = guardTools(
    guardian,
    { [call.name]: tool({ inputSchema, execute: (input) => execute(input) }) },
    options,
  );
  const model = modelThatCalls(call);
  return (await generateText({ model, tools, prompt: conversation, abortSignal: signal, stopWhen: stepCountIs(2) }))
    .text;
});

it('runs a counted id once in a run that the program has named', async () => {
  const desk = await openDesk({ rules: [{ tool: 'deploy', action: 'allow' }] });
  const execute = vi.fn(() => 'shipped');
  for (const turnId of ['monday', 'tuesday', 'tuesday']) {
    const tools = guardTools(desk.client, { deploy: tool({ inputSchema, execute }) }, { turnId });
    await generateText({ model: modelThatCalls({ ...deployment, id: 'call_0' }), tools, prompt: 'Ship it' });
  }
  expect(execute).toHaveBeenCalledTimes(2);
});

it.each([
  ['Zod', z.object({ env: z.enum(['prod', 'dev']) })],
  ['JSON', jsonSchema({ type: 'object', properties: { env: { type: 'string', enum: ['prod', 'dev'] } } })],
])('runs an edit only if its %s schema accepts it', async (_, inputSchema) => {
  const execute = vi.fn((_input) => 'shipped');
  const told = await editEach(['mars', 'dev'], async (guardian) => {
    const tools = guardTools(guardian, { deploy: tool({ inputSchema, execute: (input) => execute(input) }) });
    return (await generateText({ model: modelThatCalls(deployment), tools, prompt: 'Go', stopWhen: stepCountIs(2) }))
      .text;
  });
  expect(told).toEqual([
    [expect.stringMatching(/did not run.*mars.*dev/s), 'never-ran'],
    [expect.stringContaining('shipped'), 'succeeded'],
  ]);
  expect(execute.mock.calls).toEqual([[{ env: 'dev' }]]);
});

it("runs a tool once when a history that ends in the SDK's own approval is sent twice", async () => {
  const desk = await openDesk({ rules: [{ tool: 'deploy', action: 'allow' }] });
  const execute = vi.fn(() => 'shipped');
  const tools = guardTools(desk.client, { deploy: tool({ inputSchema, execute, needsApproval: true }) });
  const model = modelThatCalls({ ...deployment, id: 'call_0' });
  for (const night of [1, 2]) {
    const { content, response } = await generateText({ model, tools, prompt: 'Ship it' });
    const approval = { type: 'tool-approval-response', approvalId: content.at(-1).approvalId, approved: true };
    const messages = [
      { role: 'user', content: 'Ship it' },
      ...response.messages,
      { role: 'tool', content: [approval] },
    ];
    expect((await generateText({ model, tools, messages })).text).toBe('shipped');
    expect((await generateText({ model, tools, messages })).text).toMatch(/already used/);
    expect(execute).toHaveBeenCalledTimes(night);
  }
});

it.each([
  ['approve', ['building', 'shipped', 'shipped']],
  ['deny', [expect.stringMatching(/a person denied/)]],
])("passes on a streaming tool's results after %s", async (decision, expected) => {
  const desk = await openDesk();
  async function* execute() {
    yield* ['building', 'shipped'];
  }
  const tools = guardTools(desk.library, { deploy: tool({ inputSchema, execute }) });
  const { fullStream } = streamText({ model: modelThatCalls(deployment), tools, prompt: 'Ship it' });
  void desk.card().then((card) => desk.answer(card, decision));
  const results: unknown[] = [];
  for await (const { type, output, error } of fullStream) {
    if (type === 'tool-result' || type === 'tool-error') results.push(output ?? error.message);
  }
  expect(results).toEqual(expected);
});

it('runs with the arguments as they were shown, dates included, whatever becomes of the originals', async () => {
  const desk = await openDesk();
  const { book } = guardTools(desk.library, { book: tool({ inputSchema, execute: (input) => input }) });
  const input = { at: new Date(0), guests: ['ana'] };
  const result = book.execute(input, { toolCallId: deployment.id, messages: [] });
  input.at.setTime(1);
  input.guests.push('bo');
  expect((await desk.approve()).facts.params).toEqual({ at: '1970-01-01T00:00:00.000Z', guests: ['ana'] });
  expect(await result).toEqual({ at: new Date(0), guests: ['ana'] });
});

it('refuses an argument that a card cannot show', async () => {
  const desk = await openDesk();
  const { book } = guardTools(desk.library, { book: tool({ inputSchema, execute: () => 'booked' }) });
  const result = book.execute({ guests: new Set(['ana']) }, { toolCallId: deployment.id, messages: [] });
  await expect(result).rejects.toThrow(/did not run.*args\.guests/);
});

it('will not pass off a tool with no execute as guarded', () => {
  expect(() => guardTools({}, { search: tool({ inputSchema }) })).toThrow(/search has no execute/);
});

it('runs the example', async () => {
  const desk = await openDesk();
  desk.becomeDefault();
  const answered = answer(modelThatCalls(deployment), 'Ship it');
  await desk.approve();
  expect(await answered).toBe('Deployed to prod');
});
