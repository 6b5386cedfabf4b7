import { describe, expect, it } from 'vitest';
import { createViews } from '../../../src/chat-surface/views/index.ts';
import { factsOf } from '../../../src/text/facts.ts';
import { approval, optionsFor, read, running } from './fixtures.ts';

const messageOf = (shown) => createViews('en').card(shown, optionsFor()).message;
const textOf = (shown) => read(messageOf(shown));
const COMMAND = { kind: 'command', command: 'command', cwd: 'cwd' } as const;
const files = (count, fields = {}) => ({ kind: 'delete', count, names: [], bytes: 1, ...fields });
const push = { kind: 'push', remote: 'origin', branch: 'main', forced: true };

describe('the first line', () => {
  it.each([
    ['rm -r a', [files(137)], 'Delete 137 files?'],
    ['cd b && rm -r a', [files(1)], 'Delete 1 file?'],
    ['rm -r a', [files(10_000, { atLeast: true })], 'Delete at least 10,000 files?'],
    ['git push -f', [push], 'Force-push to «main»?'],
    ['rm a && git push -f', [files(1), push], 'Force-push to «main», and more?'],
    ['rm a; dropdb shop', [files(1)], 'Delete 1 file, and more?'],
    ['rm -f gone', [files(0)], 'Run a destructive command?'],
  ])('says what %s does, as does the notification', (command, preview, headline) => {
    const message = messageOf(running(command, { preview, cause: { does: 'destroy', text: command } }));
    expect(read(message).split('\n')[0]).toBe(`🔐 ${headline}`);
    expect(message.summary.startsWith(headline.replace(/[«»]/g, ''))).toBe(true);
  });

  it('names the file of an edit, and any other tool', () => {
    const facts = { diff: { path: '/srv/a.ts', patch: '' }, params: {} };
    const preview = [{ kind: 'file', path: '/srv/a.ts', change: 'deleted' }];
    expect(textOf(approval({ facts, preview }))).toMatch(/^🔐 Delete «a.ts»\?/);
    expect(textOf(approval({ tool: 'refund', facts: { params: {} } }))).toMatch(/^🔐 Use «refund»\?/);
  });
});

it('points out the part of a long line that asked, above the line and in the notification', () => {
  const command = `${'make lint && '.repeat(20)}rm -rf data${' && make test'.repeat(20)}`;
  const message = messageOf(
    running(command, { project: '/srv/shop', cause: { does: 'destroy', text: 'rm -rf data' } }),
  );
  expect(read(message).split('\n').slice(1, 3)).toEqual(['📁 «shop»', '👉 This part asks: «rm -rf data»']);
  expect(read(message)).toContain('Asks because it destroys data or history');
  expect(message.summary).toBe('Run a destructive command? shop: rm -rf data (agent: ci)');
});

it('leaves out what says nothing, but no argument that the model wrote', () => {
  const display = { ...COMMAND, tasks: 'tasks', home: 'home' };
  const args = {
    command: 'make',
    cwd: '/srv',
    tasks: { '.': {} },
    home: '/h',
    scripts: { a: 'f'.repeat(64) },
    timeout: 5,
  };
  const fields = { agent: 'default', tool: 'Bash', anonymous: true, project: '/srv', facts: factsOf(args, display) };
  expect(
    textOf(approval({ ...fields, display }))
      .split('\n')
      .slice(1, -1),
  ).toEqual(['📁 «/srv»', '«make»', '• «timeout»: «5»']);
  const other = textOf(
    approval({ ...fields, tool: 'remote', facts: factsOf({ ...args, scripts: 'x' }, COMMAND), display: COMMAND }),
  );
  for (const shown of ['«tasks»', '«home»', '«scripts»', 'Tool «remote»']) expect(other).toContain(shown);
});

it('shows where a path really leads', () => {
  const display = { ...COMMAND, links: 'links' };
  const facts = factsOf({ command: 'cat a', cwd: '/srv', links: { '/srv/a': '/etc/shadow' } }, display);
  expect(textOf(approval({ facts, display }))).toContain('«cat a»\n🔗 «/srv/a» → «/etc/shadow»\n');
});

describe('a warning', () => {
  it('points out a look-alike, and none in plain Russian', () => {
    expect(textOf(running('curl https://g\u0456thub.com'))).toContain(
      'Look-alike: «\u0456» in «g⟨U+0456⟩thub» is not «i».',
    );
    expect(textOf(running('echo ʺa; make wipe; bʺ'))).toContain('«ʺ» in «⟨U+02BA⟩a;» is not «"»');
    expect(textOf(running('git commit -m "Исправить корзину"'))).not.toContain('⚠️');
  });

  it('says when the call may leave the sandbox, or will', () => {
    const display = { ...COMMAND, mayLeaveSandbox: true };
    expect(textOf(running('npm install', { display }))).toContain('also lets it leave the sandbox');
    const facts = { command: 'make', params: { sandbox_permissions: 'require_escalated' } };
    expect(textOf(approval({ facts }))).toContain('runs outside the agent’s sandbox');
  });

  it.each([
    'bash',
    '/bin/sh -i',
    'cd a && python3',
    'ssh -p 22 prod',
    'sudo -i',
    'psql shop',
    'docker exec -it db bash',
  ])('says that %s takes later input', (command) => expect(textOf(running(command))).toContain('later input'));

  it.each([
    'bash a.sh',
    'python -c "1"',
    'ssh prod uptime',
    'cat a | sh',
    'psql shop -c "select 1"',
    'cat <<E\nbash\nE',
  ])('says no such thing of %j', (command) => expect(textOf(running(command))).not.toContain('later input'));
});

it('says whether masked values differ', () => {
  expect(textOf(running('A_PASSWORD=hunter2 B_PASSWORD=hunter3 make', { distinctSecrets: 2 }))).toContain(
    'The two differ.',
  );
  expect(textOf(running('A_PASSWORD=hunter2 B_PASSWORD=hunter2 make'))).not.toContain('differ');
});
