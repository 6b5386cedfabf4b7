import { describe, expect, it } from 'vitest';
import { allow, call, deny, policyOf, shell } from './support.ts';

const READERS = allow('git status', 'git log', 'ls', 'cat', 'echo', 'cd', 'grep', 'find', 'printf', 'test', '[', 'set');
const policy = policyOf([
  READERS,
  allow('xargs', 'sh', 'env', 'timeout 5 make', './gradlew test'),
  deny('git push', 'rm -rf'),
]);
const actionOf = (line, using = policy) => using.decide(shell(line)).action;

describe('allowing by command', () => {
  it.each([
    'git status',
    'git   status --short',
    `"git" 'status'`,
    'git status && ls; echo done || ls',
    'git log | grep fix 2>&1',
    'ls\nls -l\n',
    'ls 2>/dev/null',
    'echo failed >&2',
    'grep x < notes.txt',
    '(cd app && ls) | { cat; }',
    'ls *.ts ~/notes',
    `echo '$(rm -rf x)' "a; b" \\$HOME`,
    'grep "end$" notes.txt # rm -rf x',
    'echo git push',
    'ls \\\n  -l',
    "find . -name '*.ts'",
    '[ -f x ] && cat x',
    'set -euo pipefail; ls',
    'timeout 5 make all',
    './gradlew test',
  ])('allows %j', (line) => expect(actionOf(line)).toBe('allow'));

  it.each([
    '',
    'git',
    'git statusx',
    'git Status',
    'GIT status',
    'git -c core.pager=x log',
    'git log --output=x',
    'git log && touch x',
    'git log; touch x',
    'git log | touch x',
    'git log\ntouch x',
    'git log $(touch x)',
    'git log "`touch x`"',
    'echo $(ls)',
    'cat <(ls)',
    'echo $HOME',
    'echo ${A@P}',
    "echo $(( 'a[$(x)]' ))",
    "[[ 'a[$(x)]' -eq 1 ]]",
    "printf -v 'a[$(x)]' y",
    "test -v 'a[$(x)]'",
    'echo {a,b}',
    'ls > x',
    'ls >> x',
    'ls &> x',
    'ls >& x',
    'ls <> x',
    '{ ls; } > x',
    'ls {fd}>/dev/null',
    'cat < /dev/tcp/example.com/80',
    'cat <<E\n$(touch x)\nE',
    'A=1 ls',
    'PATH=.; ls',
    'set -k',
    'ls() { echo; }; ls',
    './ls',
    '/bin/ls',
    'l? x',
    'git stat*',
    'ls &',
    'for a in b; do ls; done',
    'ls "unclosed',
    'ls )',
    'ls\r',
    'ls \0',
    'echo $\\\n(touch x)',
    'find . -exec touch {} +',
    'find . -delete',
    'find *',
    'ls | xargs touch',
    'env',
    'env touch x',
    'echo touch x | sh',
    "sh -c 'touch x'",
    'sudo ls',
  ])('asks about %j', (line) => expect(actionOf(line)).toBe('ask'));

  it('takes a wildcard within a word, but not a path that climbs out of it', () => {
    const wild = policyOf([allow('npm run test*', 'cat src/*', 'git diff *')]);
    const lines = ['npm run test:unit', 'cat src/a.ts', 'git diff', 'npm run build', 'cat src/../../x'];
    expect(lines.map((line) => actionOf(line, wild))).toEqual(['allow', 'allow', 'allow', 'ask', 'ask']);
  });

  it("does not let git's own configuration name a program", () => {
    const lines = ['git -C app -c alias.x=push x', 'git grep -c fix'];
    expect(lines.map((line) => actionOf(line, policyOf([allow('git')])))).toEqual(['ask', 'allow']);
  });

  it('asks when a glob could become a denied word', () => {
    const git = policyOf([allow('git'), deny('git push')]);
    expect(['git pus?', 'git p[u]sh', 'git add *.ts'].map((line) => actionOf(line, git))).toEqual([
      'ask',
      'ask',
      'allow',
    ]);
  });

  it.each([
    ['another syntax', shell('ls', {}, { syntax: 'other' })],
    ['a sandbox override', shell('ls', { dangerouslyDisableSandbox: true })],
    ['escalated permissions', shell('ls', { sandbox_permissions: 'require_escalated' })],
    ['variables beside the line', shell('ls', { env: { PATH: '.' } })],
    ['a call with no display', call('shell', { command: 'ls' })],
    ['a command that is no text', shell(['ls'])],
  ])('never allows %s', (_, one) => expect(policy.decide(one).action).toBe('ask'));

  it('is not stopped by a sandbox switch that is off', () => {
    expect(policy.decide(shell('ls', { dangerouslyDisableSandbox: false })).action).toBe('allow');
  });
});

