import {
  type FunctionTool,
  RunContext,
  type ToolOptions as ToolDefinition,
  type ToolInputParameters,
  type ToolOutputSchema,
  tool,
} from '@openai/agents';
import type { Guardian } from '../../client/guard.ts';
import { isUnique } from './call-key.ts';
import { checkJsonSchema } from './json-schema.ts';
import { type AdapterOptions, noted, runGuarded } from './run-guarded.ts';

export type { AdapterOptions, ToolOptions } from './run-guarded.ts';

type Details = Parameters<FunctionTool['invoke']>[2];

/**
 * The OpenAI Agents SDK's `tool()`, for a tool that waits for approval. A refusal reaches the model as the tool's output.
 *
 * @example
 * const deploy = guardedTool(countersign, { name: 'deploy', description, parameters, execute });
 */
export function guardedTool<
  Params extends ToolInputParameters = undefined,
  Context = unknown,
  Output extends ToolOutputSchema | undefined = undefined,
>(
  guardian: Guardian,
  definition: ToolDefinition<Params, Context, Output>,
  options: AdapterOptions<RunContext<Context> | undefined> = {},
): ReturnType<typeof tool<Params, Context, string, Output>> {
  // An output schema leaves no room to tell the model of an edit.
  const defaults = { acceptsEdits: !definition.outputSchema };

  // Guarding `execute`, not the finished tool, shows the validated arguments and sees the errors that tool() swallows.
  async function execute(input: never, context?: RunContext<Context>, details?: Details): Promise<unknown> {
    const { toolCall, signal } = details ?? {};
    const call = {
      tool: guarded.name,
      input,
      id: toolCall?.callId,
      signal,
      context,
      defaults,
      storedWith: () => storedWith(toolCall, context),
      position: () => context?.usage.requests,
      // The model's own arguments, since the schema may have turned them into what it does not accept.
      checkEdit: (edited: unknown, values: object) =>
        checkInput(toolCall ? { ...JSON.parse(toolCall.arguments), ...values } : edited, context),
    };
    const attempt = await runGuarded(guardian, options, call, (approved): unknown =>
      definition.execute(approved, context, details),
    );
    if (attempt.ran) return attempt.note ? withNote(attempt.note, attempt.result) : attempt.result;
    // Text does not fit an output schema. There the SDK leaves a rejected call to the tool's errorFunction, as we do.
    if (definition.outputSchema) throw new Error(attempt.refusal, { cause: attempt.cause });
    return attempt.refusal;
  }

  /** The SDK shows its parser to nobody, so a tool that does nothing is invoked. */
  async function checkInput(input: unknown, context = new RunContext<Context>()): Promise<void> {
    const { parameters, strict } = definition;
    if (parameters && !('~standard' in parameters)) return checkJsonSchema(parameters, input);
    const idle = { name, description: '', parameters, strict, errorFunction: null, execute: () => '' };
    await tool(idle as ToolDefinition<Params, Context>)
      .invoke(context, JSON.stringify(input))
      .catch((error) => Promise.reject(error.originalError ?? error));
  }

  const name = definition.name ?? definition.execute.name;
  const guarded = tool<Params, Context, string, Output>({ ...definition, name, execute } as typeof definition);
  return guarded;
}

/** The id of its response item. Failing that, a run is resumed only after the SDK's own approval, and keeps its usage. */
function storedWith(call: NonNullable<Details>['toolCall'], context: RunContext<unknown> | undefined): unknown {
  if (!call) return undefined;
  if (call.id !== 'FAKE_ID' && isUnique(call.id?.replace(call.name, ''))) return call.id;
  if (!context?.isToolApproved({ toolName: call.name, callId: call.callId })) return undefined;
  const { requests, inputTokens, outputTokens } = context.usage;
  return [call.id, requests, inputTokens, outputTokens];
}

/** Texts, images and files stay the separate parts that the SDK takes them for. */
function withNote(note: string, output: unknown): unknown {
  const parts = [output].flat() as ({ type?: unknown } | null | undefined)[];
  const areParts = parts.length > 0 && parts.every((part) => ['text', 'image', 'file'].includes(String(part?.type)));
  return areParts ? [{ type: 'text', text: note }, ...parts] : noted(note, output);
}
