import type { Display, JsonObject, SessionReport } from '../../api/types.ts';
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
  /** `bash` and `other` are shells. `plan` and `questions` are dialogs, and run nothing. */
  kind?: 'bash' | 'other' | 'edit' | 'plan' | 'questions';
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
  /** The agent reports it again to a hook in its own settings, in an event that says more. */
  comesAgain?: boolean;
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

/** How a turn has begun or ended. */
export interface Turn {
  event: SessionReport['event'];
  /** The prompt, which is never sent on; the agent's last words; or what went wrong. */
  text?: string;
  /** The agent waits for this hook, and can go on with its answer. */
  canGoOn?: boolean;
  /** For an agent that leaves its hook running when it is interrupted: what its transcript then gains. */
  interruption?: { transcript: string; mark: string };
}

export type HookEvent =
  /** `eventName` is the agent's own: one call may pass several. */
  | { type: 'before'; eventName: string; use: ToolUse }
  /** Without `result`, the call is still running or the agent does not say. */
  | { type: 'after'; use: ToolUse; result?: 'succeeded' | 'failed'; durationMs?: number }
  /** The calls that the model made together have all ended, or been refused. */
  | { type: 'batch-ended'; session: string }
  | ({ type: 'turn'; sessionId: string; turnId?: string; project: string } & Turn)
  /** Esc, or the end of the session. `declined`: it was a No in the agent's prompt. */
  | { type: 'stopped'; sessionId: string; turnId?: string; declined?: true }
  | { type: 'other' };

/** What the agent's own prompt can do for a call. */
export type OwnPrompt =
  /** Show in place of a card that reaches nobody. With `instead`, the agent itself refuses if it is headless. */
  | 'instead'
  | 'instead-if-attended'
  /** That, or show together with the card. */
  | 'beside'
  /** It is showing. With `open-if-ours`, chat answers it only if an earlier hook asked for it. */
  | 'open'
  | 'open-if-ours';

/** What a hook tells the agent about a call. */
export interface HookResponse {
  /**
   * `absent`: nobody could be asked in chat, and the agent's own prompt may stand in.
   * `ask`: show your own prompt, beside the card.
   * `pass`: no opinion. The agent's own permissions decide.
   */
  decision: 'allow' | 'deny' | 'absent' | 'ask' | 'pass';
  reason: string;
  /** For a dialog of questions: each question's answer. */
  answers?: JsonObject;
}

/** One event that `hook install` registers. */
export interface Registration {
  event: string;
  matcher?: string;
  /** Whether the call waits for this event's answer. */
  blocks?: boolean;
  /** It may wait for a person, but its failure must stop nothing. */
  waits?: boolean;
  /** It has something to do only while one of the agent's prompts stands beside a card. */
  followsPrompts?: boolean;
  /** Takes the place of `matcher` where the keyboard may answer too. */
  keyboardMatcher?: string;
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
  /** `keyboard`: the line was installed for keyboard and phone at once. */
  ownPrompt?(payload: JsonObject, env: Env, keyboard: boolean): OwnPrompt | undefined;
  /** False for a headless run, and where that cannot be told. It may be slow. */
  isAttended(env: Env): boolean;
  /** What to print at the end of a turn to make it go on with this text. */
  goOn(text: string): object;
  /** How often in a row it lets a hook do that. */
  replyLimit?: SessionReport['replyLimit'];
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
