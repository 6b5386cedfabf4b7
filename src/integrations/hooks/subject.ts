import type { Subject } from '../looks.ts';
import type { ShownCall, ToolUse } from './types.ts';

/** What to measure of a shell command or an edit. Other calls have no preview. */
export function subjectOf(use: ToolUse, { args, display }: ShownCall): Subject | undefined {
  const { tool, input, project } = use;
  if (display?.kind === 'command') return { tool, args, display, project, cwd: String(args.cwd) };
  if (use.kind !== 'edit') return undefined;
  const patch = tool === 'apply_patch' ? (input.command ?? input.patch ?? input.input) : undefined;
  return { tool, args, display, project, cwd: use.cwd, patch: typeof patch === 'string' ? patch : undefined };
}
