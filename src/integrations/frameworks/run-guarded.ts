// The door for agent frameworks. Each framework's file turns its own tool call into one `runGuarded`.

import type { Display } from '../../api/types.ts';
import { isPlainObject } from '../../base/canonical.ts';
import { CountersignError, messageOf } from '../../base/errors.ts';
import type { CallContext, Guardian, GuardOptions } from '../../client/guard.ts';
import type { Previewer } from '../../client/own-preview.ts';
import { snapshot } from '../../client/snapshot.ts';
import { refusalText } from '../refusal-text.ts';
import { callKey, type KeyedCall } from './call-key.ts';

/** Where a framework's calls come from (`sessionId`, `origin`, `chat` and so on), and how its tools are shown. */
export interface ToolOptions extends Omit<GuardOptions, 'display' | 'preview'> {
  /** In place of the model's id for the call, so that a later run which makes the call anew finds its card. */
  callId?: string;
  /** By the tool's name. */
  display?: Record<string, Display>;
  /** By the tool's name. */
  preview?: Record<string, Previewer<never>>;
}

/** The same options for every call, or a function that gives them for each from what the framework knows. */
export type AdapterOptions<Context> =
  ToolOptions | ((call: { tool: string; input: unknown; context: Context }) => ToolOptions | Promise<ToolOptions>);

export interface FrameworkCall<Input, Context> extends Omit<KeyedCall, 'args'> {
  input: Input;
  context: Context;
  signal: AbortSignal | undefined;
  /** What the framework itself says of the call. The user's options take precedence. */
  defaults?: GuardOptions;
  /** Throws if the tool's schema refuses an edited call, given as JSON. For a framework that checks only before the card. */
  checkEdit?(edited: unknown, values: Record<string, string>): Promise<void>;
}

/** `note` tells the model what an approver changed. */
export type Attempt<Result> =
  { ran: true; result: Result; note?: string } | { ran: false; refusal: string; cause: unknown };

/** Runs a framework's call once it is approved. Only the tool's own errors reject; any other failure is a refusal. */
export async function runGuarded<Input, Context, Result>(
  guardian: Guardian,
  options: AdapterOptions<Context>,
  call: FrameworkCall<Input, Context>,
  run: (input: Input, approval: CallContext) => Result | Promise<Result>,
): Promise<Attempt<Result>> {
  const { tool, context, signal, defaults } = call;
  let started = false;
  let edited: CallContext['edited'];
  try {
    // Both copies are taken at once, so that nothing can change the call between the card and the run.
    const args = snapshot(datesAsText(isPlainObject(call.input) ? call.input : { input: call.input }));
    const input = structuredClone(call.input);
    const { display, preview, callId, ...given } =
      typeof options === 'function' ? await options({ tool, input: call.input, context }) : options;
    const start = async (_args: object, approval: CallContext): Promise<Result> => {
      edited = approval.edited;
      const approved = edited ? await checkedEdit(call, input, edited.values, approval) : input;
      started = true;
      return run(approved, approval);
    };
    const shown = display && Object.hasOwn(display, tool) ? display[tool] : defaults?.display;
    const own = preview && Object.hasOwn(preview, tool) ? preview[tool] : undefined;
    const look = own
      ? async () =>
          [await own(structuredClone(input) as never), await defaults?.preview?.(args as never)].flatMap(
            (lines) => lines ?? [],
          )
      : defaults?.preview;
    const guarded = guardian.guard<never, Result>(tool, start, {
      ...defaults,
      // A framework limits the wait because it would give up itself.
      ...(given.detach && { attached: undefined, maxWait: undefined }),
      ...given,
      display: shown,
      preview: look,
    });
    const key = callId ?? callKey({ ...call, args }, given.turnId !== undefined);
    const result = await guarded(args as never, { callId: key, signal });
    return { ran: true, result, note: edited?.message };
  } catch (cause) {
    // The model would otherwise take the error to be about its own arguments.
    if (started && edited && cause instanceof Error)
      Reflect.set(cause, 'message', noted(edited.message, cause.message));
    if (started) throw cause;
    return { ran: false, cause, refusal: refusalText(cause) };
  }
}

/** A tool's output as text, after the note. */
export function noted(note: string, output: unknown): string {
  return `${note}\n\n${typeof output === 'string' ? output : JSON.stringify(output ?? null)}`;
}

async function checkedEdit<Input>(
  { checkEdit }: Pick<FrameworkCall<Input, unknown>, 'checkEdit'>,
  input: Input,
  values: Record<string, string>,
  approval: CallContext,
): Promise<Input> {
  try {
    const edited = withEdits(input, values);
    await checkEdit?.(datesAsText(edited), values);
    return edited;
  } catch (error) {
    approval.abandon();
    const why = `A person edited it, and the tool does not accept the new values, ${JSON.stringify(values)}`;
    throw new CountersignError('bad-request', `${why}: ${messageOf(error)}`);
  }
}

/** The tool's own input, with what the approver typed. A date was shown as text, and becomes a date again. */
function withEdits<Input>(input: Input, values: Record<string, string>): Input {
  const typed = (old: unknown, name: string): unknown => {
    if (!(old instanceof Date)) return values[name];
    const date = new Date(values[name] ?? '');
    if (!Number.isNaN(date.getTime())) return date;
    throw new Error(`\`${name}\` is no date.`);
  };
  if (!isPlainObject(input)) return typed(input, 'input') as Input;
  return { ...input, ...Object.fromEntries(Object.keys(values).map((name) => [name, typed(input[name], name)])) };
}

/** A tool's schema often turns text into a date before we see it. */
function datesAsText(value: unknown): unknown {
  if (value instanceof Date) return value.toJSON();
  if (Array.isArray(value)) return value.map(datesAsText);
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, datesAsText(item)]));
}
