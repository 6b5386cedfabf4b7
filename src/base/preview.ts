// What a call would do, as its door measured it. It is stored, and it never changes a verdict.

/** How many of something, and the first few by name. */
export interface Tally {
  count: number;
  names: string[];
  /** The look stopped at its bound, or the line itself may add more. */
  atLeast?: boolean;
}

/** Files that go. */
export interface FileLoss extends Tally {
  kind: 'delete' | 'overwrite';
  bytes: number;
  /** How many of them git cannot bring back. Absent: not measured. */
  unrecoverable?: number;
}

/** Work in a repository that goes: files with uncommitted changes, stashes, or commits that nothing else holds. */
interface WorkLoss extends Tally {
  kind: 'uncommitted' | 'stashes' | 'unmerged';
}

export interface Push {
  kind: 'push';
  remote: string;
  branch: string;
  forced: boolean;
  /** It deletes the remote's branch. */
  deletes?: boolean;
  /** Absent: the repository does not say. */
  isDefault?: boolean;
  /** With `--tags` or `--mirror`: all of ours, of which the remote takes those that it lacks. */
  tags?: Tally;
  /** By subject. Absent if it deletes. */
  sent?: Tally;
  /** As of the last fetch. Absent unless it is forced or deletes, and the branch has been fetched. */
  dropped?: Tally;
}

/** What an edit does to one file as it is now. */
export interface FileChange {
  kind: 'file';
  path: string;
  change: 'created' | 'edited' | 'replaced' | 'deleted' | 'renamed';
  /** The new path, if it is renamed. */
  to?: string;
  /** Absent for a binary or huge file. */
  lines?: { added: number; removed: number };
  /** Hunks, with a little context. Absent also for a file of credentials. */
  patch?: string;
  /** In a file of credentials, the first few settings that get another value. */
  altered?: string[];
  bytes?: { before?: number; after?: number };
}

/** The body of a task, or the first lines of a script. */
export interface Code {
  kind: 'task' | 'script';
  name: string;
  text: string;
  /** The script goes on. */
  more?: boolean;
}

interface Publication {
  kind: 'publish';
  name: string;
  version: string;
  registry: string;
}

/** Where a program's own settings point it. */
export interface Destination {
  kind: 'context' | 'namespace' | 'workspace' | 'profile' | 'region' | 'project' | 'account';
  program: string;
  name: string;
}

/** `line`: from a guarded function's `preview` option. `unmeasured`: names what could not be looked at. */
interface Remark {
  kind: 'line' | 'unmeasured';
  text: string;
}

/** The door gives the program an empty input, so nothing can be typed into it later. */
interface NoInput {
  kind: 'no-input';
}

/** What the second look goes by. People are not shown it. */
interface Evidence {
  /** Which command of the line it is about. */
  part?: number;
  /** A digest of what must stay as it is. */
  seal?: string;
  /** When the work that goes was last written to. */
  writtenAt?: number;
}

export type Consequence = (
  | FileLoss
  | WorkLoss
  | Push
  | FileChange
  | Code
  | Publication
  | Destination
  | Remark
  | NoInput
) &
  Evidence & {
    /** Earlier commands of the line may change this before it applies. */
    early?: boolean;
  };

export type Preview = Consequence[];

/** Why an approved call did not run after all. */
export interface Drift {
  /** `loss`: more unrecoverable work would go. `unmeasured`: the second look failed. */
  kind: 'file' | 'folder' | 'task' | 'input' | 'commits' | 'loss' | 'destination' | 'unmeasured';
  name?: string;
}
