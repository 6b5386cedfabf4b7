// Which of a remote's branches a `git push` updates, and with what.

import type { Git } from './git.ts';
import { giveUp } from './look.ts';

const HEADS = 'refs/heads/';
/** Each costs several starts of git. */
const MOST_UPDATES = 24;

export interface Update {
  /** Empty if the branch is deleted. */
  source: string;
  branch: string;
  forced: boolean;
}

export async function updateOf(git: Git, refspec: string, forced: boolean): Promise<Update> {
  if (refspec.includes('*')) giveUp();
  const [source = '', target] = refspec.replace(/^\+/, '').split(':');
  const full = source && (await git.run('rev-parse', '--symbolic-full-name', '--verify', '--end-of-options', source));
  const followsUpstream = /^(upstream|tracking)$/.test(git.settings('push.default').at(-1) ?? '') && source !== 'HEAD';
  const upstream = followsUpstream ? git.settings(`branch.${full.replace(HEADS, '')}.merge`).at(-1) : undefined;
  const branch = (target ?? upstream ?? full).replace(HEADS, '') || giveUp();
  return { source, branch, forced: forced || refspec.startsWith('+') };
}

/** The branches that differ from the remote's, and the current one, to which the line may yet commit. */
export async function updatesOfAll(
  git: Git,
  remote: string,
  { current, forced, prunes }: { current?: string; forced: boolean; prunes: boolean },
): Promise<Update[]> {
  const tracking = `refs/remotes/${remote}/`;
  // Only a copy of all the remote's branches tells which of them go.
  if (prunes && !git.settings(`remote.${remote}.fetch`).some((refspec) => refspec.endsWith(`:${tracking}*`))) giveUp();
  const [ours, theirs] = await Promise.all([refsBelow(git, HEADS), refsBelow(git, tracking)]);
  const gone = [...theirs.keys()].filter((name) => prunes && name !== 'HEAD' && !ours.has(name));
  const moved = [...ours.keys()].filter((name) => name === current || ours.get(name) !== theirs.get(name));
  if (gone.length + moved.length > MOST_UPDATES) giveUp();
  return [
    ...gone.map((branch) => ({ source: '', branch, forced })),
    ...moved.map((branch) => ({ source: HEADS + branch, branch, forced })),
  ];
}

/** Each one's id by its name, newest first. */
export async function refsBelow(git: Git, prefix: string): Promise<Map<string, string>> {
  const listed = await git.run('for-each-ref', '--sort=-creatordate', '--format=%(objectname) %(refname)', prefix);
  return new Map(
    [...listed.matchAll(/^(\w+) (.+)$/gm)].map(([, id = '', name = '']) => [name.slice(prefix.length), id]),
  );
}
