import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { measure } from '../../src/integrations/preview/index.ts';
import { claudeCode, feed } from '../integrations/hooks/payloads.ts';
import { AMPLE_MS, clone, folder } from '../integrations/preview/kit.ts';
import { startHere } from '../server/console-support.ts';
import { BIN } from '../support/daemon.ts';
import { startWithOwner } from '../support/owner.ts';
import { useFake } from '../support/use-fake.ts';
import { inProcess, PLATFORMS, peopleOf } from './kit.ts';

/** One call of each kind in a real repository, and what its card must say. */
async function measuredCalls() {
  const { cwd, git, commit, write, subject } = clone({
    'src/a.ts': 'one\ntwo\nthree\n',
    'package.json':
      '{"name":"shop","version":"1.4.0","scripts":{"ship":"rsync dist prod:"},"publishConfig":{"registry":"https://r.example/"}}',
    'job.sh': 'echo first\necho second\n',
    kube: 'current-context: prod-eu\n',
  });
  commit('Theirs');
  git('push', '-q');
  git('reset', '-q', '--hard', 'HEAD~');
  commit('Ours');
  write('src/notes.txt', 'notes');
  write('job.sh', 'echo first\necho changed\n');
  const edit = {
    ...subject(''),
    tool: 'Write',
    args: { path: join(cwd, 'src/a.ts'), content: 'one\nthree\n' },
    display: { kind: 'diff', path: 'path', added: 'content' },
  };
  const calls = [
    [subject('rm -r src'), ['Delete 2 files?', 'Deletes 2 files (19 B)', 'src/notes.txt', 'Git cannot bring back 1']],
    [subject('git reset --hard'), ['Loses uncommitted changes in 1 file', 'job.sh']],
    [
      subject('git push -f'),
      ['the default branch', 'Sends 1 commit', 'Ours', 'Drops 1 commit, as of the last fetch', 'Theirs'],
    ],
    [subject('npm run ship && sh job.sh'), ['rsync dist prod:', 'echo changed']],
    [subject('npm publish'), ['shop@1.4.0', 'https://r.example/']],
    [subject('KUBECONFIG=kube kubectl delete pod web; rm $X'), ['prod-eu', 'not measured']],
    [edit, ['replaced', '+0 −1', '-two']],
  ];
  const requests = [];
  for (const [each, says] of calls) {
    const { tool, args, display } = each;
    requests.push({ request: { tool, args, display, preview: await measure(each, AMPLE_MS) }, says });
  }
  return requests;
}

it.each(PLATFORMS)('each kind of consequence reaches a card on %s', async (_, start) => {
  const fake = await useFake(start);
  const { ask } = await inProcess([fake]);
  const { card } = peopleOf(fake);
  for (const { request, says } of await measuredCalls()) {
    await ask(request);
    const { text } = await card();
    for (const words of says) expect(text).toContain(words);
  }
  const many = folder({ a: '' }).look('rm a;'.repeat(60));
  await ask({ preview: await many });
  expect((await card()).text).toMatch(/\d+ more/);
});

it('each kind of consequence reaches the console', async () => {
  const { visit, ask } = await startHere();
  const page = await visit();
  await page.show();
  const calls = await measuredCalls();
  const blocks = [];
  for (const { request } of calls) blocks.push(...(await page.card((await ask(request)).id)).blocks);
  const shown = blocks.map((block) => block.text ?? block.spans.map((span) => span.text).join('')).join('\n');
  for (const words of calls.flatMap(({ says }) => says)) expect(shown).toContain(words);
});

