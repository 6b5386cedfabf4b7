import type { Guardian, GuardOptions } from '../../client/guard.ts';
import { snapshot } from '../../client/snapshot.ts';
import { changeRefusal, realPath } from '../binding.ts';
import { claudeCode } from '../hooks/agents/claude-code.ts';
import { describeUse, sessionOf } from '../hooks/describe.ts';
import type { ToolUse } from '../hooks/types.ts';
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

export interface HookOutput {
  hookSpecificOutput: {
    hookEventName: 'PreToolUse';
    permissionDecision: 'allow' | 'deny';
    permissionDecisionReason: string;
  };
}

export type HookCallback = (
  input: HookInput,
  toolUseID: string | undefined,
  options: { signal: AbortSignal },
) => Promise<HookOutput>;

export interface GuardHooks {
  PreToolUse: [{ matcher?: string; hooks: [HookCallback]; timeout: number; onFailure: 'block' }];
}

// The request ends first, so that the model is told why. A hook that does time out blocks the call too.
const LONGEST_WAIT = '1d';
const TIMEOUT_SEC = 86_400 + 60;

/**
 * Hooks for the Claude Agent SDK that make tool calls wait for approval. Unlike `canUseTool`, they also see the calls
 * that a permission mode or rule lets through. `matcher` defaults to shells, edits, fetches and MCP tools.
 *
 * @example
 * query({ prompt, options: { hooks: guardHooks(countersign) } });
 */
export function guardHooks(
  guardian: Guardian,
  options: AdapterOptions<HookInput> = {},
  { matcher = claudeCode.settings.registrations[0]?.matcher }: { matcher?: string } = {},
): GuardHooks {
  const hook: HookCallback = async (input, _toolUseId, { signal }) => {
    const refusal = await findRefusal(guardian, options, input, signal).catch((error: unknown) => refusalText(error));
    return {
      hookSpecificOutput: {
        hookEventName: 'PreToolUse',
        permissionDecision: refusal === undefined ? 'allow' : 'deny',
        permissionDecisionReason: refusal ?? 'Approved through countersign.',
      },
    };
  };
  return { PreToolUse: [{ matcher, hooks: [hook], timeout: TIMEOUT_SEC, onFailure: 'block' }] };
}

/** Resolves to undefined once the SDK may run the call. */
async function findRefusal(
  guardian: Guardian,
  options: AdapterOptions<HookInput>,
  context: HookInput,
  signal: AbortSignal,
): Promise<string | undefined> {
  const event = claudeCode.read(snapshot(context), process.env);
  if (event.type !== 'before') return 'The call did not run: this hook answers only PreToolUse.';
  const { use } = event;
  const { args, binding, ...shown } = await describeUse(use);
  const defaults = { ...shown, ...originOf(use), server: use.server, maxWait: LONGEST_WAIT, attached: true };
  const call = { tool: use.tool, input: args, id: use.callId, position: () => use.turnId, context, signal, defaults };

  const attempt = await runGuarded(guardian, options, call, async (_args, { handOff, abandon }) => {
    const refusal = await changeRefusal(binding);
    if (refusal === undefined) handOff();
    else abandon();
    return refusal;
  });
  return attempt.ran ? attempt.result : attempt.refusal;
}

function originOf(use: ToolUse): GuardOptions {
  const { sessionId, subAgent, project } = use;
  const below = subAgent && { title: subAgent.type, parents: [{ id: sessionId }] };
  return { sessionId: sessionOf(use), scope: { project: realPath(project) }, ...below };
}
