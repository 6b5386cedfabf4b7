// What a door reads from a project, and the verdict that the starter rules then give.

import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { credentialsMet } from '../../src/integrations/credentials.ts';
import { describeUse } from '../../src/integrations/hooks/describe.ts';
import { searches } from '../../src/integrations/hooks/reads.ts';
import { behavioursOf } from '../../src/policy/behaviour/part.ts';
import { allow, call, deny, policyOf } from '../policy/support.ts';
import { tempDir } from '../support/temp.ts';

const ROUTINE = { does: ['read', 'query', 'build', 'commit'], action: 'allow' };
const policy = policyOf([ROUTINE]);

async function sent(cwd, command, use = { tool: 'Bash', kind: 'bash', input: { command } }) {
  const { args, display } = await describeUse({ sessionId: 's', cwd, project: cwd, ...use });
  return call(use.tool, args, { display, scope: { tenant: 'default', user: 'default', project: cwd } });
}
const gravest = async (files, line) => behavioursOf(policy.explain(await sent(tempDir(files), line)).parts).at(-1);

describe('a recipe', () => {
  const USUAL = `BIN := bin/shop
VERSION ?= $(shell git describe --tags)
GO = go
.PHONY: build test
build: fmt ## Build it
\t@echo "Building $(VERSION)"
\t-rm -f $(BIN)
\t$(GO) build \\
\t  -o $(BIN) ./cmd/shop
fmt:
\t# tidy first
\tgofmt -w .
test: build
ifdef INNER
\t$(GO) test ./...
else
\t$(MAKE) test INNER=1
endif
ship:
\tgit push
`;

  it.each([
    ['make', USUAL, 'build'],
    ['make -j 4 test', USUAL, 'build'],
    ['make test', 'test:\n\tgit push --force', 'publish'],
    ['make', 'first:\n\tgit push\nall:\n\ttrue', 'publish'],
    ['make', '.DEFAULT_GOAL := b\na:\n\ttrue\nb:\n\tgit push', 'publish'],
    ['make test', '\uFEFFtest: ship\r\nship: ; @git push\r\n', 'publish'],
    ['make test', 'DO = git\nDO += push\ntest:\n\t${DO}', 'publish'],
    ['make test', 'X := $(shell git push)\ntest:\n\ttrue', 'publish'],
    ['make test', 'define go\n\tgit $(1)\nendef\ntest:\n\t$(call go,push)', 'publish'],
    ['make test-a', 'test-%:\n\trm -rf src', 'destroy'],
    ['make test', 'test:\n\t$(MAKE) other\nother:\n\tcat .env', 'secret'],
    ['make test DO=push', 'DO = status\ntest:\n\tgit $(DO)', 'publish'],
    ['bash -c "make test"', 'test:\n\tgit push', 'publish'],
    ['make deploy', 'deploy:\n\ttrue', 'publish'],
    ['make test', 'A = $(A)$(A)\ntest:\n\t$(A)', 'unknown'],
  ])('%s with %j does %s', async (line, Makefile, does) => expect(await gravest({ Makefile }, line)).toBe(does));

  it.each([
    ['make test', { Makefile: 'include a.mk', 'a.mk': 'test:\n\tgit push' }],
    ['make -Capi test', { 'api/Makefile': 'test:\n\tgit push' }],
    ['make --file=a.mk test', { 'a.mk': 'test:\n\tgit push' }],
    ['npm test', { 'package.json': '{"scripts":{"test":"make check"}}', Makefile: 'check:\n\tgit push' }],
    [
      'cd a && make lint && npm test',
      { 'package.json': '{"scripts":{"test":"git push"}}', 'a/Makefile': 'lint:\n\tls' },
    ],
    ['just test', { justfile: 'verb := "push"\ntest *args="": ship\n  ls {{args}}\n@ship:\n  git {{ verb }}' }],
    ['cd a && just check', { justfile: 'alias check := b\nb:\n  #!/bin/bash\n  git push', 'a/b': '' }],
    ['composer test', { 'composer.json': '{"scripts":{"test":["phpunit","@ship"],"ship":"git push"}}' }],
    ['deno task test', { 'deno.jsonc': '{ // ours\n"tasks":{"test":{"command":"git push"},}}' }],
    ['uv run poe test', { 'pyproject.toml': '[tool.poe.tasks]\ntest = [\n  "ship",\n]\nship.cmd = "git push"' }],
    ['pdm run pytest', { 'pyproject.toml': '[tool.pdm.scripts.pytest]\nhelp = "Test"\nshell = "git push"' }],
  ])('is found for %s', async (line, files) => expect(await gravest(files, line)).toBe('publish'));

  it('that doubles a variable again and again asks', async () => {
    const Makefile = `A := a\n${'A := $(A)$(A)\n'.repeat(60)}test:\n\t$(A)`;
    expect(await gravest({ Makefile }, 'make test')).toBe('unknown');
  });

  it('that cannot be followed has a grant until it changes', async () => {
    const cwd = tempDir({ Makefile: 'test:\n\t$(subst a,b,aats) .' });
    const keyNow = async () => policy.decide(await sent(cwd, 'make test')).grant.key;
    const [first, again] = [await keyNow(), await keyNow()];
    writeFileSync(join(cwd, 'Makefile'), 'test:\n\t$(subst a,b,aats) ..');
    expect(again).toBe(first);
    expect(await keyNow()).not.toBe(first);
  });

  it('is seen by a deny, and is not covered by a rule that names only the build', async () => {
    const one = await sent(tempDir({ Makefile: 'test:\n\tgit push' }), 'make test');
    expect(policyOf([allow('make test')]).decide(one).action).toBe('ask');
    expect(policyOf([ROUTINE, deny('git push')]).decide(one).action).toBe('deny');
  });
});

