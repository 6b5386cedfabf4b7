import type { Display, JsonObject } from '../../api/types.ts';
import type { Env } from '../../client/local.ts';

export type AgentName = 'claude-code' | 'codex' | 'gemini' | 'cursor' | 'copilot';

/** The kind of a tool that runs this machine's own shell, which on Windows is PowerShell. */
export const LOCAL_SHELL = process.platform === 'win32' ? 'other' : 'bash';

/** How a tool that only reads names what it reads. */
export interface Reader {
  kind: 'read' | 'list';
  /** The arguments that may hold a path, or a list of them. */
  paths: string[];
  /** The argument that narrows a search to some files. */
  glob?: string;
  /** Its paths may be globs. */
  takesGlobs?: boolean;
}

/** An agent's own tools, by name. */
export type Tools = Record<string, ToolUse['kind'] | Reader>;

/** A tool call as an agent reported it, in terms common to all of them. */
export interface ToolUse {
  /** The agent's own name for the tool. */
  tool: string;
  input: JsonObject;
  /** `bash` and `other` are shells. */
  kind?: 'bash' | 'other' | 'edit';
  reader?: Reader;
  /** The argument by which this agent's shell takes another folder. It ignores the ones that other agents use. */
  folderArg?: string;
  server?: string;
  /** Allowing it may take it out of the agent's sandbox, which a rule for the plain call does not cover. */
  mayLeaveSandbox?: boolean;
  /** Its approval also answers the agent's later prompt for it, which may be about leaving the sandbox. */
  answersPrompt?: boolean;
  /** It runs on another machine, of which this one's files say nothing. */
  isRemote?: boolean;
  /** The agent is only planning. Then nothing but a person's answer may lift its own limits. */
  isPlanning?: boolean;
  sessionId: string;
  turnId?: string;
  callId?: string;
  subAgent?: { id: string; type?: string };
  /** The call that this one is a step of, and that may have been approved already. */
  outerCallId?: string;
  cwd: string;
  /** The folder that the session works in. */
  project: string;
}

/** The part of a request that says what will run. */
export interface ShownCall {
  args: JsonObject;
  display?: Display;
  reason?: string;
}

export type HookEvent =
  /** `eventName` is the agent's own: one call may pass several. */
  | { type: 'before'; eventName: string; use: ToolUse }
  /** Without `result`, the call is still running or the agent does not say. */
  | { type: 'after'; use: ToolUse; result?: 'succeeded' | 'failed' }
  | { type: 'stopped'; sessionId: string; turnId?: string }
  | { type: 'other' };

/** What a hook tells the agent about a call. */
export interface HookResponse {
  /**
   * `absent`: nobody could be asked. It is a denial wherever the agent cannot ask at its own terminal.
   * `pass`: no opinion. The agent's own permissions decide.
   */
  decision: 'allow' | 'deny' | 'absent' | 'pass';
  reason: string;
}

/** One event that `hook install` registers. */
interface Registration {
  event: string;
  matcher?: string;
  /** Whether the call waits for this event's answer. */
  blocks?: boolean;
}

/** All that is particular to one coding agent. */
export interface Agent {
  name: AgentName;
  title: string;
  /** How long it lets a hook run when its settings do not say. */
  defaultTimeoutSec: number;
  read(payload: JsonObject, env: Env): HookEvent;
  /** What to print. Undefined prints nothing. */
  answer(response: HookResponse, payload: JsonObject): object | undefined;
  /** What to print for an event that decides no call. */
  noOpinion?: object;
  /** Whether it tells how a call ended. */
  reportsResults: boolean;
  settings: {
    userFile(env: Env): string;
    projectFile: string;
    /** `grouped`: `{ matcher, hooks: [handler] }`. `flat`: `{ matcher, ...handler }`, in a file with a `version`. */
    layout: 'grouped' | 'flat';
    registrations: Registration[];
    handler(command: string, timeoutSec: number): JsonObject;
    timeoutSecOf(handler: JsonObject): unknown;
    /** What makes a hook that crashes or times out block the call. */
    failClosed?: JsonObject;
    /** What is left for the user to do. */
    nextStep: string;
  };
}
