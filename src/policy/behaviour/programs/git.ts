import type { Command } from '../command.ts';
import type { Spec, Table } from '../table.ts';
import { ANYTHING, FILES, hasGlob, isKnown, NUMBER, TOKEN } from '../values.ts';
import { appliesPatch, LOOKS, listsFiles } from './common.ts';

const HARMLESS_SETTING =
  /^(color\.\w+|core\.quotepath|user\.(name|email)|advice\.\w+|diff\.(renames|noprefix)|commit\.gpgsign)=|^core\.(pager=(cat)?|editor=true)$/i;
/** With no `--`, git takes a word for a file if no branch has that name. A door says which exist; these go by their form. */
const LOOKS_LIKE_FILE =
  /^[.:/~]|\/$|\.(?!x$)[a-z][a-z\d]*$|^(src|lib|app|apps|tests?|docs|packages|pkg|cmd|internal|scripts)$|^(src|lib|apps?|packages|pkg|cmd|internal|components|crates|public|config|scripts)\/|(^|\/)([A-Z]\w*file|LICENSE|README)$|\/([A-Z][a-z]+)+$/;

/** Options of the commands that show changes. */
const SHOWS: Spec = {
  options: {
    text: '-S -G -n --grep --author --since --until --format --pretty --date',
    flag: '--oneline --stat',
    writes: '--output',
    code: '--ext-diff',
  },
  judge(command) {
    const namesOnly = command.has('--name-only --name-status --stat') && !command.has('-p --patch -u');
    // An unknown revision is no file.
    if (!namesOnly)
      command.use(
        command.has('--no-index') ? 'searches' : 'reads',
        command.operands.filter((word) => !word.startsWith(':!')),
      );
    else for (const word of command.operands) if (word.includes(':')) command.findings.mentions(word);
    if (command.has('--name-only') && command.subcommands[0] === 'diff') listsFiles(command, []);
  },
};

/** A remote by its name, not an address: an address can carry data away, or name a helper to run. */
function fromRemote(command: Command): void {
  const [remote = 'origin', ...refs] = command.operands;
  if (/^https?:/.test(remote)) command.findings.fetches(remote);
  else if (!/^\w[\w-]*$/.test(remote)) command.findings.surprise('unknown', 'outside', remote);
  if (refs.some((ref) => ref.startsWith('+') || (command.has('-f --force') && ref.includes(':'))))
    command.does('destroy');
}

function checkout(command: Command): void {
  const { operands, words, findings } = command;
  const creates = command.has('-b --orphan');
  const mayBeFile = (word: string): boolean =>
    LOOKS_LIKE_FILE.test(word) ||
    hasGlob(word) ||
    word.includes(ANYTHING) ||
    word.includes(FILES) ||
    findings.pathsOf(word).some((path) => findings.places.found.includes(path));
  if (words.includes('--') || operands.length > 1 || (!creates && operands.some(mayBeFile))) {
    findings.surprise('destroy', 'option', words.includes('--') ? '--' : (operands.at(-1) ?? ''));
  }
}

function config(command: Command): void {
  const [first = '', ...rest] = command.operands;
  const reads =
    /^(get|list)$/.test(first) ||
    command.has('--get --get-all --get-regexp -l --list') ||
    (rest.length === 0 && first.includes('.'));
  if (!reads) command.findings.add('system', 'self-running', first);
  else if (command.operands.some((key) => /token|password|secret|extraheader/i.test(key))) command.does('secret');
}

/** It lists with these options or with no operand, and otherwise makes one. */
function listsOrMakes(listing: string): Spec['judge'] {
  return (command) => {
    const { findings, operands } = command;
    if (operands.length > 0 && !command.has(listing) && !findings.part.does.includes('destroy')) {
      findings.add(findings.isInProject('.') ? 'commit' : 'unknown');
    }
    if (command.has('--show-current')) command.shell.prints = TOKEN;
  };
}

function revision({ shell, words, findings, options, operands }: Command): void {
  if (words.at(-1) === '--show-toplevel' && options.length === 1 && findings.isInProject('.'))
    shell.prints = findings.places.project;
  else if (
    options.every(({ name }) => /^--(short|verify|abbrev-ref|tags|abbrev|count)$/.test(name)) &&
    !words.includes('--')
  ) {
    if (operands.every((word) => isKnown(word) && /^[\w@][\w@{}~^/.-]*$/.test(word) && !word.includes('/.')))
      shell.prints = words.includes('--count') ? NUMBER : TOKEN;
  }
}

