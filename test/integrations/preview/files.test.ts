import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { tempDir } from '../../support/temp.ts';
import { folder, repository } from './kit.ts';

const TREE = {
  'src/a.ts': 'aa',
  'src/b.ts': 'bbb',
  'src/deep/c.log': 'c',
  'src/.hidden': 'h',
  'my file': 'm',
  '*': 's',
};
const UNMEASURED = [{ kind: 'unmeasured' }];

describe('files that go', () => {
  it.each([
    ['rm -rf src', 4, 7],
    ['rm src', 0, 0],
    ['rm -rf src src/deep nothing', 4, 7],
    ['rm src/*.ts', 2, 5],
    ['rm -r src/*', 3, 6],
    ['rm src/{a,b}.ts', 2, 5],
    ['rm "my file" \'*\'', 2, 2],
    ['rm -r */', 4, 7],
    ['cd src && rm a.ts', 1, 2],
    ['cd src || exit; rm a.ts', 1, 2],
    ['(cd src); rm a.ts', 0, 0],
    ['sudo -u app timeout 5 /bin/rm -- src/a.ts', 1, 2],
    ["sh -c 'cd src; rm b.ts'", 1, 3],
    ["sh <<'EOF'\nrm -r src\nEOF", 4, 7],
    ['echo $(rm src/a.ts)', 1, 2],
    ["find . -name '*.ts' -delete", 2, 5],
    ["find src -maxdepth 1 -type f ! -name 'a*' -delete", 2, 4],
    ["find . \\( -name '*.log' -o -path './my*' \\) -delete", 2, 2],
    ['find src -delete -name a.ts', 4, 7],
    ['find . -type d -name deep -exec rm -rf {} +', 1, 1],
    ['find . -mtime +1 -delete', 0, 0],
    ['find . -type f -size +1c -delete', 2, 5],
  ])('%s takes %i files of %i bytes, as it really does', async (command, count, bytes) => {
    const { look, cwd } = folder(TREE);
    expect(await look(command)).toMatchObject([{ kind: 'delete', count, bytes, unrecoverable: count }]);
    if (command.startsWith('sudo')) return;
    execFileSync('bash', ['-c', `${command}\ntrue`], { cwd, stdio: 'ignore' });
    expect(Object.keys(TREE).filter((name) => !existsSync(join(cwd, name)))).toHaveLength(count);
  });

  it.each([
    'rm -rf $DIR',
    'rm -rf "$(pwd)"/src',
    'ls | xargs rm',
    'cd $DIR && rm -rf src',
    'cd nowhere; rm -rf src',
    'false && cd src; rm -rf *',
    'if false; then cd src; fi; rm -rf *',
    'rm -rf src/**/*.ts',
    'find . -newer x -delete',
    'rm -rf "src',
    `rm ${'$(('.repeat(400)}`,
  ])('says that it has not measured %s', async (command) => {
    expect((await folder(TREE).look(command, 1000)).at(-1)).toMatchObject({ kind: 'unmeasured' });
  });

  it('does not say "none" of what an earlier command may make', async () => {
    expect(await folder(TREE).look('mv src old && rm -r old')).toMatchObject([
      { count: 0, atLeast: true, early: true },
    ]);
  });

  it('counts what git cannot bring back, and names that first', async () => {
    const { look, write } = repository({ ...TREE, '.gitignore': '*.tmp\n' });
    for (const name of ['src/b.ts', 'src/new.ts', 'src/x.tmp']) write(name);
    const [loss] = await look('rm -r src');
    expect(loss).toMatchObject({ count: 6, unrecoverable: 3 });
    expect(loss.names.slice(0, 3).sort()).toEqual(['src/b.ts', 'src/new.ts', 'src/x.tmp']);
    expect(await look('rm src/a.ts')).toMatchObject([{ count: 1, unrecoverable: 0 }]);
  });

  it('counts on no repository that goes too', async () => {
    const { look, cwd } = repository(TREE);
    for (const command of ['rm -rf .git src', `rm -rf ${cwd}`]) {
      const [{ count, unrecoverable }] = await look(command);
      expect(unrecoverable).toBe(count);
    }
  });

  it('measures git clean by its flags, and removes nothing', async () => {
    const { look, write, cwd } = repository({ '.gitignore': '*.tmp\n' });
    for (const name of ['new.txt', 'né "w".txt', 'dir/one', 'dir/two', 'x.tmp']) write(name);
    expect(await look('git clean -f')).toMatchObject([{ kind: 'delete', count: 2, unrecoverable: 2 }]);
    expect(await look('git clean -fd')).toMatchObject([{ count: 4 }]);
    expect(await look('git clean -fdx -e new.txt')).toMatchObject([{ count: 4 }]);
    expect(await look('git clean -n')).toEqual([]);
    expect(await look('git clean -f --no-dry-run')).toMatchObject(UNMEASURED);
    expect(existsSync(join(cwd, 'new.txt'))).toBe(true);
  });

  it.each([
    ['echo x > src/a.ts', ['src/a.ts']],
    ['echo x | tee src/a.ts', ['src/a.ts']],
    ['mv src/a.ts src/b.ts', ['src/b.ts']],
    ['mv other/a.ts src', ['src/a.ts']],
    ['cp -r other/. src', ['src/a.ts']],
    ['echo x >> src/a.ts 2>/dev/null; echo y > new; mv -n src/a.ts src/b.ts; mv src/a.ts new', undefined],
  ])('%s writes over %j', async (command, names) => {
    const preview = await folder({ ...TREE, 'other/a.ts': '' }).look(command);
    expect(preview).toMatchObject(names ? [{ kind: 'overwrite', count: 1, names }] : []);
  });
});

