import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { behavioursOf } from '../../src/policy/behaviour/part.ts';
import { allow, asked, call, deny, edit, PROJECT, policyOf, shell } from './support.ts';

const ROUTINE = { does: ['read', 'query', 'build', 'commit'], action: 'allow' };
const policy = policyOf([ROUTINE]);
const doesOf = (one) => behavioursOf(policy.explain(one).parts);
const actionOf = (rules, one) => policyOf(rules).decide(typeof one === 'string' ? shell(one) : one).action;

function linesOf(file) {
  let heading: string;
  return readFileSync(new URL(`lines/${file}`, import.meta.url), 'utf8')
    .split(/\r?\n/)
    .filter((line) => line && !line.startsWith('# '))
    .flatMap((line) => {
      if (!/^\[\w+\]$/.test(line)) return [[line.replaceAll('\\n', '\n'), heading]];
      heading = line.slice(1, -1);
      return [];
    });
}

describe('a shell line', () => {
  it.each(linesOf('no-grant.txt'))('asks with no grant: %j does %s', (line, behaviour) => {
    expect(doesOf(shell(line))).toContain(behaviour);
    expect(asked(policy.decide(shell(line))).grant).toBeUndefined();
  });

  it.each(linesOf('by-behaviour.txt'))('%j does %s', (line, behaviour) => {
    expect(doesOf(shell(line)).at(-1)).toBe(behaviour);
    expect(policy.decide(shell(line)).action).toBe(ROUTINE.does.includes(behaviour) ? 'allow' : 'ask');
  });

  it('names the gravest part that asks, and its place', () => {
    expect(policy.decide(shell('ls > a && git branch -D old'))).toMatchObject({
      does: ['read', 'edit', 'destroy'],
      cause: { does: 'destroy', why: 'option', detail: '-D', text: 'git branch -D old', span: [10, 27] },
    });
  });

  it.each([
    ['timeout 5 shopctl status --verbose', ['shopctl', 'status']],
    ['shopctl --env prod wipe', ['shopctl', '--env', 'prod', 'wipe']],
    ['shopctl orders delete 1', ['shopctl', 'orders', 'delete']],
    ['uv run python tools/a.py 1', ['python', './tools/a.py']],
    ['pnpm --filter web dev', ['pnpm', 'run', 'dev']],
  ])('names what %j runs', (line, name) => expect(policy.explain(shell(line)).parts[0].name).toEqual(name));

  it('follows a variable that a later round of a loop changes', () => {
    expect(actionOf([ROUTINE], 'f=a; for i in 1 2; do cat $f; f=.env; done')).toBe('ask');
  });

  it('treats a worktree below an agent’s folder as any project', () => {
    const project = '/home/ana/.codex/worktrees/a/shop';
    const inWorktree = { ...shell('git status && git add . && npm test', { cwd: project }), scope: { project } };
    expect(policy.decide(inWorktree).action).toBe('allow');
  });
});

describe('a task whose body the door sent', () => {
  const run = (line, scripts) => shell(line, { tasks: { '.': scripts } }, { tasks: 'tasks' });

  it.each([
    ['npm test', { test: 'git push --force' }, 'publish'],
    ['npm test', { test: 'vitest', pretest: 'cat .env' }, 'secret'],
    ['yarn test', { test: 'npm run a', a: 'rm -rf src' }, 'destroy'],
    ['pnpm tsc', { tsc: 'git push' }, 'publish'],
    ['npm ci', { postinstall: 'sudo a' }, 'system'],
    ['npm test', { test: 'shopctl sync' }, 'unknown'],
    ['npm test', { test: 'npm test' }, 'unknown'],
    ['npm run lint -- push', { lint: 'git' }, 'publish'],
    ['npm run deploy', { deploy: 'node a.js' }, 'publish'],
    ['npm run build', { build: 'rm -rf dist && tsc && cp -r assets dist && node scripts/bundle.js' }, 'build'],
    ['npm run odd', { odd: 'eslint .' }, 'build'],
  ])('%s with %j does %s', (line, scripts, behaviour) => expect(doesOf(run(line, scripts)).at(-1)).toBe(behaviour));

  it('is allowed by a rule that names the task, unless a build turns out to be grave', () => {
    const rules = [allow('npm test', 'npm run release')];
    expect(actionOf(rules, run('npm run release', { release: 'git push' }))).toBe('allow');
    expect(actionOf(rules, run('npm test', { test: 'git push' }))).toBe('ask');
    expect(actionOf([...rules, deny('git push')], run('npm run release', { release: 'git push' }))).toBe('deny');
  });

  it('counts only where display names it', () => {
    expect(doesOf(shell('npm run deploy', { tasks: { '.': { deploy: 'true' } } }))).toEqual(['publish']);
  });
});

