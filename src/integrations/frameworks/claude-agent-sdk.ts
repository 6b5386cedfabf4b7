import { isDeepStrictEqual } from 'node:util';
import type { CallContext, Guardian, GuardOptions } from '../../client/guard.ts';
import { snapshot } from '../../client/snapshot.ts';
import { claudeCode } from '../hooks/agents/claude-code.ts';
import { checkoutFor, describeUse, sessionOf } from '../hooks/describe.ts';
import { isLeftToAgent, oneUsePerPlace } from '../hooks/reads.ts';
import { subjectOf } from '../hooks/subject.ts';
import type { HookResponse, ToolUse } from '../hooks/types.ts';
import { firstLook, refusalFor, secondLook } from '../looks.ts';
import { refusalText } from '../refusal-text.ts';
import { type AdapterOptions, runGuarded } from './run-guarded.ts';

export type { AdapterOptions, ToolOptions } from './run-guarded.ts';

/** What the SDK passes to every hook. A `PreToolUse` hook gets the rest too. */
export interface HookInput {
  hook_event_name: string;
  session_id: string;
  cwd: string;
  tool_name?: string;
  tool_input?: unknown;
  tool_use_id?: string;
  agent_id?: string;
  agent_type?: string;
}

export interface HookOutput<Event = 'PreToolUse'> {
  hookSpecificOutput: {
    hookEventName: Event;
    /** Absent: the SDK's own permissions decide. */
    permissionDecision?: 'allow' | 'deny';
    permissionDecisionReason?: string;
    /** With these two, the SDK runs an edited call and tells the model what changed. */
    updatedInput?: Record<string, unknown>;
    additionalContext?: string;
  };
}

export type HookCallback<Event = 'PreToolUse'> = (
  input: HookInput,
  toolUseID: string | undefined,
  options: { signal: AbortSignal },
) => Promise<HookOutput<Event>>;

export interface GuardHooks {
  PreToolUse: [{ matcher?: string; hooks: [HookCallback]; timeout: number; onFailure: 'block' }];
  PreSkillShellCommand: [{ hooks: [HookCallback<'PreSkillShellCommand'>]; timeout: number; onFailure: 'block' }];
}

// The request ends first, so that the model is told why. A hook that does time out blocks the call too.
const LONGEST_WAIT = '1d';
const TIMEOUT_SEC = 86_400 + 60;
const APPROVED: HookResponse = { decision: 'allow', reason: 'Approved through countersign.' };
const NO_OPINION: HookResponse = { decision: 'pass', reason: '' };

/**
 * Hooks for the Claude Agent SDK that make tool calls wait for approval. Unlike `canUseTool`, they also see the calls
 * that a permission mode or rule lets through. `matcher` defaults to the tools that `hook install` guards.
 *
 * @example
 * query({ prompt, options: { hooks: guardHooks(countersign) } });
 */
export function guardHooks(
  guardian: Guardian,
  options: AdapterOptions<HookInput> = {},
  { matcher = claudeCode.settings.registrations[0]?.matcher }: { matcher?: string } = {},
): GuardHooks {
  const hookFor =
    <Event>(hookEventName: Event): HookCallback<Event> =>
    async (input, _toolUseId, { signal }) => {
      const { decision, reason, edit } = await respond(guardian, options, input, signal).catch((error: unknown) =>
        denial(refusalText(error)),
      );
      if (decision === 'pass') return { hookSpecificOutput: { hookEventName } };
      const permissionDecision = decision === 'allow' ? decision : 'deny';
      return { hookSpecificOutput: { hookEventName, permissionDecision, permissionDecisionReason: reason, ...edit } };
    };
  const limits = { timeout: TIMEOUT_SEC, onFailure: 'block' } as const;
  return {
    PreToolUse: [{ matcher, hooks: [hookFor('PreToolUse' as const)], ...limits }],
    PreSkillShellCommand: [{ hooks: [hookFor('PreSkillShellCommand' as const)], ...limits }],
  };
}

type Response = HookResponse & { edit?: Pick<HookOutput['hookSpecificOutput'], 'updatedInput' | 'additionalContext'> };

async function respond(
  guardian: Guardian,
  options: AdapterOptions<HookInput>,
  context: HookInput,
  signal: AbortSignal,
): Promise<Response> {
  const event = claudeCode.read(snapshot(context), process.env);
  if (event.type === 'other' && context.hook_event_name === 'PreToolUse') return NO_OPINION;
  if (event.type !== 'before') return denial('The call did not run: this hook answers only PreToolUse.');
  let response: Response = event.use.isPlanning ? NO_OPINION : APPROVED;
  // Only a call that we alone decide, in one piece, can be handed back changed.
  const acceptsEdits = context.hook_event_name === 'PreToolUse' && !event.use.reader && !event.use.isPlanning;
  for (const use of oneUsePerPlace(event.use)) {
    const { args, binding, ...shown } = await describeUse(use);
    const asking = { maxWait: LONGEST_WAIT, attached: true, canPass: use.reader && true, acceptsEdits };
    const subject = subjectOf(use, { args, ...shown });
    const preview = subject && (() => firstLook(subject));
    const defaults = { ...shown, preview, ...originOf(use), server: use.server, ...asking };
    const call = { tool: use.tool, input: args, id: use.callId, position: () => use.turnId, context, signal, defaults };

    const attempt = await runGuarded(guardian, options, call, async (approved, approval) => {
      if (approval.edited) {
        response = await respondEdited(use, approved, approval.edited);
        approval[response.edit ? 'handOff' : 'abandon']();
        return response.edit ? undefined : response.reason;
      }
      const drift = await secondLook({ binding, subject }, approval.preview);
      if (drift) approval.abandon(drift);
      else approval.handOff();
      return drift && refusalFor(drift);
    });
    const refusal = attempt.ran ? attempt.result : attempt.refusal;
    if (!attempt.ran && isLeftToAgent(attempt.cause)) response = NO_OPINION;
    else if (refusal !== undefined) return denial(refusal);
  }
  return response;
}

/** The card also named what the call leads to, such as its scripts and links. An edit must leave that true. */
async function respondEdited(
  use: ToolUse,
  approved: object,
  { values, message }: NonNullable<CallContext['edited']>,
): Promise<Response> {
  const updatedInput = { ...use.input, ...values };
  const { args } = await describeUse({ ...use, input: updatedInput });
  if (isDeepStrictEqual(args, approved)) return { ...APPROVED, edit: { updatedInput, additionalContext: message } };
  const why = 'a person edited it, and the edit leads to other files or scripts than the card showed';
  return denial(`The call did not run: ${why}. Make the call again with these values: ${JSON.stringify(values)}.`);
}

function denial(reason: string): Response {
  return { decision: 'deny', reason };
}

function originOf(use: ToolUse): GuardOptions {
  const { sessionId, subAgent } = use;
  const below = subAgent && { title: subAgent.type, parents: [{ id: sessionId }] };
  return { sessionId: sessionOf(use), scope: { project: checkoutFor(use).project }, ...below };
}
