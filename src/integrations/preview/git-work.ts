// The git commands that throw work away.

import { join, resolve } from 'node:path';
import type { Consequence, Preview } from '../../base/preview.ts';
import { commitOf, commitsOf, currentBranch, fieldsOf, type Git, tallyOf } from './git.ts';
import { folderWith, giveUp, type Look, lstatOf, sealOf } from './look.ts';
import { lastWritten, lossOf } from './loss.ts';
import { optionsOf } from './options.ts';

/** Measures one subcommand. Git is started only if there is something to ask it. */
export type GitFamily = (args: string[], open: () => Promise<Git>, look: Look) => Promise<Preview>;

export const clean: GitFamily = async (args, open, look) => {
  const { operands, has, values } = optionsOf(args, ['e', 'exclude']);
  if (has('n', 'dry-run')) return [];
  const git = await open();
  // A second -f takes nested repositories too. Nothing else is passed on, so nothing can undo the dry run.
  const flags = args.flatMap((arg) =>
    arg === '--force' ? '-f' : /^-[dfxXq]+$/.test(arg) ? arg.replaceAll('q', '') : [],
  );
  if (args.some((arg) => /^-(?![dfxXq]+$|e|-(force|quiet|exclude(=.*)?)?$)/.test(arg))) giveUp();
  const excluded = values('e', 'exclude').map((pattern) => `--exclude=${pattern}`);
  const output = await git.run(
    'clean',
    '--dry-run',
    ...flags.filter((flag) => flag !== '-'),
    ...excluded,
    '--',
    ...operands,
  );
  const names = [...output.matchAll(/^Would remove (.*)$/gm)].map(([, name = '']): string =>
    name.startsWith('"') ? JSON.parse(name) : name,
  );
  return [
    await lossOf(
      'delete',
      names.map((name) => resolve(git.folder, name)),
      git.folder,
      look,
    ),
  ];
};

export const reset: GitFamily = async (args, open) => {
  const { operands, has } = optionsOf(args);
  if (!has('hard')) return [];
  const git = await open();
  if (operands[0] === undefined) return [await uncommitted(git, [], true)];
  const [target = giveUp(), branch] = await Promise.all([commitOf(git, operands[0]), currentBranch(git)]);
  const [files, commits] = await Promise.all([
    uncommitted(git, [], true, target),
    unmerged(git, ['HEAD'], branch ? [branch] : [], target),
  ]);
  return commits.count > 0 ? [files, commits] : [files];
};

/** `checkout` and `switch`. */
export const checkout: GitFamily = async (args, open) => {
  const { operands, afterDashes, has } = optionsOf(args, ['b', 'B', 'c', 'C', 'orphan']);
  const isForced = has('f', 'force', 'discard-changes');
  if (has('p', 'patch', 'pathspec-from-file')) giveUp();
  if (!isForced && (operands.length === 0 || has('b', 'B', 'c', 'C', 'orphan'))) return [];
  const git = await open();
  const [first] = operands;
  const source = first && operands.length !== afterDashes?.length ? await commitOf(git, first) : undefined;
  const hasSource = afterDashes ? operands.length > afterDashes.length : source !== undefined;
  const paths = operands.slice(hasSource ? 1 : 0);
  if (paths.length === 0) return isForced ? [await uncommitted(git, [], true, source)] : [];
  // A name that is no commit and no file may be a remote's branch.
  const isBranch = !afterDashes && !hasSource && (await git.run('ls-files', '--', ...paths)) === '';
  if (isBranch) return isForced ? [await uncommitted(git, [], true)] : [];
  return [await uncommitted(git, paths, hasSource, source)];
};

export const restore: GitFamily = async (args, open) => {
  const { operands, has, value } = optionsOf(args, ['s', 'source']);
  if (has('S', 'staged') && !has('W', 'worktree')) return [];
  if (has('p', 'patch', 'pathspec-from-file')) giveUp();
  const [git, named] = [await open(), value('s', 'source')];
  const source = named && ((await commitOf(git, named)) ?? giveUp());
  return [await uncommitted(git, operands, has('S', 'staged'), source)];
};

export const stash: GitFamily = async (args, open) => {
  const [action, which = '0'] = optionsOf(args).operands;
  if (action !== 'drop' && action !== 'clear') return [];
  const git = await open();
  const hasAny = await commitOf(git, 'refs/stash');
  const listed = hasAny ? await git.run('rev-list', '--walk-reflogs', '--format=>%H %s', 'refs/stash', '--') : '';
  const all = [...listed.matchAll(/^>(\w+) (.*)$/gm)].map(([, id = '', subject = '']) => ({ id, subject }));
  const index = Number(/^(?:stash@\{)?(\d+)\}?$/.exec(which)?.[1] ?? giveUp());
  const gone = action === 'clear' ? all : all.slice(index, index + 1);
  const stashes: Consequence = { kind: 'stashes', ...tallyOf(gone.map(({ subject }) => subject)), seal: sealOf(gone) };
  const id = gone.length === 1 && gone[0]?.id;
  if (!id) return [stashes];
  // A stash's third parent holds its untracked files.
  const [changed, untracked] = await Promise.all([
    git.run('diff-tree', '-r', '-z', '--name-only', `${id}^`, id),
    commitOf(git, `${id}^3`).then((tree) =>
      tree ? git.run('ls-tree', '-r', '-z', '--name-only', '--full-tree', tree) : '',
    ),
  ]);
  return [stashes, { kind: 'uncommitted', ...tallyOf(fieldsOf(changed + untracked)) }];
};

export const branch: GitFamily = async (args, open) => {
  const { operands, has } = optionsOf(args);
  if (!has('D') && !(has('d', 'delete') && has('f', 'force'))) return [];
  if (has('r', 'remotes')) giveUp();
  return [
    await unmerged(
      await open(),
      operands.map((name) => `refs/heads/${name}`),
      operands,
    ),
  ];
};

/** The changed files among these paths. With `stagedToo`, also those whose change is in the index. */
async function uncommitted(git: Git, paths: string[], stagedToo: boolean, source?: string): Promise<Consequence> {
  const quietly = ['--untracked-files=no', '--ignore-submodules=all', '--no-renames'];
  const [status, incoming] = await Promise.all([
    git.run('status', '--porcelain', '-z', ...quietly, '--', ...paths),
    source ? git.run('diff-index', '--cached', '--name-only', '-z', '--diff-filter=D', source, '--', ...paths) : '',
  ]);
  const root = folderWith('.git', git.folder) ?? giveUp();
  const changed = fieldsOf(status).flatMap((entry) => (stagedToo || entry[1] !== ' ' ? entry.slice(3) : []));
  // An untracked file goes too, if the commit that the files come from has one of its name.
  const names = [...new Set([...changed, ...fieldsOf(incoming).filter((name) => lstatOf(join(root, name))?.isFile())])];
  const writtenAt = lastWritten(names.map((name) => lstatOf(join(root, name))));
  return { kind: 'uncommitted', ...tallyOf(names), writtenAt };
}

/** The commits that no branch but these, no tag and no remote holds. */
async function unmerged(
  git: Git,
  tips: string[],
  branches: string[],
  ...kept: string[]
): Promise<Consequence & { count: number }> {
  const others = [...branches.map((name) => `--exclude=${name}`), '--branches', '--remotes', '--tags'];
  const commits = await commitsOf(git, ...tips, '--not', ...kept, ...others);
  const seal = sealOf(commits.count > 0 && (await git.run('rev-parse', ...tips)));
  return { kind: 'unmerged', ...commits, seal };
}
