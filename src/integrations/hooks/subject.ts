import type { Subject } from '../looks.ts';
import type { ShownCall, ToolUse } from './types.ts';

/** What to measure of a shell command or an edit on this machine. Other calls have no preview. */
export function subjectOf(use: ToolUse, { args, display }: ShownCall): Subject | undefined {
  const { tool, input, project, cwd } = use;
  if (!display || display.kind === 'plan' || use.isRemote || use.reader) return undefined;
  if (display.kind === 'command') return { tool, args, display, project, cwd: String(args.cwd) };
  // A patch of one file is shown as an edit, under a path that the agent did not give as an argument.
  const isPatch = display.kind === 'patch' || tool === 'apply_patch' || !(display.path in input);
  const patch = [input.command, input.patch, input.input].find((value) => typeof value === 'string');
  return { tool, args, display, project, cwd, patch: isPatch ? patch : undefined };
}
