import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { wildcard } from '../../src/policy/wildcard.ts';
import { allow, asked, call, edit, policyOf, shell } from './support.ts';

const actionOf = (rules, one) => policyOf(rules).decide(one).action;

describe('choosing a rule', () => {
  it('asks the owners when nothing matches', () => {
    const { terms } = asked(policyOf([{ tool: 'read', action: 'allow' }]).decide(call('write')));
    expect(terms).toEqual({ approvers: 'owners', askFrom: 'approvers', quorum: 1, selfApproval: true });
  });

  it('lets a deny win wherever it stands, with its reason', () => {
    const rules = [
      { action: 'allow' },
      { name: 'no-drops', tool: 'drop_*', action: 'deny', reason: 'Use a migration.' },
    ];
    expect(policyOf(rules).decide(call('drop_table'))).toEqual({
      action: 'deny',
      rule: 'no-drops',
      reason: 'Use a migration.',
    });
  });

  it('otherwise takes the first match, and names it by its place', () => {
    const policy = policyOf([
      { tool: 'read_secret', action: 'ask' },
      { tool: 'read_*', action: 'allow' },
    ]);
    expect(asked(policy.decide(call('read_secret'))).terms.rule).toBe('rule 1');
    expect(policy.decide(call('read_file'))).toEqual({ action: 'allow', rule: 'rule 2' });
  });

  it('ignores case for ask and deny, but not for allow', () => {
    expect(actionOf([{ tool: 'drop', action: 'deny' }], call('DROP'))).toBe('deny');
    expect(actionOf([{ tool: 'drop', action: 'ask' }, { action: 'allow' }], call('Drop'))).toBe('ask');
    expect(actionOf([{ tool: 'read', action: 'allow' }], call('Read'))).toBe('ask');
  });

  it('narrows by agent and by server', () => {
    const rules = [
      { agent: 'ci', action: 'allow' },
      { server: '*', tool: 'list', action: 'allow' },
    ];
    const calls = [call('x', {}, { scope: { agent: 'ci' } }), call('list', {}, { server: 'fs' }), call('list')];
    expect(calls.map((one) => actionOf(rules, one))).toEqual(['allow', 'allow', 'ask']);
  });
});

describe('argument patterns', () => {
  const matches = (action, pattern, value, more = {}) =>
    actionOf([{ args: { x: pattern }, action }], call('tool', { x: value, ...more })) === action;

  it.each([
    ['prod*', 'production', true],
    ['prod*', 'Production', false],
    ['*', '.hidden/a/b', true],
    [5, 5, true],
    ['tr*', true, true],
    [['a', 'b'], 'b', true],
    ['a', ['a'], false],
    ['*', undefined, false],
    ['staging', 'prod/../staging', false],
    ['a?c', 'abc', false],
    ['/srv/shop/*', '/srv/shop/a/../b', true],
    ['/srv/shop/*', '/srv/shop/../../etc/passwd', false],
    ['/srv/shop/*', 'src/a.ts', true],
    ['/srv/shop/*', '../other/a.ts', false],
    ['/srv/shop/*', '~/a.ts', false],
    ['src/*', '/srv/shop/src/a.ts', true],
    ['./src/*', 'src/a.ts', true],
    ['src/*', 'src/../../x', false],
    ['src*', 'src/../../x', false],
    ['C:\\shop\\*', 'c:\\shop\\a.ts', true],
    ['C:\\shop\\*', 'C:\\shop\\..\\x', false],
    ['https://example.com', 'https://example.com', true],
    ['https://example.com/docs/*', 'https://example.com/docs/a', true],
    ['https://example.com/docs/*', 'https://example.com/docs/%2e%2e/admin', false],
    ['https://*.example.com/*', 'https://api.example.com/a', true],
    ['https://*.example.com/*', 'https://other.test/.example.com/', false],
  ])('allow with %j on %j is %s', (pattern, value, expected) =>
    expect(matches('allow', pattern, value)).toBe(expected),
  );

  it.each([
    ['prod*', ' PROD', true],
    ['prod*', 'staging', false],
    ['*shop*', 'staging', false],
    ['1.50', 1.5, true],
    ['prod', ['dev', { a: 'prod' }], true],
    ['/etc/*', '/srv/../etc/passwd', true],
    ['/etc/*', '//etc/./passwd', true],
    ['/etc/*', '../../etc/passwd', true],
    ['*/.env', '.env', true],
    ['.env', '/srv/shop/.env', true],
    ['~/.ssh/*', '~/a/../.ssh/id', true],
    ['https://example.com/*', 'HTTPS://example.com:443', true],
  ])('deny with %j on %j is %s', (pattern, value, expected) => expect(matches('deny', pattern, value)).toBe(expected));

  it("resolves a relative path against the call's own folder", () => {
    expect(matches('deny', '/etc/*', 'passwd', { cwd: '/etc' })).toBe(true);
  });

  it('reaches a nested argument by a dotted name', () => {
    expect(actionOf([{ args: { 'to.env': 'prod' }, action: 'deny' }], call('x', { to: { env: 'prod' } }))).toBe('deny');
  });

  it.each([
    [{}, 'lacks'],
    [{ env: null }, 'lacks'],
    [{ env: ['dev'] }, 'list or object'],
    [{ env: {} }, 'list or object'],
  ])('denies %j where a rule for that very tool cannot test it', (args, fault) => {
    const verdict = policyOf([{ tool: 'deploy', args: { env: 'prod*' }, action: 'ask' }, { action: 'allow' }]).decide(
      call('Deploy', args),
    );
    expect(verdict).toMatchObject({ action: 'deny', rule: 'rule 1', reason: expect.stringMatching(`"env".*${fault}`) });
  });

  it('lets a rule for many tools pass over those that lack the argument', () => {
    expect(actionOf([{ tool: '*', args: { constructor: '*' }, action: 'deny' }, { action: 'allow' }], call('x'))).toBe(
      'allow',
    );
  });

  it('matches * as a regular expression would', () => {
    const text = (unit) => fc.string({ unit: fc.constantFrom(...unit), maxLength: 8 });
    const agrees = fc.property(text('ab*'), text('ab/'), (pattern, value) => {
      expect(wildcard(pattern)(value)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(value));
    });
    fc.assert(agrees, { seed: 1, numRuns: 3000 });
  });

  it('finishes where a backtracking matcher would not', () => {
    expect(matches('deny', `${'*a'.repeat(30)}*b*`, 'a'.repeat(500_000))).toBe(false);
  });
});

