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

  it('counts an untracked file that another commit writes over', async () => {
    const { look, git, write, commit } = repository();
    git('checkout', '-qb', 'other');
    write('sub/notes');
    git('add', '.');
    commit('Notes');
    git('checkout', '-q', 'main');
    write('sub/notes', 'mine');
    for (const command of [
      'reset --hard other',
      'checkout -f other',
      'checkout other -- sub',
      '-C sub restore -s other .',
    ]) {
      expect(await look(`git ${command}`), command).toMatchObject([{ kind: 'uncommitted', names: ['sub/notes'] }]);
    }
  });

  it('counts on nothing from a repository whose objects go too', async () => {
    const [{ count, unrecoverable }] = await repository().look('find . -type f -delete');
    expect(unrecoverable).toBe(count);
  });

  it('refuses to delete a branch that has become the only holder of more commits', async () => {
    const { driftAfter, git, commit } = repository();
    git('checkout', '-qb', 'topic');
    commit('Shared');
    git('branch', 'copy');
    commit('Own');
    git('checkout', '-q', 'main');
    expect(await driftAfter('git branch -D topic', () => git('branch', '-D', 'copy'))).toEqual({ kind: 'loss' });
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

  it('measures each branch of --all and --mirror, and the tags of --tags', async () => {
    const { look, commit, git, driftAfter } = clone();
    git('checkout', '-qb', 'theirs');
    commit('Only on the remote');
    git('push', '-q', 'origin', 'theirs', 'theirs:twin', 'main:same');
    git('checkout', '-qb', 'topic', 'main');
    commit('New');
    git('tag', 'v1');
    git('checkout', '-q', 'main');
    git('branch', '-D', 'theirs');
    git('branch', 'same');
    const byBranch = async (command) => Object.fromEntries((await look(command)).map((each) => [each.branch, each]));
    const all = await byBranch('git push --all');
    expect(Object.keys(all).sort()).toEqual(['main', 'topic']);
    expect(all).toMatchObject({ main: { sent: { count: 0 } }, topic: { forced: false, sent: { names: ['New'] } } });
    const tags = { tags: { count: 1, names: ['v1'] }, sent: { names: ['New'] } };
    expect(await look('git push --tags')).toMatchObject([tags]);
    expect(await look('git push --tags origin main')).toMatchObject([{ branch: 'main' }, tags]);
    const lost = { deletes: true, dropped: { names: ['Only on the remote'] } };
    const mirror = { theirs: lost, twin: lost, topic: { forced: true }, 'refs/tags/*': tags };
    expect(await byBranch('git push --mirror')).toMatchObject(mirror);
    expect(await look('git push origin :theirs :twin')).toMatchObject([lost, lost]);
    expect(await driftAfter('git push --tags', () => git('tag', 'v2'))).toEqual({ kind: 'commits' });
    expect(await driftAfter('git push --all', () => git('branch', '-f', 'same', 'topic'))).toEqual({ kind: 'commits' });
  });

  it('claims nothing that the line itself will change', async () => {
    const { look } = clone();
    const [push] = await look('git commit --amend -m "fix the branch" && git push -f');
    expect(push).toMatchObject({
      sent: { count: 0, atLeast: true },
      dropped: { count: 0, atLeast: true },
      early: true,
    });
    for (const command of [
      'git switch other && git push -f',
      'git push --mirror ../elsewhere',
      'git push origin $BRANCH',
    ]) {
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
