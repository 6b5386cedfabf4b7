import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { realPath } from '../../binding.ts';

/** A package manager's lasting folders, and not those that a version manager makes for one shell. */
const PASSING = /multishells|node_modules|_npx/;

/**
 * How to start countersign so that it outlasts an upgrade of Node, which removes the folder of the old version. Names
 * are looked up in `folders`, and then in the agent's own PATH.
 */
export function launcher(bin: string, node: string, path = ''): { folders: string[]; argv: string[] } {
  if (basename(node) !== 'node') return { folders: [], argv: [node, bin] };
  const leadsTo = (target: string, link: string): boolean => existsSync(link) && realPath(link) === realPath(target);
  const aliases = path
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !PASSING.test(folder) && leadsTo(node, join(folder, 'node')));
  // Under nvm, a global package goes with its version of Node, and comes back under the next.
  const argv = leadsTo(bin, join(dirname(node), 'countersign')) ? ['countersign'] : ['node', bin];
  return { folders: [...new Set([dirname(node), ...aliases])], argv };
}
