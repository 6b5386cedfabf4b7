// The words that every folder shares. Those that are stored are part of the format: see core/model/format.ts.

export type { Consequence, Drift, Preview } from './preview.ts';

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

/** One account of one person. Written `platform:userId` in configuration. */
export interface Identity {
  platform: string;
  userId: string;
}

/** Where a turn came from: `hand` if a person typed it, `autonomous` for everything else. */
export interface Origin {
  kind: 'hand' | 'autonomous';
  /** A `name` is only shown, on the card's `Asked by` line. */
  participants: (Identity & { name?: string })[];
}

/** A group, channel, topic, thread or DM. For a thread, `chatId` is its parent. */
export interface Chat {
  platform: string;
  chatId: string;
  threadId?: string;
  /** The bot account. Default: the platform's first. */
  selfId?: string;
  /** In a request: its title, which is only shown. */
  name?: string;
}

/** Whose records these are. Under another scope a record does not exist. */
export interface Scope {
  tenant: string;
  user: string;
  agent?: string;
  project?: string;
}

/** How a tool's arguments are shown. Each string but `kind` and `syntax` is the name of an argument. */
export type Display = (
  | {
      kind: 'command';
      command: string;
      cwd?: string;
      /** Default `bash`. */
      syntax?: 'bash' | 'other';
      /** Holds the bodies of the tasks that the line may run: `{ folder: { name: body } }`. See docs/hooks.md. */
      tasks?: string;
    }
  | { kind: 'diff'; path: string; removed?: string; added?: string }
  /** The content of a file, or of the files below a folder that fit `glob`. */
  | { kind: 'read'; path: string; glob?: string }
  /** Only the names below a folder. */
  | { kind: 'list'; path: string }
  | { kind: 'patch'; patch: string }
  /** What an agent means to do next. It runs nothing, and no grant covers it. */
  | { kind: 'plan'; plan: string }
) & {
  /** Holds where paths really lead: `{ absolute path: its target }`. A folder's entry counts for all below it. */
  links?: string;
  /** Holds the folder that `~` stands for. */
  home?: string;
  /** Holds the root of the linked worktree that the call is in. Its files count as the project's. */
  worktree?: string;
  /** Holds a list of files that the text does not tell of: credentials that a search may print, or what a checkout names. */
  found?: string;
  /** An approval also answers the agent's own prompt to leave its sandbox, if it raises one. */
  mayLeaveSandbox?: boolean;
};

export const VOUCHED = ['tasks', 'links', 'home', 'worktree', 'found'] as const;

/** The arguments in which a door tells what it found on its machine. They are not part of the call that runs. */
export function vouchedArguments(display: Partial<Record<(typeof VOUCHED)[number], string>> | undefined): string[] {
  return VOUCHED.flatMap((field) => display?.[field] ?? []);
}

/** What a part of a call can do, from the mildest to the gravest. */
export const BEHAVIOURS = [
  'read',
  'query',
  'build',
  'commit',
  'edit',
  'fetch',
  'unknown',
  'code',
  'secret',
  'destroy',
  'publish',
  'system',
] as const;
export type Behaviour = (typeof BEHAVIOURS)[number];

/** Why a part does what it does, where the behaviour alone does not say. */
export type Why =
  /** An option makes the command do something else. */
  | 'option'
  /** A variable changes what programs do. */
  | 'variable'
  /** It is in the body of a task. */
  | 'task'
  /** It writes or runs outside the project. */
  | 'outside'
  /** It writes a file that later runs by itself, such as a git hook. */
  | 'self-running'
  /** It changes a coding agent's settings, or touches our own files. */
  | 'protected'
  /** It adds or fetches a package. */
  | 'dependency'
  /** Its text does not say what it does. */
  | 'opaque';

/** The gravest of the parts that made a call ask. */
export interface Cause {
  does: Behaviour;
  why?: Why;
  /** The command, redirection, path or address, clipped. */
  text: string;
  /** The option, variable, path or task that `does` and `why` are about. */
  detail?: string;
  /** Where the part starts and ends in the unmasked line. */
  span?: [number, number];
}

/** What will run, with recognised secrets masked. No argument appears twice. */
export interface Facts {
  command?: string;
  cwd?: string;
  diff?: { path: string; patch: string };
  params: JsonObject;
}

/** Resources by name, such as `{ usd: 2, seconds: 30 }`. */
export type Estimate = Record<string, number>;

export type CallKind = 'dispatch' | 'spawn';

/** What an MCP server says of its own tool. What it leaves out is absent. */
export interface ToolHints {
  readOnly?: boolean;
  destructive?: boolean;
  openWorld?: boolean;
}

/** A call as the agent made it, secrets included. It is never stored. */
export interface Call {
  scope: Scope;
  kind: CallKind;
  tool: string;
  args: JsonObject;
  /** `args` as canonical JSON, where that is at hand: it may be megabytes. */
  canonicalArgs?: string;
  display?: Display;
  /** The MCP server that the tool belongs to. */
  server?: string;
  hints?: ToolHints;
  effects: string[];
  estimate: Estimate;
}

export interface Session {
  id: string;
  title?: string;
}

export const STATES = ['pending', 'approved', 'denied', 'expired', 'cancelled'] as const;
export type State = (typeof STATES)[number];

export type Source =
  | 'answer'
  | 'rule'
  | 'grant'
  | 'ineligible'
  | 'rate-limit'
  | 'absent'
  | 'timeout'
  | 'turn-ended'
  | 'terminal'
  | 'superseded'
  | 'shutdown'
  | 'paused';

export type Decision = 'approve' | 'deny' | 'allow-hour' | 'allow-always';

/** What a runner reports. `handed-off`: the agent runs the call itself. */
export type RunResult = 'succeeded' | 'failed' | 'handed-off';

export type CallOutcome = RunResult | 'never-ran' | 'unknown';

export interface Settlement {
  state: Exclude<State, 'pending'>;
  source: Source;
  at: number;
  /** Who answered, or whose grant stood in for an answer. */
  by?: Identity;
}

export interface Vote {
  who: Identity;
  /** The display name that the platform reported: free text, for showing only. */
  name?: string;
  decision: Decision;
  at: number;
  /** The groups that its platform found this person in, such as `telegram:admins in telegram:-100200`. */
  memberOf?: string[];
}

/** One change that an approver made to a call. Its value holds no recognised secret. */
export interface Edit extends Pick<Vote, 'who' | 'name' | 'at'> {
  argument: string;
  before: string;
  value: string;
}

/** What a grant lets through, in the terms that a person is shown. */
export type Coverage =
  | { kind: 'command'; command: string; cwd?: string; scripts: string[]; unsandboxed: boolean }
  /** A program and its subcommand, a task or a script, with any further arguments. */
  | { kind: 'program'; name: string; project?: string; scripts: string[]; unsandboxed: boolean }
  | { kind: 'edit'; project: string }
  | { kind: 'fetch'; host: string }
  | { kind: 'tool'; tool: string; server?: string }
  /** A tool with exactly one call's arguments. A grant has their start in `args`, as JSON. */
  | { kind: 'call'; tool: string; server?: string; args?: string }
  /** Only in an offer: one tap gives a grant for each. */
  | { kind: 'several'; parts: Coverage[] };

/** Why a call is made, and where it comes from. */
export interface Provenance {
  reason?: string;
  sessionId?: string;
  title?: string;
  /** The sessions above the asking one, root first. */
  parents?: Session[];
  turnId?: string;
  callId?: string;
  origin?: Origin;
  chat?: Chat;
}
