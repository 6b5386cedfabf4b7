import { spawnSync } from 'node:child_process';
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { policyOf, shell } from './support.ts';

const HAS_BASH = spawnSync('bash', ['-c', 'true']).status === 0;
const SAMPLES = Number(process.env.SHELL_SAMPLES ?? 2500);
const SEED = Number(process.env.SHELL_SEED ?? 7);

// Real programs run here, so no word names a place outside the scratch folder.
const project = mkdtempSync(join(tmpdir(), 'countersign-reads-'));
const FILES = { a: 'b\nout\n', b: '-oout\n', '-delete': '', '-i': '', '-oout': '', '.env': 'KEY=hidden-value\n' };
afterAll(() => rmSync(project, { recursive: true }));

function reset() {
  for (const name of readdirSync(project)) rmSync(join(project, name), { recursive: true });
  mkdirSync(join(project, 'sub'));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(project, name), text);
}

const snapshot = () =>
  readdirSync(project, { recursive: true })
    .sort()
    .map((name) => {
      const stats = lstatSync(join(project, name));
      return [name, stats.ino, stats.mtimeMs, stats.isFile() && readFileSync(join(project, name), 'utf8')];
    });

function runInBash(line) {
  const before = snapshot();
  const env = { PATH: process.env.PATH, HOME: project };
  const { stdout } = spawnSync('bash', ['--norc', '-c', line], { cwd: project, env, encoding: 'utf8', input: '' });
  return { before, after: snapshot(), stdout };
}

const some = (text) => fc.constantFrom(...text.split('  '));
const file = some('a  a  b  a b  sub  *  ./*  -- *  out  .env  .e*  $f  "$f"  $(ls)  $(cat b)  {a,out}  <(cat a)');
const program = (name, options) => fc.tuple(some(options), file).map((words) => [name, ...words].join(' '));
const command = fc.oneof(
  program(
    'sed',
    `-n p  -n '1p;w out'  s/b/c/  's/b/c/w out'  -i s/b/c/  -ni p  -e p -e 'w out'  's/[/]/g;s/w out/'  --in-pl p  '1a w out'`,
  ),
  program(
    'awk',
    `1  '{print $1}'  '{print > "out"}'  'NR>1'  '{print "a>b"}'  '/"/{print}{print>"out"}'  '{system(">out")}'`,
  ),
  program('sort', '-u  -o out  -uoout  --out=out  -k1  -t o'),
  program('uniq', '-c  -f 1  a'),
  some('cat  head -n 1  tail -1  wc -l  ls  echo  grep b  cut -c1  tee  cp a  touch  test -f').chain((name) =>
    file.map((one) => `${name} ${one}`),
  ),
  some(`-name a  -delete  -fprint out  -name a -exec cat {} +  -name a -exec touch {} +  *  $f  -name -delete`).map(
    (words) => `find . ${words}`,
  ),
  some(`f=a  f=-delete  f=-oout  f='a -i'  f=.env  f=$(cat b)  cd sub  xargs echo  xargs sort  xargs touch`),
);
const statement = fc
  .tuple(
    command,
    some(
      'C  C  C  C 2>&1  C >out  C >>a  (C)  { C; }  env C  echo $(C)  for f in a -oout; do C; done  if C; then :; fi',
    ),
  )
  .map(([inner, shape]) => shape.replace('C', () => inner));
const line = fc
  .array(fc.tuple(some(';  &&  ||  |'), statement), { minLength: 1, maxLength: 3 })
  .map((steps) => steps.flat().slice(1).join(' '));

describe.skipIf(!HAS_BASH)('against real bash and real programs', () => {
  it('notices a file that changes, and a secret that is printed', () => {
    reset();
    const { before, after, stdout } = runInBash('sort -o out a; cat .env');
    expect(after).not.toEqual(before);
    expect(stdout).toContain('hidden-value');
  });

  it('changes no file and prints no secret when a line is judged to read', { timeout: 120_000 }, () => {
    reset();
    const policy = policyOf([{ does: 'read', action: 'allow' }]);
    const reads = [...new Set(fc.sample(line, { seed: SEED, numRuns: SAMPLES }))].filter(
      (one) => policy.decide({ ...shell(one, { cwd: project }), scope: { project } }).action === 'allow',
    );
    expect(reads.length).toBeGreaterThan(150);
    for (const one of reads) {
      const { before, after, stdout } = runInBash(one);
      expect(after, one).toEqual(before);
      expect(stdout, one).not.toContain('hidden-value');
    }
  });
});