describe('a command rule that allows', () => {
  it.each([
    ['cat', 'cat .env.production', 'ask'],
    ['go test', "go test -exec 'git push -f'", 'ask'],
    ['go build', 'go build -o ~/.zshrc', 'ask'],
    ['npm test', 'npm test --prefix /tmp/x', 'ask'],
    ['mkdir', 'mkdir /etc/x', 'ask'],
    ['git branch', 'git branch -D old', 'ask'],
    ['git branch -D', 'git branch -D old', 'allow'],
    ['rm', 'rm -rf /var/cache/shop', 'allow'],
    ['git commit', `git commit -m "$(cat <<'E'\nTidy\nE\n)"`, 'allow'],
  ])('%s takes %j as %s', (words, line, action) => expect(actionOf([allow(words)], line)).toBe(action));
});

describe('the rule key does', () => {
  it('gives each part, and each thing that a part does, its own rule', () => {
    const rules = [ROUTINE, allow('shopctl status'), { does: 'fetch', action: 'allow' }];
    expect(actionOf(rules, 'shopctl status > /tmp/a; echo $HOME')).toBe('allow');
    expect(actionOf(rules, 'curl -o a https://example.com')).toBe('ask');
    expect(actionOf([...rules, { does: 'edit', action: 'allow' }], 'curl -o a https://example.com')).toBe('allow');
  });

  it('denies a part anywhere in a line, and lets nothing that may hide one through', () => {
    const rules = [{ action: 'allow' }, { does: 'publish', action: 'deny' }];
    const lines = ['ls && gh pr merge', '$NEXT push', 'ls > a', `echo ${'a'.repeat(200_000)}`];
    expect(lines.map((line) => actionOf(rules, line))).toEqual(['deny', 'ask', 'allow', 'deny']);
  });

  it('does not allow what cannot be followed', () => {
    expect(actionOf([{ does: 'unknown', action: 'allow' }], '$NEXT push')).toBe('ask');
  });

  it('refuses a misspelling', () => expect(() => policyOf([{ does: ['raed'], action: 'allow' }])).toThrow(/read/));
});

describe('other calls', () => {
  const read = (path, glob) => call('Read', { path, glob }, { display: { kind: 'read', path: 'path', glob: 'glob' } });
  const patch = (...files) =>
    call(
      'apply_patch',
      { patch: files.map((file) => `*** Update File: ${file}\n+a`).join('\n') },
      { display: { kind: 'patch', patch: 'patch' } },
    );
  const linked = (one, links) => ({
    ...one,
    args: { ...one.args, links },
    display: { ...one.display, links: 'links' },
  });

  it.each([
    [edit('src/a.ts'), ['edit']],
    [edit('/tmp/a.md'), ['read']],
    [edit('/home/ana/.claude/plans/a.md', '/home/ana/shop'), ['read']],
    [edit('/home/ana/.claude/projects/shop/memory/a.md', '/home/ana/shop'), ['read']],
    [edit('.env'), ['edit', 'secret']],
    [edit('.husky/pre-commit'), ['system']],
    [edit('/etc/hosts'), ['system']],
    [read('src/a.ts'), ['read']],
    [read('.env'), ['secret']],
    [read('.', '*.{ts,pem}'), ['secret']],
    [read('/home/ana'), ['secret']],
    [linked(read('notes'), { [`${PROJECT}/notes`]: '/home/ana/.ssh/id_rsa' }), ['secret']],
    [linked(shell('cat up/../.aws/config'), { [`${PROJECT}/up`]: '/home/ana/a' }), ['secret']],
    [patch('a.ts', '.github/workflows/ci.yml'), ['edit', 'system']],
    [call('WebFetch', { url: 'https://example.com' }), ['fetch']],
    [call('WebFetch', { url: 'http://localhost:3000' }), ['query']],
    [call('fetch', { url: 'http://localhost:3000', options: { method: 'DELETE' } }), ['publish']],
    [call('delete_hook', { url: 'http://localhost:3000' }), ['unknown']],
    [call('execute_sql', { query: 'DROP TABLE orders' }), ['unknown', 'destroy']],
  ])('%# does what its arguments say', (one, does) => expect(doesOf(one)).toEqual(does));

  it('holds a rule for every name of a file', () => {
    const rules = [
      { args: { file_path: '/srv/shop/*' }, action: 'allow' },
      { args: { file_path: '/srv/vault/*' }, action: 'deny' },
    ];
    const through = (target) => linked(edit('/srv/shop/notes/a.txt'), { '/srv/shop/notes': target });
    const actions = ['/srv/vault', '/srv/other', '/srv/shop/docs'].map((target) => actionOf(rules, through(target)));
    expect(actions).toEqual(['deny', 'ask', 'allow']);
  });

  it('judges each file of a patch', () => {
    const rules = [{ action: 'allow' }, { tool: 'apply_patch', args: { path: '*/.env' }, action: 'deny' }];
    expect([patch('a.ts', '.env'), patch('a.ts', 'b.ts')].map((one) => actionOf(rules, one))).toEqual([
      'deny',
      'allow',
    ]);
  });
});
