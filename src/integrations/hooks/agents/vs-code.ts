import { lists, reads, searches } from '../reads.ts';
import { LOCAL_SHELL, type Tools } from '../types.ts';

/** VS Code runs the hooks in Claude Code's settings for all of its own tools, whatever the matcher says. */
export const VS_CODE_TOOLS: Tools = {
  run_in_terminal: LOCAL_SHELL,
  create_file: 'edit',
  replace_string_in_file: 'edit',
  apply_patch: 'edit',
  read_file: reads('filePath', 'file_path', 'path'),
  grep_search: searches([], 'includePattern'),
  semantic_search: reads(),
  file_search: lists(),
  list_dir: lists('path'),
  get_errors: lists(),
  get_terminal_output: lists(),
  manage_todo_list: lists(),
};
