import { createHash } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bindCommand, realPath } from '../../../src/integrations/binding.ts';
import { commandWords } from '../../../src/integrations/command-words.ts';
import { followLinks } from '../../../src/policy/paths.ts';
import { tempDir } from '../../support/temp.ts';

const FILES = {
  'deploy.sh': 'echo one\n',
  'my job.sh': '',
  tool: '#!/bin/sh\n',
  'report.py': '',
  'setup.js': '',
  'main.js': '',
  'data.csv': '',
  'out.log': '',
  'ops/deploy.sh': '',
};
const bind = (line, folder) => bindCommand(commandWords(line), folder);

it.each([
  ['sh deploy.sh', ['deploy.sh']],
  ['/bin/bash -eu ./deploy.sh data.csv', ['deploy.sh']],
  ['./tool data.csv', ['tool']],
  ['"$PWD"/nothing; FOLDER/tool', ['tool']],
  ['A=1 sudo -u bo env B=2 python3.12 report.py', ['report.py']],
  ['timeout 5 ./tool', ['tool']],
  ['node -r ./setup.js main.js data.csv', ['setup.js', 'main.js']],
  ['node --require=./setup.js --env-file=data.csv tool', ['setup.js', 'tool']],
  ['python3 report.py data.csv > out.log 2>&1', ['report.py']],
  ['sh > out.log < deploy.sh', ['deploy.sh']],
  ['ls && . ./deploy.sh | tee out.log', ['deploy.sh']],
  ['sh "my job.sh"; sh my\\ job.sh', ['my job.sh']],
  ['bash -lc \'sh -c "./tool x"\'', ['tool']],
  ['if true; then ./tool; fi', ['tool']],
  ['echo $(sh deploy.sh)', ['deploy.sh']],
  ['echo "version $(sh deploy.sh)"', ['deploy.sh']],
  ['cat deploy.sh | sudo sh', ['deploy.sh']],
  ['cd ops && sh deploy.sh', ['ops/deploy.sh', 'deploy.sh']],
  ['find . -exec sh deploy.sh {} +', ['deploy.sh']],
  ['git add deploy.sh ./tool && grep node main.js', []],
  ['sh missing.sh ops', []],
  ['python3 data.csv out.log', ['data.csv']],
  ["awk '{ print }' out.log; python3 -m json.tool data.csv; perl -ne print out.log", []],
  ['uv run report.py data.csv', ['report.py']],
  ['sh -ec ./tool', ['tool']],
])('binds the scripts that %s runs', async (line, names) => {
  const folder = tempDir(FILES);
  const { scripts = {} } = await bind(line.replace('FOLDER', folder), folder);
  expect(Object.keys(scripts)).toEqual(names);
});

it('binds a script by the SHA-256 of its content, and finds nothing changed while it is the same', async () => {
  const folder = tempDir(FILES);
  const binding = await bind('sh deploy.sh data.csv', folder);
  expect(binding.scripts).toEqual({ 'deploy.sh': `sha256:${createHash('sha256').update('echo one\n').digest('hex')}` });
  writeFileSync(join(folder, 'deploy.sh'), 'echo one\n');
  writeFileSync(join(folder, 'data.csv'), 'more');
  expect(await binding.findChange()).toBeUndefined();
});

it.each([
  ['edited', 'deploy.sh', (file) => writeFileSync(file, 'echo two\n')],
  ['removed', 'deploy.sh', (file) => rmSync(file)],
  ['created', 'later.sh', (file) => writeFileSync(file, '')],
])('names a script that was %s', async (_how, name, change) => {
  const folder = tempDir(FILES);
  const binding = await bind(`sh ${name}`, folder);
  change(join(folder, name));
  expect(await binding.findChange()).toEqual({ kind: 'file', name });
});

it('notices a link to the folder that now leads elsewhere, and a folder that was replaced', async () => {
  const folder = tempDir({ 'a/file': '', 'b/file': '' });
  const [a, b, link] = ['a', 'b', 'link'].map((name) => join(folder, name));
  symlinkSync(a, link);
  const [throughLink, direct] = [await bind('make', link), await bind('make', a)];
  expect(throughLink.cwd).toBe(a);

  rmSync(link);
  symlinkSync(b, link);
  expect(await throughLink.findChange()).toEqual({ kind: 'folder', name: link });
  renameSync(a, `${a}-old`);
  mkdirSync(a);
  expect(await direct.findChange()).toEqual({ kind: 'folder', name: a });
});

it.each(['"', "'", '\\', 'a ', '"a" ', 'cd a;', '"$(', '1', '"\\"'])('gets through a megabyte of %j', async (piece) => {
  const { scripts } = await bind(`echo ${piece.repeat(1_000_000 / piece.length)}`, tempDir());
  expect(scripts).toBeUndefined();
});

it.each([
  ['link/a', 'real/a'],
  ['link/new/a', 'real/new/a'],
  ['link/../b', 'b'],
  ['missing/../link/a', 'real/a'],
  ['nowhere', 'gone', 'unknown'],
  ['nowhere/', 'gone', 'unknown'],
])('follows %s to %s, as the policy does unless the link leads nowhere', (path, real, toPolicy = real) => {
  const folder = realPath(tempDir({ 'real/a': '' }));
  symlinkSync('real', join(folder, 'link'));
  symlinkSync('gone', join(folder, 'nowhere'));
  expect(realPath(`${folder}/${path}`)).toBe(join(folder, real));
  expect(followLinks(path, folder) ?? join(folder, 'unknown')).toBe(join(folder, toPolicy));
});
