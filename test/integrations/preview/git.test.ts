import { describe, expect, it } from 'vitest';
import { clone, repository } from './kit.ts';

describe('work that git throws away', () => {
  it('names the uncommitted files that each command loses', async () => {
    const { look, write, git } = repository({ 'a.txt': '', 'b.txt': '', 'sub/c.txt': '' });
    for (const name of ['a.txt', 'b.txt', 'sub/c.txt', 'untracked']) write(name);
    git('add', 'b.txt');
    git('branch', 'other');
    const all = ['a.txt', 'b.txt', 'sub/c.txt'];
    for (const [command, names] of Object.entries({
      'git reset --hard': all,
      'git checkout -f other': all,
      'git checkout HEAD -- .': all,
      'git restore -SW .': all,
      'git checkout -- .': ['a.txt', 'sub/c.txt'],
      'git checkout a.txt': ['a.txt'],
      'git -C sub restore .': ['sub/c.txt'],
    })) {
      expect(await look(command), command).toMatchObject([{ kind: 'uncommitted', count: names.length, names }]);
    }
    for (const command of [
      'git reset',
      'git checkout other',
      'git checkout -b new',
      'git restore --staged .',
      'git stash',
    ]) {
      expect(await look(command), command).toEqual([]);
    }
    expect(await look('git --git-dir=/elsewhere reset --hard')).toMatchObject([{ kind: 'unmeasured' }]);
  });

  it('names the commits that nothing else holds', async () => {
    const { look, git, commit } = clone();
    git('checkout', '-qb', 'topic');
    commit('Pushed');
    git('push', '-q', 'origin', 'topic');
    commit('Only here');
    const lost = { kind: 'unmerged', count: 1, names: ['Only here'] };
    expect(await look('git reset --hard main')).toMatchObject([{ kind: 'uncommitted', count: 0 }, lost]);
    git('checkout', '-q', 'main');
    expect(await look('git branch -D topic')).toMatchObject([lost]);
    expect(await look('git branch -d topic')).toEqual([]);
  });

  it('names a dropped stash and its files, and notices when another takes its place', async () => {
    const { look, git, write, driftAfter } = repository();
    const stash = (name) => [write('a.txt', name), write(name), git('stash', '-u', '-m', name)];
    stash('old');
    stash('new');
    expect(await look('git stash drop stash@{1}')).toMatchObject([
      { kind: 'stashes', count: 1, names: ['On main: old'] },
      { kind: 'uncommitted', names: ['a.txt', 'old'] },
    ]);
    expect(await look('git stash clear')).toMatchObject([{ kind: 'stashes', count: 2 }]);
    expect(await driftAfter('git stash drop', () => stash('newest'))).toEqual({ kind: 'loss' });
  });

  it('refuses a reset that would lose more than was shown', async () => {
    const { driftAfter, write } = repository();
    expect(await driftAfter('git reset --hard', () => write('untracked'))).toBeUndefined();
    expect(await driftAfter('git reset --hard', () => write('a.txt'))).toEqual({ kind: 'loss' });
    expect(await driftAfter('git reset --hard', () => write('a.txt', 'more'))).toEqual({ kind: 'loss' });
  });
});

describe('a push', () => {
  it('says where it goes and what it sends', async () => {
    const { look, commit, git } = clone();
    commit('One');
    commit('Two');
    const sent = { count: 2, names: ['Two', 'One'] };
    for (const command of ['git push', 'git push origin HEAD', 'git push -u origin main', 'git push origin @:main']) {
      expect(await look(command), command).toMatchObject([
        { kind: 'push', remote: 'origin', branch: 'main', forced: false, isDefault: true, sent, dropped: undefined },
      ]);
    }
    git('checkout', '-qb', 'topic', '--track', 'origin/main');
    commit('Three');
    expect(await look('git push origin topic')).toMatchObject([
      { branch: 'topic', isDefault: false, sent: { count: 1 } },
    ]);
    git('config', 'push.default', 'upstream');
    expect(await look('git push origin topic')).toMatchObject([{ branch: 'main' }]);
  });

  it('says what a forced one drops', async () => {
    const { look, commit, git } = clone();
    commit('Theirs');
    git('push', '-q');
    git('reset', '-q', '--hard', 'HEAD~');
    commit('Ours');
    for (const command of ['git push -f', 'git push --force-with-lease=main origin main', 'git push origin +main']) {
      expect(await look(command), command).toMatchObject([
        { forced: true, sent: { names: ['Ours'] }, dropped: { count: 1, names: ['Theirs'] } },
      ]);
    }
    for (const command of ['git push origin :main', 'git push --delete origin main']) {
      expect(await look(command), command).toMatchObject([{ deletes: true, sent: undefined, dropped: { count: 2 } }]);
    }
  });

  it('claims nothing that the line itself will change', async () => {
    const { look } = clone();
    const [push] = await look('git commit --amend -m "fix the branch" && git push -f');
    expect(push).toMatchObject({
      sent: { count: 0, atLeast: true },
      dropped: { count: 0, atLeast: true },
      early: true,
    });
    for (const command of ['git switch other && git push -f', 'git push --mirror', 'git push origin $BRANCH']) {
      expect(await look(command), command).toMatchObject([{ kind: 'unmeasured' }]);
    }
  });

  it('is refused if it has other commits after the tap', async () => {
    const { driftAfter, commit, write, git } = clone();
    commit('Shown');
    expect(await driftAfter('git push', () => write('a.txt'))).toBeUndefined();
    expect(await driftAfter('git push', () => git('commit', '--amend', '-qam', 'Shown'))).toEqual({ kind: 'commits' });
    const fetched = () => git('update-ref', 'refs/remotes/origin/main', 'HEAD');
    expect(await driftAfter('git push -f origin HEAD~:main', fetched)).toEqual({ kind: 'commits' });
  });
});