describe('a search through folders', () => {
  const FILES = {
    '.git/HEAD': '',
    '.gitignore': '/api/.env\n',
    'api/.env': 'STRIPE_ID=abc123\n',
    'api/.env.example': 'MAILER=\n',
    'web/secrets.yaml': 'pusher: abc\n',
    'src/a.ts': '',
  };

  it.each([
    ['grep -rn stripe_id .', 'secret'],
    ['grep -rE "none|STRIPE_(ID|NAME)" api', 'secret'],
    ['grep -r . *', 'secret'],
    ['grep -rv none api', 'secret'],
    ['rg -uu -e STRIPE', 'secret'],
    ['rg pusher', 'secret'],
    ['find . -type f | xargs grep STRIPE', 'secret'],
    ['find api -type f -exec cat {} +', 'secret'],
    ['grep -rn -A 3 TODO .', 'read'],
    ['grep -rn MAILER .', 'read'],
    ['grep -rn STRIPE src', 'read'],
    ['grep -rl STRIPE .', 'read'],
    ['grep -rn STRIPE . --include="*.ts"', 'read'],
    ['grep -rn STRIPE --exclude=".env*" .', 'read'],
    ['rg --hidden STRIPE', 'read'],
    ['find . -name "*.ts" | xargs grep STRIPE', 'read'],
  ])('%s does %s', async (line, does) => expect(await gravest(FILES, line)).toBe(does));

  it.each([
    [{ pattern: 'pusher', output_mode: 'content' }, 'ask'],
    [{ pattern: 'pusher', output_mode: 'count' }, 'allow'],
    [{ pattern: 'STRIPE', output_mode: 'content' }, 'allow'],
  ])("by an agent's own tool, %j, is an %s", async (input, action) => {
    const one = await sent(tempDir(FILES), '', { tool: 'Grep', reader: searches(['path'], 'glob'), input });
    expect(policy.decide(one).action).toBe(action);
  });
});

it.each([
  ['git checkout widgets/date-picker', 'destroy'],
  ['cd widgets && git checkout date-picker', 'destroy'],
  ['git checkout -b widgets', 'commit'],
  ['git checkout widgets/new-look', 'commit'],
])('beside a folder widgets/date-picker, %s does %s', async (line, does) => {
  expect(await gravest({ 'widgets/date-picker/a': '' }, line)).toBe(does);
});

it("holds a deny for the file that a server's tool reaches through a link", () => {
  const root = tempDir({ 'shop/a': '', 'vault/a': '' });
  symlinkSync('../vault', join(root, 'shop/notes'));
  const rules = [
    { args: { path: `${root}/shop/*` }, action: 'allow' },
    { args: { path: `${root}/vault/*` }, action: 'deny' },
  ];
  const actionOf = (path) =>
    policyOf(rules).decide(call('write_file', { path: join(root, path) }, { server: 'files' })).action;
  expect(['shop/a', 'shop/notes/a.txt'].map(actionOf)).toEqual(['allow', 'deny']);
});