export const GIT: Table = {
  git: {
    helps: true,
    leading: {
      folder: '-C',
      text: '-c',
      loads: '--git-dir --work-tree',
      code: '--config-env --exec-path',
      flag: '-P -p --paginate --literal-pathspecs',
    },
    always(command) {
      const settings = command.options.filter(
        ({ name, effect }) =>
          name === '-c' &&
          effect === 'text' &&
          command.words.indexOf('-c') < command.words.indexOf(command.subcommands[0] ?? command.operands[0] ?? ''),
      );
      if (settings.some(({ value = '' }) => !HARMLESS_SETTING.test(value)))
        command.findings.surprise('code', 'option', '-c');
    },
  },
  'git status|check-ignore|check-attr|check-ref-format|show-ref|show-branch|for-each-ref|name-rev|count-objects|cherry|version|ls-tree|var':
    LOOKS,
  'git rev-parse|merge-base|describe': { judge: revision },
  'git rev-list': { options: { writes: '--output' }, judge: revision },
  'git ls-files': { judge: (command) => command.has('-o --others -i') || listsFiles(command, []) },
  'git diff|log|show|shortlog|whatchanged|blame|annotate|diff-tree|diff-files|diff-index|range-diff|reflog|cat-file|merge-tree':
    SHOWS,
  'git stash list|show': SHOWS,
  'git grep': {
    options: { text: '-e -A -B -C', reads: '-f', code: '-O --open-files-in-pager' },
    judge: (command) => command.use('searches', command.operands.slice(command.has('-e -f') ? 0 : 1)),
  },
  'git fsck|verify-commit|verify-tag': { ...LOOKS, options: { commit: '--lost-found' } },
  'git symbolic-ref': {
    options: { destroy: '-d --delete' },
    judge: (command) => command.operands.length > 1 && command.does('destroy'),
  },
  'git remote|submodule|notes': { does: 'read', operands: 'unknown' },
  'git remote get-url': LOOKS,
  'git worktree|notes|sparse-checkout list|show': LOOKS,
  'git submodule|lfs status|summary|ls-files': LOOKS,
  'git config': {
    options: {
      reads: '-f --file',
      system: '--unset --unset-all -e --edit --add --replace-all --remove-section --rename-section',
    },
    judge: config,
  },
  'git branch': {
    options: {
      text: '--sort --format',
      destroy: '-d -D --delete -f --force -M -C',
      commit: '-m --move -c --copy -u --set-upstream-to --unset-upstream',
      code: '--edit-description',
    },
    judge: listsOrMakes('-l --list -a -r --contains --no-contains --merged --no-merged --points-at'),
  },
  'git tag': {
    options: { text: '-m --message --sort --format', reads: '-F --file', destroy: '-d --delete -f --force' },
    judge: listsOrMakes('-l --list --contains --merged --no-merged --points-at'),
  },

  'git fetch|ls-remote': {
    does: 'query',
    options: { text: '--depth', flag: '--prune', code: '--upload-pack --exec -u', destroy: '--prune-tags -P' },
    judge: fromRemote,
  },
  'git remote show|update': { does: 'query', judge: fromRemote },

  'git add|stage': 'commit',
  'git commit': {
    does: 'commit',
    options: {
      text: '-m --message --author --date --fixup --trailer',
      reads: '-F --file -t --template',
      destroy: '--amend',
    },
  },
  'git switch': {
    does: 'commit',
    operands: 'text',
    options: { destroy: '-f --force --discard-changes -C --force-create' },
  },
  'git checkout': {
    does: 'commit',
    options: {
      text: '-b --orphan',
      destroy: '-f --force -B -p --patch --ours --theirs -m --merge --pathspec-from-file',
    },
    judge: checkout,
  },
  'git stash': {
    does: 'commit',
    operands: 'text',
    options: { text: '-m --message' },
    judge: (command) => command.operands.length > 0 && !command.words.includes('--') && command.does('unknown'),
  },
  'git stash push|save|pop|apply|branch': { does: 'commit', operands: 'text' },
  'git merge|cherry-pick|revert': {
    does: 'commit',
    operands: 'text',
    options: { text: '-m -X', reads: '-F --file', unknown: '-s --strategy', destroy: '--abort --skip' },
  },
  // Pulling with --rebase only replays what has not been pushed.
  'git pull': {
    does: 'commit',
    options: { code: '--upload-pack', unknown: '-s --strategy', destroy: '-f --force' },
    judge: fromRemote,
  },
  'git init': {
    does: 'commit',
    operands: 'creates',
    options: { text: '-b --initial-branch', system: '--template --separate-git-dir' },
  },
  'git submodule update|init|sync': { does: 'build', options: { destroy: '-f --force' } },
  'git worktree add': {
    does: 'commit',
    options: { text: '-b', destroy: '-B -f --force' },
    judge: (command) =>
      command.findings.isInProject(command.operands[0] ?? '')
        ? command.use('creates', command.operands.slice(0, 1))
        : command.does('unknown'),
  },
  'git mv': { does: 'edit', operands: 'writes', options: { destroy: '-f --force' } },
  'git apply|am': {
    judge: (command) => (command.has('--check --stat') && !command.has('--apply')) || appliesPatch(command),
  },
  'git clone': {
    does: 'unknown',
    options: { text: '-b --branch --depth --filter', code: '-c --config -u --upload-pack --template' },
    judge: (command) => command.use('creates', command.operands.slice(1)),
  },

  'git reset|restore|clean|rebase|rm|filter-branch|filter-repo|update-ref|prune|gc|replace|read-tree|checkout-index|update-index|repack':
    'destroy',
  'git stash|reflog drop|clear|expire|delete': 'destroy',
  'git worktree|remote|submodule|notes remove|rm|prune|deinit': 'destroy',
  'git push|send-email|send-pack|daemon': 'publish',
  'git lfs|subtree|svn push|dcommit': 'publish',
  'git credential|credential-store|credential-osxkeychain': 'secret',
  'git remote add|set-url|rename': { does: 'system', why: 'self-running' },
  'git submodule add': { does: 'system', why: 'dependency' },
  'git submodule|bisect foreach|run': {
    does: 'code',
    stops: true,
    judge: (command) => command.runsLine(command.operands.join(' ')),
  },
  'git bisect log': LOOKS,
  'git maintenance|hook': 'system',
  'git difftool|mergetool': 'code',

  'hg|svn|jj status|stat|st|log|diff|show|blame|annotate|info|summary|root': {
    does: 'read',
    options: { code: '--config --tool --diff-cmd --config-option' },
  },
  'hg|svn|jj revert|purge|strip|abandon|restore|delete|rm': 'destroy',
  'jj new|describe|desc|commit': { does: 'commit', operands: 'text', options: { code: '--config' } },
  'jj rebase|squash|undo': 'destroy',
  'hg push': 'publish',
  'svn commit|ci': 'publish',
  'jj git push': 'publish',
  'gt submit|ss|merge': 'publish',
};