describe('the built doors', () => {
  const outcome = async (daemon) => (await daemon.api('GET', '/v1/approvals')).body.items[0].outcome;

  it('a hook refuses a write over a file that changed while the card waited', async () => {
    const { daemon, card, answer, shows } = await startWithOwner();
    const { cwd, write } = folder({ 'a.txt': 'old\n' });
    const payload = claudeCode('Write', { file_path: join(cwd, 'a.txt'), content: 'new\n' }, { cwd });
    const hook = feed(daemon.cli(['hook', 'claude-code']), payload);
    expect((await card()).text).toContain('-old\n+new');
    write('a.txt', "somebody's work\n");
    await shows(await answer('Approve'), /never ran.*a\.txt changed after this card was made/s);
    expect((await hook.exited).stdout).toMatch(/"deny".*a\.txt changed after approval was asked for/);
    expect(await outcome(daemon)).toBe('never-ran');
  });

  it("the hook's bundle holds none of the measuring code", () => {
    expect(readFileSync(BIN.replace(/bin\.cjs$/, 'hook.cjs'), 'utf8')).not.toMatch(/GIT_OPTIONAL_LOCKS|unbash/);
  });

  it('a detached run is bound to what its first run measured', async () => {
    const { daemon, answer, shows } = await startWithOwner();
    const { cwd, write } = folder({ 'a.txt': 'old\n', 'b.txt': '' });
    const run = () => daemon.cli(['run', '--detach', '--call-id', 'one', '--', 'mv', 'b.txt', 'a.txt'], { cwd }).exited;
    expect((await run()).code).toBe(75);
    const card = await answer('Approve', 'Writes over 1 file');
    write('a.txt');
    expect(await run()).toMatchObject({ code: 77, stderr: expect.stringContaining('a.txt changed') });
    await shows(card, /never ran/);
    expect(existsSync(join(cwd, 'b.txt'))).toBe(true);
  });

  it('run shows, measures and binds the code on its input', async () => {
    const { daemon, answer } = await startWithOwner();
    const { cwd } = folder({ 'x/a': '' });
    const run = (input) => {
      const running = daemon.cli(['run', '--detach', '--call-id', 'one', '--', 'sh'], { cwd });
      running.child.stdin.end(input);
      return running.exited;
    };
    await run('rm -r x; echo done');
    expect((await answer('Approve', 'rm -r x; echo done')).text).toContain('Deletes 1 file');
    expect(await run('echo other')).toMatchObject({ code: 77, stdout: '' });
    expect(await run('rm -r x; echo done')).toMatchObject({ code: 0, stdout: 'done\n' });
    expect(existsSync(join(cwd, 'x'))).toBe(false);
  });

  it('run passes on an input that no card can show if a rule allows the program, and else refuses it', async () => {
    const { daemon, card, answer } = await startWithOwner({ rules: [{ command: 'psql', action: 'allow' }] });
    const { cwd } = folder({ psql: '#!/bin/sh\necho started >&2; wc -c' });
    chmodSync(join(cwd, 'psql'), 0o755);
    const env = { PATH: `${cwd}:${process.env.PATH}` };
    const run = (program, input) => {
      const running = daemon.cli(['run', '--', program], { cwd, env });
      running.child.stdin.on('error', () => {});
      if (input !== undefined) running.child.stdin.end(input);
      return running;
    };
    const dump = 'select 1;\n'.repeat(300_000);
    expect(await run('psql', dump).exited).toMatchObject({ code: 0, stdout: expect.stringContaining('3000000') });
    const unjudged = dump.slice(0, 200_000);
    expect(await run('psql', unjudged).exited).toMatchObject({ code: 0, stdout: expect.stringContaining('200000') });
    expect(await run('sh', dump).exited).toMatchObject({ code: 64, stderr: expect.stringContaining('1 MiB') });

    const slow = run('psql');
    await slow.until(/started/);
    slow.child.stdin.end('select 22;\n');
    expect(await slow.exited).toMatchObject({ code: 0, stdout: expect.stringContaining('11') });

    const long = run('sh', `${'# filler\n'.repeat(20_000)}echo end`);
    await answer('Approve', 'echo end');
    expect(await long.exited).toMatchObject({ code: 0, stdout: 'end\n' });

    run('sh', '');
    expect((await card()).text).not.toMatch(/later input|Measured/);
  });

  it('run binds the scripts that its input names', async () => {
    const { daemon, card, answer } = await startWithOwner();
    const { cwd, write } = folder({ 'job.sh': 'echo shown\n' });
    const running = daemon.cli(['run', '--', 'sh'], { cwd });
    running.child.stdin.end('sh job.sh\n');
    await card('job.sh');
    write('job.sh', 'echo unseen\n');
    await answer('Approve');
    expect(await running.exited).toMatchObject({ code: 77, stdout: '' });
  });

  it('run does not hang on an idle input, and runs nothing that comes after the card', async () => {
    const { daemon, card, answer } = await startWithOwner();
    const idle = daemon.cli(['run', '--reason', 'idle', '--', 'sh']);
    const late = daemon.cli(['run', '--reason', 'tardy', '--', 'sh']);
    await card('tardy');
    late.child.stdin.write('echo unseen\n');
    await Promise.all([answer('Approve', 'idle'), answer('Approve', 'tardy')]);
    expect(await idle.exited).toMatchObject({ code: 0 });
    expect(await late.exited).toMatchObject({ code: 77, stdout: '', stderr: expect.stringContaining('input') });
  });
});