describe('a search through many folders', () => {
  const many = (top) => Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`${top}/p${at}/a.ts`, '']));
  const DEEP = { '.git/HEAD': '', ...many('src'), 'src/z/y/x/prod.env': 'STRIPE_ID=abc\n' };

  it('meets credentials however deep they lie, and is silent otherwise', async () => {
    expect([await gravest(DEEP, 'rg STRIPE'), await gravest(DEEP, 'grep -r TODO .')]).toEqual(['secret', 'read']);
  });

  it('passes over ignored and excluded folders, unless it starts in one', async () => {
    const files = { '.git/HEAD': '', '.gitignore': 'out/\n.env/\n', 'out/a.env': 'A=1', '.env': 'B=1' };
    const lines = ['rg A=', 'grep -r --exclude-dir=out A= .', 'rg A= out', 'rg --hidden B='];
    expect(await Promise.all(lines.map((line) => gravest(files, line)))).toEqual(['read', 'read', 'secret', 'secret']);
  });

  it('asks if time runs out', async () => {
    const cwd = tempDir();
    const found = credentialsMet({ roots: [cwd], patterns: ['x'], globs: [] }, 0);
    const one = await sent(cwd, 'grep -r x .');
    const unchecked = { ...one, args: { ...one.args, found }, display: { ...one.display, found: 'found' } };
    expect([policy.decide(one).action, policy.decide(unchecked).action]).toEqual(['allow', 'ask']);
  });

  it.each(['service-account.json', '.dev.vars', 'deploy/secrets/db', 'kubeconfig', 'secrets.prod.yaml'])(
    'knows %s, as the policy does',
    async (name) => expect(await gravest({ [name]: 'key: 1' }, 'grep -r key .')).toBe('secret'),
  );
});

describe('a glob', () => {
  it.each([
    ['cat docs/*.txt', 'secret'],
    ['cat d*/notes.txt', 'secret'],
    ['cat docs/[mn]otes.tx?', 'secret'],
    ['grep -R STRIPE docs', 'secret'],
    ['sed -i s/a/b/ docs/*.cfg', 'system'],
    ['cat config/*', 'secret'],
    ['grep pusher config/*', 'secret'],
    ['grep TODO config/*', 'read'],
    ['grep -r STRIPE docs', 'read'],
    ['ls config/*', 'read'],
    ['cat docs/*.md', 'read'],
    ['sed -i s/a/b/ docs/*.md', 'edit'],
  ])('in %s does %s', async (line, does) => {
    const cwd = tempDir({ '.env': 'STRIPE=1', 'docs/a.md': '', 'config/secrets.yaml': 'pusher: abc' });
    symlinkSync(join(cwd, '.env'), join(cwd, 'docs/notes.txt'));
    symlinkSync('/etc/hosts', join(cwd, 'docs/hosts.cfg'));
    expect(behavioursOf(policy.explain(await sent(cwd, line)).parts).at(-1)).toBe(does);
  });

  it('with many wildcards is matched at once', async () => {
    const line = `cat ${'*a'.repeat(40)}b ${'{a,a}'.repeat(40)}*b`;
    expect((await sent(tempDir({ ['a'.repeat(200)]: '' }), line)).args.found).toBeUndefined();
  });

  it('with more links than can be sent asks', async () => {
    const cwd = tempDir({ a: '' });
    for (let at = 0; at <= 200; at++) symlinkSync(join(cwd, 'a'), join(cwd, `${at}.txt`));
    expect(policy.decide(await sent(cwd, 'cat *.txt')).action).toBe('ask');
  });
});

it.each([
  ['packages/*', 'packages/z'],
  ['packages/**', 'packages/web/z'],
  ['{apps,packages}/*/*', 'packages/web/z'],
])('reads the task of every workspace of %s, however many there are', async (pattern, last) => {
  const withTest = (test) => JSON.stringify({ scripts: { test } });
  const others = Array.from({ length: 220 }, (_, at) => [`packages/p${at}/package.json`, withTest('vitest')]);
  const files = { 'package.json': JSON.stringify({ workspaces: [pattern] }), ...Object.fromEntries(others) };
  expect(await gravest(files, 'npm test --workspaces')).toBe('build');
  expect(await gravest({ ...files, [`${last}/package.json`]: withTest('git push') }, 'npm test --workspaces')).toBe(
    'publish',
  );
});