describe('the bounds of a look', () => {
  it('stops at 10,000 entries, and says "at least"', async () => {
    const { look, cwd } = folder({ 'many/0': '' });
    for (let index = 1; index < 10_050; index++) writeFileSync(join(cwd, 'many', `${index}`), '');
    expect(await look('rm -r many')).toMatchObject([{ count: 10_000, atLeast: true }]);
  });

  it('says "not measured" when time is up, and never zero', async () => {
    expect(await folder(TREE).look('rm -r src', 0)).toMatchObject(UNMEASURED);
  });

  it('counts a link as itself, and follows none out of the project', async () => {
    const { look, cwd } = folder(TREE);
    const outside = tempDir({ 'private.sh': 'echo private\n', two: '' });
    symlinkSync(outside, join(cwd, 'out'));
    symlinkSync(join(outside, 'private.sh'), join(cwd, 'job.sh'));
    symlinkSync('src', join(cwd, 'in'));
    expect(await look('rm -rf out')).toMatchObject([{ count: 1, names: ['out'] }]);
    expect(await look('rm -rf in/')).toMatchObject([{ count: 4 }]);
    for (const command of [
      'rm -r out/',
      'rm out/two',
      'rm out/*',
      'rm -r out/../src',
      'true > job.sh',
      'cd out; rm two',
    ]) {
      expect(await look(command), command).toMatchObject(UNMEASURED);
    }
    expect(JSON.stringify(await look('sh job.sh'))).not.toContain('private');
  });

  it('runs nothing that a repository names, and leaves its index alone', async () => {
    const { look, git, cwd, write } = repository({
      'a.txt': 'a\n',
      'b.txt': 'b\n',
      '.gitattributes': '* filter=f diff=d\n',
    });
    const marker = join(tempDir(), 'ran');
    const touch = `touch ${marker}; cat`;
    for (const key of ['core.fsmonitor', 'filter.f.clean', 'filter.f.process', 'diff.d.textconv', 'diff.external']) {
      git('config', key, touch);
    }
    git('config', 'filter.f.required', 'true');
    write('a.txt', 'x\n');
    utimesSync(join(cwd, 'b.txt'), 1, 1);
    const index = readFileSync(join(cwd, '.git/index'));
    expect(await look('git reset --hard')).toMatchObject([{ names: ['a.txt'] }]);
    expect(await look('rm a.txt b.txt')).toMatchObject([{ unrecoverable: 1 }]);
    expect(await look('git clean -fd')).toMatchObject([{ count: 0 }]);
    expect(existsSync(marker)).toBe(false);
    expect(readFileSync(join(cwd, '.git/index'))).toEqual(index);
  });
});

describe('the second look', () => {
  it('refuses when more unrecoverable work would go, and only then', async () => {
    const { driftAfter, write, cwd, git, commit } = repository(TREE);
    expect(await driftAfter('rm -r src', () => write('elsewhere'))).toBeUndefined();
    expect(await driftAfter('rm -r src', () => write('src/notes'))).toEqual({ kind: 'loss' });
    expect(await driftAfter('rm -r src', () => write('src/notes', 'more notes'))).toEqual({ kind: 'loss' });
    expect(await driftAfter('rm -r src', () => rmSync(join(cwd, 'src/notes')))).toBeUndefined();
    expect(await driftAfter('rm -r src', () => [write('src/d.ts'), git('add', '.'), commit('More')])).toBeUndefined();
    expect(await driftAfter('rm -r later', () => write('later/x'))).toEqual({ kind: 'loss' });
  });

  it('refuses when the file to be replaced has changed, or has come to be', async () => {
    const { driftAfter, write } = folder(TREE);
    expect(await driftAfter('ls > src/a.ts', () => write('src/a.ts', 'aa'))).toBeUndefined();
    expect(await driftAfter('ls > src/a.ts', () => write('src/a.ts', 'ab'))).toEqual({
      kind: 'file',
      name: 'src/a.ts',
    });
    expect(await driftAfter('ls > new', () => write('new'))).toEqual({ kind: 'file', name: 'new' });
  });

  it('refuses what it measured before and no longer can', async () => {
    const { driftAfter, cwd } = folder(TREE);
    const swap = () => [rmSync(join(cwd, 'src'), { recursive: true }), symlinkSync(tempDir(), join(cwd, 'src'))];
    expect(await driftAfter('rm -r src/deep', swap)).toEqual({ kind: 'unmeasured' });
    expect(await driftAfter('rm -r $DIR', () => {})).toBeUndefined();
  });
});
