// Programs that run a project's named tasks, and linters that belong to no one language.

import { judgeTasks } from '../builds.ts';
import type { Spec, Table } from '../table.ts';
import { ADDS_PACKAGE, LOOKS, runner } from './common.ts';

/** With one of the `listing` options it only names its tasks. */
export function tasks(options: Spec['options'], listing = '', byDefault?: string): Spec {
  return { options, judge: (command) => command.has(listing) || judgeTasks(command, byDefault) };
}

export const TASK_RUNNERS: Table = {
  'make|gmake': tasks({ folder: '-C --directory', loads: '-f --file --makefile -I', code: '--eval -E' }),
  just: tasks(
    { folder: '-d --working-directory', loads: '-f --justfile', code: '-c --command --shell --set', text: '-s --show' },
    '-l --list --summary -s --show',
    'default',
  ),
  task: tasks(
    { folder: '-d --dir', loads: '-t --taskfile', unknown: '-g --global' },
    '-l --list -a --list-all',
    'default',
  ),
  'mage|invoke|inv|poe|earthly': tasks({}, '-l --list', 'default'),
  mise: tasks({ folder: '-C --cd' }, '', 'default'),
  'mise run|r': tasks({}, '', 'default'),
  'mise ls|list|current|which|where|doctor|version': LOOKS,
  'mise tasks': { does: 'read', operands: 'unknown' },
  'mise tasks ls|info': LOOKS,
  'mise exec|x': runner(),
  'mise install|i|use|upgrade|trust': ADDS_PACKAGE,
  'mise env|set': 'secret',
  'bazel|bazelisk|buck2|pants build|test|coverage|query|cquery|info|lint|fmt|check': {
    does: 'build',
    options: { code: '--run_under' },
  },

  'nix build|fmt': {
    judge: (command) =>
      command.does(
        command.words.slice(2).every((word) => /^(\.(#[\w.-]+)?|-L|--no-link)$/.test(word)) ? 'build' : 'unknown',
      ),
  },
  'nix profile': ADDS_PACKAGE,
  'nix-collect-garbage': 'destroy',
  'nixos-rebuild|darwin-rebuild|home-manager': 'system',

  'pre-commit|prek|lefthook run|validate-config': 'build',
  'pre-commit|prek|lefthook install|uninstall|autoupdate': { does: 'system', why: 'self-running' },
  'shellcheck|shfmt|yamllint|actionlint|codespell|typos|vale|taplo|dprint|editorconfig-checker|mdformat|stylua|luacheck|doxygen|bats|zizmor|rumdl|nixfmt|alejandra|statix|swiftgen':
    'build',
  'buf|mkdocs|mdbook|jekyll|zola lint|build|format|generate|test|check|breaking': 'build',
  protoc: { does: 'build', options: { code: '--plugin' } },
  'goreleaser|semantic-release|release-it|np|twine|cargo-release': 'publish',
  'goreleaser|twine check': 'build',
  'mkdocs gh-deploy': 'publish',
};