describe('denying by command', () => {
  it.each([
    'git push',
    'git push --force origin',
    `g"i"t 'pu'sh`,
    '\\git push',
    "$'\\x67it' push",
    'GIT PUSH',
    '/usr/bin/git push',
    'git.exe push',
    'git -C app --no-pager push',
    'ls && git push',
    'ls | git push &',
    'echo "$(git push)"',
    'echo `echo \\`git push\\``',
    'echo ${A:-$(git push)}',
    'cat <(git push)',
    'cat <<E\n$(git push)\nE',
    'f() { git push; }',
    'if true; then git push; fi',
    'A=1 git push',
    'time git push',
    'setsid git push',
    'g=git; $g push',
    '{git,push}',
    'unknown-wrapper git push',
    `${'sudo '.repeat(40)}git push`,
    'sudo -u deploy git push',
    'env -i A=1 B="a b" git push',
    "env -S 'git push'",
    'nohup nice -n 5 timeout -s KILL 10s git push',
    'command -- git push',
    'flock /tmp/lock git push',
    "flock /tmp/lock -c 'git push'",
    "ssh -p 22 host 'cd app && git push'",
    'ls | xargs -I{} -n 1 git push {}',
    "bash -c 'git push'",
    "bash -o pipefail -lc 'ls; git push'",
    `sudo sh -c "sh -c 'git push'"`,
    "bash <<< 'git push'",
    "sh <<'E'\ngit push\nE",
    'eval git push',
    "trap 'git push' EXIT",
    'find . -exec rm -rf {} +',
    'rm -fr x',
    'rm -r -f x',
    'rm x -Rfv',
    'git push "unclosed',
  ])('denies %j', (line) => expect(actionOf(line)).toBe('deny'));

  it.each(['git commit -m push', 'git stash push', 'rm -r x', 'sudo echo git push', 'git pushy'])(
    'does not deny %j',
    (line) => expect(actionOf(line)).toBe('ask'),
  );

  it.each([
    call('exec', { command: 'git push' }),
    call('exec', { command: ['bash', '-lc', 'git push'] }),
    shell('git push', {}, { syntax: 'other' }),
  ])('also looks at what only seems to be a command', (one) => expect(policy.decide(one).action).toBe('deny'));
});

describe('allowing a whole shell tool', () => {
  const anything = { tool: 'shell', action: 'allow' };

  it('takes any bash line while no rule guards a command', () => {
    expect(actionOf('/bin/echo $(date) > x', policyOf([anything]))).toBe('allow');
  });

  it('never takes another syntax or a sandbox override', () => {
    const calls = [shell('ls', {}, { syntax: 'other' }), shell('ls', { dangerouslyDisableSandbox: true })];
    expect(calls.map((one) => policyOf([anything]).decide(one).action)).toEqual(['ask', 'ask']);
  });

  const guarded = policyOf([anything, deny('git push')]);
  it.each([
    'g=$(cat a); $g push',
    'gi? push',
    'git pus?',
    `python3 -c 'import os; os.system("git push")'`,
    'echo push | xargs git',
    'echo Z2l0IHB1c2g= | base64 -d | sh',
  ])('does not let a denied command slip through as %j', (line) => expect(actionOf(line, guarded)).toBe('ask'));

  it('still takes plain lines beside a deny', () => expect(actionOf('make all && git status', guarded)).toBe('allow'));

  it('does not let a pattern for the line cover a second command', () => {
    const byPattern = policyOf([{ args: { command: 'git log*' }, action: 'allow' }]);
    const lines = ['git log -3', 'git log; touch x', 'git log $(touch x)'];
    expect(lines.map((line) => actionOf(line, byPattern))).toEqual(['allow', 'ask', 'ask']);
  });
});

describe('very long lines', () => {
  const fill = (piece) => piece.repeat(Math.ceil(200_000 / piece.length));

  it('finds a denied command behind nesting that is too costly to parse', () => {
    expect(actionOf(`${fill('$(')}git push`)).toBe('deny');
  });

  it('finds a denied command at the end', () => expect(actionOf(`${fill('ls -l; ')}git push`)).toBe('deny'));

  it.each(['sudo ', 'eval ', '$(', '( ', '"$(', 'sh -c ', 'env -i a ', '${a:-', 'ssh h ', '<<$[(($('])(
    'asks about endless %j',
    (piece) => expect(actionOf(fill(piece))).toBe('ask'),
  );
});
