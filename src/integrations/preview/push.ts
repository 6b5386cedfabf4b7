// `git push`, as of the last fetch: the remote is not asked.

import type { Consequence, Tally } from '../../base/preview.ts';
import { commitOf, commitsOf, currentBranch, type Git } from './git.ts';
import type { GitFamily } from './git-work.ts';
import { giveUp, sealOf } from './look.ts';
import { optionsOf } from './options.ts';

const HEADS = 'refs/heads/';
const UNKNOWN: Tally = { count: 0, names: [], atLeast: true };

export const push: GitFamily = async (args, open) => {
  const { operands, has, value } = optionsOf(args, ['o', 'push-option', 'repo', 'receive-pack', 'exec']);
  if (has('n', 'dry-run')) return [];
  const git = await open();
  const setting = (name: string): string | undefined => git.settings(name).at(-1);
  const branch = await currentBranch(git);
  const [named = value('repo'), ...given] = operands;
  const ownRemote = setting(`branch.${branch}.pushremote`) ?? setting('remote.pushdefault');
  const remote = named ?? ownRemote ?? setting(`branch.${branch}.remote`) ?? 'origin';
  const mode = setting('push.default') ?? 'simple';
  const configured = git.settings(`remote.${remote}.push`);
  if (has('mirror', 'prune', 'all', 'branches') || setting(`remote.${remote}.mirror`) === 'true') giveUp();
  if (given.length === 0 && (has('tags') || (configured.length === 0 && /^(matching|nothing)$/.test(mode)))) giveUp();
  // Settings can send a branch that is named alone to another one.
  if (configured.length > 0 && given.some((refspec) => !refspec.includes(':'))) giveUp();

  const isForced = has('f', 'force', 'force-with-lease');
  const refspecs = given.length > 0 ? given : configured.length > 0 ? configured : [branch ?? giveUp()];
  const pushes: Consequence[] = [];
  for (const refspec of refspecs) {
    if (refspec.includes('*')) giveUp();
    const [source = '', target] = `${has('d', 'delete') ? ':' : ''}${refspec.replace(/^\+/, '')}`.split(':');
    const full = source && (await git.run('rev-parse', '--symbolic-full-name', '--verify', '--end-of-options', source));
    const followsUpstream = /^(upstream|tracking)$/.test(mode) && source !== 'HEAD';
    const upstream = followsUpstream ? setting(`branch.${full.replace(HEADS, '')}.merge`) : undefined;
    const name = (target ?? upstream ?? full).replace(HEADS, '') || giveUp();
    pushes.push(await pushOf(git, remote, source, name, isForced || refspec.startsWith('+')));
  }
  return pushes;
};

async function pushOf(git: Git, remote: string, source: string, branch: string, forced: boolean): Promise<Consequence> {
  const tracking = `refs/remotes/${remote}`;
  const urls = ['url', 'pushurl'].flatMap((key) => git.settings(`remote.${remote}.${key}`));
  const isKnown = urls.length > 0;
  const [ours, theirs, head] = await Promise.all([
    source ? commitOf(git, source).then((id) => id ?? giveUp()) : undefined,
    isKnown ? commitOf(git, `${tracking}/${branch}`) : undefined,
    isKnown ? git.ask('symbolic-ref', '--quiet', `${tracking}/HEAD`) : undefined,
  ]);
  const drops = forced || !ours;
  // A deleted branch takes with it only what the remote's other branches lack.
  const kept = ours ? [ours] : [`--exclude=${remote}/${branch}`, `--exclude=${remote}/HEAD`, `--remotes=${remote}`];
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
    // A job's token in the address differs from run to run.
    seal: sealOf(
      urls.map((url) => url.replace(/\/\/[^/]*@/, '//')),
      remote,
      branch,
      ours,
      drops && theirs,
    ),
  };
}
