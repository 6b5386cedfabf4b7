// `git push`, as of the last fetch: the remote is not asked.

import type { Consequence, Tally } from '../../base/preview.ts';
import { commitOf, commitsOf, currentBranch, type Git, tallyOf } from './git.ts';
import type { GitFamily } from './git-work.ts';
import { giveUp, sealOf } from './look.ts';
import { optionsOf } from './options.ts';
import { refsBelow, type Update, updateOf, updatesOfAll } from './refspecs.ts';

const UNKNOWN: Tally = { count: 0, names: [], atLeast: true };

export const push: GitFamily = async (args, open) => {
  const { operands, has, value } = optionsOf(args, ['o', 'push-option', 'repo', 'receive-pack', 'exec']);
  if (has('n', 'dry-run')) return [];
  const git = await open();
  const setting = (name: string): string | undefined => git.settings(name).at(-1);
  const current = await currentBranch(git);
  const [named = value('repo'), ...given] = operands;
  const ownRemote = setting(`branch.${current}.pushremote`) ?? setting('remote.pushdefault');
  const remote = named ?? ownRemote ?? setting(`branch.${current}.remote`) ?? 'origin';
  const mirrors = has('mirror') || setting(`remote.${remote}.mirror`) === 'true';
  const forced = mirrors || has('f', 'force', 'force-with-lease');

  function refspecs(): string[] {
    const configured = git.settings(`remote.${remote}.push`);
    // Settings can send a branch that is named alone to another one.
    if (has('prune') || (configured.length > 0 && given.some((refspec) => !refspec.includes(':')))) giveUp();
    if (given.length > 0 || has('tags')) return given.map((refspec) => (has('d', 'delete') ? `:${refspec}` : refspec));
    if (configured.length > 0) return configured;
    return current === undefined || /^(matching|nothing)$/.test(setting('push.default') ?? '') ? giveUp() : [current];
  }

  const updates = await (mirrors || has('all', 'branches')
    ? updatesOfAll(git, remote, { current, forced, prunes: mirrors || has('prune') })
    : Promise.all(refspecs().map((refspec) => updateOf(git, refspec, forced))));
  return Promise.all([
    ...updates.map((update) => pushOf(git, remote, update, updates)),
    ...(mirrors || has('tags') ? [tagsOf(git, remote, forced)] : []),
  ]);
};

/** A job's token in the address differs from run to run. */
function addressesOf(git: Git, remote: string): string[] {
  const urls = ['url', 'pushurl'].flatMap((key) => git.settings(`remote.${remote}.${key}`));
  return urls.map((url) => url.replace(/\/\/[^/]*@/, '//'));
}

async function pushOf(
  git: Git,
  remote: string,
  { source, branch, forced }: Update,
  all: Update[],
): Promise<Consequence> {
  const tracking = `refs/remotes/${remote}`;
  const urls = addressesOf(git, remote);
  const isKnown = urls.length > 0;
  const [ours, theirs, head] = await Promise.all([
    source ? commitOf(git, source).then((id) => id ?? giveUp()) : undefined,
    isKnown ? commitOf(git, `${tracking}/${branch}`) : undefined,
    isKnown ? git.ask('symbolic-ref', '--quiet', `${tracking}/HEAD`) : undefined,
  ]);
  const drops = forced || !ours;
  // A deleted branch takes with it only what the remote's branches lack after this push.
  const untouched = ['HEAD', ...all.map((each) => each.branch)].map((name) => `--exclude=${remote}/${name}`);
  const kept = ours ? [ours] : [...untouched, `--remotes=${remote}`, ...all.flatMap((each) => each.source || [])];
  const [sent, dropped] = await Promise.all([
    ours ? (isKnown ? commitsOf(git, ours, '--not', theirs ?? `--remotes=${remote}`) : UNKNOWN) : undefined,
    drops && theirs ? commitsOf(git, theirs, '--not', ...kept) : undefined,
  ]);
  return {
    kind: 'push',
    remote,
    branch,
    forced,
    deletes: !ours || undefined,
    isDefault: head === undefined ? undefined : head === `${tracking}/${branch}`,
    sent,
    dropped,
    seal: sealOf(urls, remote, branch, ours, drops && theirs),
  };
}

/** A fetch leaves no record of which tags the remote has, so all are named. */
async function tagsOf(git: Git, remote: string, forced: boolean): Promise<Consequence> {
  const urls = addressesOf(git, remote);
  const [tags, sent] = await Promise.all([
    refsBelow(git, 'refs/tags/'),
    urls.length > 0 ? commitsOf(git, '--tags', '--not', `--remotes=${remote}`) : UNKNOWN,
  ]);
  const seal = sealOf(urls, remote, [...tags]);
  return { kind: 'push', remote, branch: 'refs/tags/*', forced, tags: tallyOf([...tags.keys()]), sent, seal };
}
