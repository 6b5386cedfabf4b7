import { AIMessage, type BaseMessage, HumanMessage, type ToolCall, ToolMessage } from '@langchain/core/messages';
import type { StructuredToolInterface } from '@langchain/core/tools';
import type { AgentMiddleware } from 'langchain';
import type { Guardian } from '../../client/guard.ts';
import { isUnique } from './call-key.ts';
import { type AdapterOptions, noted, runGuarded } from './run-guarded.ts';

export type { AdapterOptions, ToolOptions } from './run-guarded.ts';

/** What LangChain knows of the run that makes a call. */
export interface RunInfo {
  configurable?: Record<string, unknown>;
  context?: unknown;
  state?: { messages?: BaseMessage[] };
  signal?: AbortSignal;
}

type Options = AdapterOptions<RunInfo>;

/**
 * Middleware for `createAgent` that makes every tool call wait for approval. List it last, so that no other middleware
 * changes a call after its card.
 *
 * @example
 * createAgent({ model, tools, middleware: [guardMiddleware(countersign)] });
 */
export function guardMiddleware(guardian: Guardian, options: Options = {}): AgentMiddleware {
  return {
    name: 'Countersign',
    async wrapToolCall(request, handler) {
      const { toolCall, runtime, state } = request;
      try {
        const run = (approved: ToolCall): ReturnType<typeof handler> => handler({ ...request, toolCall: approved });
        return await guardCall(guardian, options, toolCall, { ...runtime, state }, run);
      } catch (error) {
        if (steersTheGraph(error) || runtime.signal?.aborted) throw error;
        // Without middleware the model is told of a tool's error. Thrown through middleware, it would end the run.
        const isBadInput = error instanceof Error && 'toolError' in error;
        return errorMessage(toolCall, isBadInput ? error.message : `${error}\n Please fix your mistakes.`);
      }
    },
  };
}

/**
 * Makes these tools wait for approval, in a LangGraph `ToolNode` or wherever else they are invoked.
 *
 * @example
 * new ToolNode(guardTools(countersign, [deploy]));
 */
export function guardTools<Tool extends StructuredToolInterface>(
  guardian: Guardian,
  tools: Tool[],
  options: Options = {},
): Tool[] {
  return tools.map((tool) => {
    async function invoke(input: ToolCall | ToolCall['args'], config: RunInfo = {}): Promise<unknown> {
      const direct = input?.type !== 'tool_call';
      const call = { ...(direct ? { args: input } : (input as ToolCall)), name: tool.name };
      const output = await guardCall(guardian, options, call, config, (approved) =>
        tool.invoke(direct ? approved.args : approved, config),
      );
      return direct && ToolMessage.isInstance(output) && !output.tool_call_id ? output.content : output;
    }
    // It is the same tool to a model and a graph, and each way to run it leads through one of these two.
    return Object.assign(Object.create(tool), { invoke, call: invoke });
  });
}

async function guardCall<Output>(
  guardian: Guardian,
  options: Options,
  toolCall: ToolCall,
  context: RunInfo,
  run: (approved: ToolCall) => Output | Promise<Output>,
): Promise<Output | ToolMessage> {
  const { name: tool, args: input, id } = toolCall;
  // LangChain would unwrap these once more, and run the tool with inner arguments that no rule has seen.
  if (input?.type === 'tool_call') {
    return errorMessage(toolCall, 'The call did not run: its arguments have the form of another tool call.');
  }
  const { configurable, state } = context;
  const messages = state?.messages ?? [];
  function position(): unknown {
    const said = messages.filter(HumanMessage.isInstance).map(({ text }) => text);
    return messages.length > 0 ? [messages.length, said] : storedWith();
  }
  function storedWith(): unknown {
    const answerId = messages.findLast(AIMessage.isInstance)?.id;
    if (isUnique(answerId)) return [configurable?.thread_id, answerId];
    // LangGraph gives an id to each message that has none, and names each task after its checkpoint.
    const known = messages.findLast(({ id }) => isUnique(id));
    return known ? [known.id, messages.length] : configurable?.checkpoint_ns || undefined;
  }
  let failure: ToolMessage | undefined;
  try {
    const call = { tool, input, id, storedWith, position, context, signal: context.signal };
    const attempt = await runGuarded(guardian, options, call, async (args, { release, edited }) => {
      try {
        const result = await run({ ...toolCall, args });
        const output = edited ? withNote(edited.message, result, id) : result;
        if (ToolMessage.isInstance(output) && output.status === 'error') failure = output;
        if (failure) throw failure;
        return output;
      } catch (error) {
        // LangGraph resumes an interrupted tool by calling it again, which the same approval must cover.
        if (pausesTheGraph(error)) release();
        throw error;
      }
    });
    return attempt.ran ? attempt.result : errorMessage(toolCall, attempt.refusal);
  } catch (error) {
    // Thrown only so that the card says `failed`.
    if (failure) return failure;
    throw error;
  }
}

/** Adds the note to this call's tool message, which a `Command` carries in its update. */
function withNote<Output>(note: string, output: Output, id: string | undefined): Output {
  if (typeof output === 'string') return noted(note, output) as Output;
  const update = (output as { update?: { messages?: unknown } } | undefined)?.update;
  for (const message of [output, update?.messages].flat()) {
    if (!ToolMessage.isInstance(message) || message.tool_call_id !== id) continue;
    const { content } = message;
    message.content = typeof content === 'string' ? noted(note, content) : [{ type: 'text', text: note }, ...content];
    // A checkpoint stores a message by the fields that it was made with.
    message.lc_kwargs.content = message.content;
  }
  return output;
}

/** LangGraph throws to interrupt a run, and to pass a command to a parent graph. */
function steersTheGraph(error: unknown): error is Error {
  return error instanceof Error && 'is_bubble_up' in error;
}

function pausesTheGraph(error: unknown): boolean {
  return steersTheGraph(error) && error.name !== 'ParentCommand';
}

function errorMessage({ id = '', name }: ToolCall, content: string): ToolMessage {
  return new ToolMessage({ content, name, tool_call_id: id, status: 'error' });
}