describe('a line with commands under several rules', () => {
  const roles = { ops: ['slack:U1', 'slack:U2'], data: ['slack:U3'] };
  const policy = policyOf(
    [
      { name: 'push', command: 'git push', action: 'ask', approvers: ['ops'], askFrom: 'unattended' },
      { name: 'sql', command: 'psql', action: 'ask', approvers: ['data'] },
      { name: 'release', command: 'npm publish', action: 'ask', approvers: ['ops'], quorum: 2 },
      { name: 'poll', command: 'poll new', action: 'ask', approvers: 'participants' },
      allow('git', 'cd', 'poll'),
    ],
    { roles },
  );

  it.each([
    ['cd app && git push', { rule: 'push', approvers: ['ops'], askFrom: 'unattended' }],
    ['sudo git push', { rule: 'push' }],
    ['git push && npm publish && ls', { rule: 'release', quorum: 2, askFrom: 'approvers' }],
    ['poll new', { approvers: 'participants' }],
    ['poll --all new', { approvers: 'owners' }],
    ['./poll new', { approvers: 'owners' }],
  ])('asks about %j on the strictest terms', (line, terms) => {
    expect(asked(policy.decide(shell(line))).terms).toMatchObject(terms);
  });

  it.each([
    'git push && touch x',
    'git push && psql',
    'git push && npm publish && touch x',
    'poll new; touch x',
    'poll new > x',
  ])('refuses %j, whose parts are for different approvers', (line) =>
    expect(policy.decide(shell(line))).toMatchObject({ action: 'deny', split: true }),
  );
});

describe("agents' settings and our own files", () => {
  const policy = policyOf([{ action: 'allow' }], {}, { protectedPaths: ['/var/lib/cs', '/srv/shop/.env'] });
  const guarded = [
    edit('.claude/settings.json'),
    edit('/home/ana/.CODEX/hooks.json'),
    edit('src/../.github/hooks/a.json'),
    edit('C:\\Users\\ana\\.cursor\\hooks.json'),
    edit('.claude/worktrees/a/.claude/settings.json'),
    edit('countersign.yaml'),
    edit('.env'),
    edit('/srv/dotfiles/a.json', '/srv/shop', { through_link: '/srv/shop/.claude/settings.json' }),
    call('move_file', { source: 'a', destination: '/var/lib/cs/api-key' }),
    call('apply_patch', { patch: '*** Begin Patch\n*** Delete File: .gemini/settings.json\n*** End Patch' }),
    ...[
      'echo {} > .claude/settings.json',
      'rm -r ~/.cla""ude',
      'rm -r .cla*',
      'sed -i s/deny/allow/ countersign.yaml',
      'cd /var/lib && rm -r cs',
      'cp x --target-directory=/var/lib/cs',
      `python3 -c "open('.env', 'w')"`,
      'npx countersign hook uninstall claude-code',
    ].map((line) => shell(line)),
    shell('rm api-key', { cwd: '/var/lib/cs' }),
  ];

  it.each(guarded.map((one) => [one.args, one]))('always asks about %j, and offers no grant', (_, one) => {
    expect(asked(policy.decide(one)).grant).toBeUndefined();
  });

  it.each([
    edit('src/claude.ts'),
    edit('.claude/worktrees/a/src/a.ts'),
    edit('docs/.env'),
    shell('ls * && cat docs/hooks.md .env.example'),
    call('read_file', { path: 'countersign.yaml' }),
  ])('leaves other calls alone: $args', (one) => expect(policy.decide(one).action).toBe('allow'));

  it('still lets a deny win', () => expect(actionOf([{ action: 'deny' }], edit('countersign.yaml'))).toBe('deny'));
});

describe('a line that runs countersign', () => {
  const policy = policyOf([{ action: 'allow' }]);

  it.each([
    'countersign serve',
    'countersign backup copy.db',
    'countersign hook uninstall codex',
    './node_modules/.bin/countersign -- owners add telegram:2',
    'npx -y countersign@latest init',
    'node node_modules/countersign/dist/cli/main.js owners add telegram:2',
    'Countersign.cmd init',
    'countersign $WHAT',
    'c=countersign; $c owners add telegram:2',
    'echo owners | xargs countersign',
  ])('always asks, with no grant: %s', (line) => {
    expect(asked(policy.decide(shell(line))).grant).toBeUndefined();
  });

  it.each(['countersign check ls', 'countersign audit', 'cd countersign && git init'])(
    'follows the rules: %s',
    (line) => {
      expect(policy.decide(shell(line)).action).toBe('allow');
    },
  );
});

it.each(['uv run rm -rf a', 'pnpm exec rm -rf a', 'rm --recursive --force a', 'git push -fu origin'])(
  'denies another spelling of a denied command: %s',
  (line) => {
    const rules = [
      { command: ['uv run', 'rm', 'git'], action: 'allow' },
      { command: ['rm -rf', 'git push --force'], action: 'deny' },
    ];
    expect(policyOf(rules).decide(shell(line)).action).toBe('deny');
  },
);
