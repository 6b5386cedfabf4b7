import { types } from 'node:util';
import type { ModelMessage, Tool, ToolSet } from 'ai';
import { CountersignError } from '../../base/errors.ts';
import type { Guardian } from '../../client/guard.ts';
import { checkJsonSchema } from './json-schema.ts';
import { type AdapterOptions, noted, runGuarded } from './run-guarded.ts';

export type { AdapterOptions, ToolOptions } from './run-guarded.ts';

/** What the AI SDK passes to a tool's `execute`. */
export type ExecuteOptions = Parameters<NonNullable<ToolSet[string]['execute']>>[1];

type Execute = (input: unknown, context: ExecuteOptions) => unknown;
type ToModelOutput = NonNullable<Tool['toModelOutput']>;
type ModelOutput = Awaited<ReturnType<ToModelOutput>>;

/**
 * Makes each tool of a Vercel AI SDK tool set wait for approval. A refusal reaches the model as the tool's error.
 *
 * @example
 * await generateText({ model, prompt, tools: guardTools(countersign, { deploy }) });
 */
export function guardTools<Tools extends ToolSet>(
  guardian: Guardian,
  tools: Tools,
  options: AdapterOptions<ExecuteOptions> = {},
): Tools {
  const guarded = Object.entries(tools).map(([name, tool]) => {
    if (!tool.execute) {
      const fix = 'Add it to the tool set outside guardTools() if it may run without approval.';
      throw new CountersignError('bad-config', `The tool ${name} has no execute function to guard. ${fix}`);
    }
    const original: Execute = tool.execute.bind(tool);
    /** By the call's input. The note goes only to the model, so that the tool's result keeps its type. */
    const notes = new WeakMap<object, string>();

    const toModelOutput: ToModelOutput = async (result) => {
      const { input, output } = result;
      const plain: ModelOutput =
        typeof output === 'string' ? { type: 'text', value: output } : { type: 'json', value: output ?? null };
      const told = (await tool.toModelOutput?.(result)) ?? plain;
      const note = notes.get(input);
      return note ? withNote(note, told) : told;
    };

    async function execute(
      input: unknown,
      context: ExecuteOptions,
      onOutput?: (output: unknown) => void,
    ): Promise<unknown> {
      const { toolCallId: id, abortSignal: signal, messages } = context;
      const call = {
        tool: name,
        input,
        id,
        signal,
        context,
        storedWith: () => resumedApproval(id, messages),
        position: () => positionIn(messages),
        checkEdit: (edited: unknown) => checkInput(tool, edited),
        defaults: { acceptsEdits: typeof input === 'object' },
      };
      const attempt = await runGuarded(guardian, options, call, (approved) =>
        lastOutput(original(approved, context), onOutput),
      );
      if (attempt.ran && attempt.note) notes.set(input as object, attempt.note);
      if (attempt.ran) return attempt.result;
      throw new Error(attempt.refusal, { cause: attempt.cause });
    }

    // The SDK passes on a tool's preliminary results only if it is handed the stream at once.
    const stream: Execute = (input, context) =>
      new ReadableStream({
        start: (outputs) => execute(input, context, (output) => outputs.enqueue(output)).then(() => outputs.close()),
      });
    const guardedExecute = types.isGeneratorFunction(tool.execute) ? stream : execute;
    return [name, { ...inheritedBy(tool), ...tool, toModelOutput, execute: guardedExecute }];
  });
  return Object.fromEntries(guarded);
}

/** A tool may be an instance of a class, whose `description` or `needsApproval` a spread would lose. */
function inheritedBy(tool: object, from: object | null = Object.getPrototypeOf(tool)): object {
  if (!from || from === Object.prototype) return {};
  const names = Object.getOwnPropertyNames(from).filter((name) => name !== 'constructor');
  const members = names.map((name) => {
    const member: unknown = Reflect.get(tool, name);
    return [name, typeof member === 'function' ? member.bind(tool) : member];
  });
  return { ...inheritedBy(tool, Object.getPrototypeOf(from)), ...Object.fromEntries(members) };
}

function withNote(note: string, told: ModelOutput): ModelOutput {
  if (told.type === 'content') return { ...told, value: [{ type: 'text', text: note }, ...told.value] };
  if (told.type === 'execution-denied') return told;
  return { ...told, type: told.type.startsWith('error') ? 'error-text' : 'text', value: noted(note, told.value) };
}

/** A tool that streams has not finished until its stream has. */
async function lastOutput(result: unknown, onOutput?: (output: unknown) => void): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(result))) return result;
  let last: unknown;
  for await (last of result as AsyncIterable<unknown>) onOutput?.(last);
  return last;
}

async function checkInput({ inputSchema }: ToolSet[string], input: unknown): Promise<void> {
  const schema = (await import('ai')).asSchema(inputSchema);
  if (!schema.validate) return checkJsonSchema(await schema.jsonSchema, input);
  const result = await schema.validate(input);
  if (!result.success) throw result.error;
}

/** The SDK runs a call from a stored history only if that ends in its own approval, whose id it made. */
function resumedApproval(toolCallId: string, messages: ModelMessage[] = []): string | undefined {
  const last = messages.at(-1);
  if (last?.role !== 'tool') return undefined;
  const answered = last.content.flatMap((part) => (part.type === 'tool-approval-response' ? part.approvalId : []));
  return messages
    .flatMap(({ role, content }) => (role === 'assistant' && typeof content !== 'string' ? content : []))
    .flatMap((part) => (part.type === 'tool-approval-request' && part.toolCallId === toolCallId ? part.approvalId : []))
    .findLast((approvalId) => answered.includes(approvalId));
}

/** Built from what storing and reloading a history leaves alone. */
function positionIn(messages: ModelMessage[] = []): unknown {
  const said = messages.flatMap(({ role, content }) => {
    if (role !== 'user') return [];
    return typeof content === 'string' ? content : content.map((part) => (part.type === 'text' ? part.text : ''));
  });
  return [messages.length, said];
}
