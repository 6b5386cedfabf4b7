import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findDrift, measure, type Subject } from '../../../src/integrations/preview/index.ts';
import { tempDir } from '../../support/temp.ts';

/** A busy machine must not turn a result into "not measured". */
export const AMPLE_MS = 30_000;
const WHO = { GIT_AUTHOR_NAME: 'test', GIT_AUTHOR_EMAIL: 'test@example.com' };
const GIT_ENV = { ...WHO, GIT_COMMITTER_NAME: 'test', GIT_COMMITTER_EMAIL: WHO.GIT_AUTHOR_EMAIL };

/** A real folder, and ways to look at it and to change it. */
export function folder(files: Record<string, string | Buffer> = {}) {
  const cwd = tempDir(files);
  const subject = (command: string): Subject => ({
    tool: 'Bash',
    args: { command },
    display: { kind: 'command', command: 'command' },
    cwd,
    project: cwd,
  });
  const git = (...args: string[]) =>
    execFileSync('git', args, {
      cwd,
      env: { PATH: process.env.PATH, HOME: cwd, ...GIT_ENV },
      stdio: 'pipe',
    }).toString();
  const write = (name: string, content = 'changed\n') => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  };
  const look = (command: string, withinMs = AMPLE_MS) => measure(subject(command), withinMs);
  return {
    cwd,
    git,
    write,
    look,
    subject,
    commit: (message: string) => git('commit', '--allow-empty', '-qam', message),
    /** What the second look says, if this happens while the card waits. */
    async driftAfter(call: string | Subject, meanwhile: () => unknown) {
      const asked = typeof call === 'string' ? subject(call) : call;
      const shown = await measure(asked, AMPLE_MS);
      // Some file systems stamp times in steps of several milliseconds.
      await new Promise((resolve) => setTimeout(resolve, 15));
      meanwhile();
      return findDrift(asked, shown);
    },
  };
}

/** A repository on `main`, with these files committed. */
export function repository(files: Record<string, string | Buffer> = { 'a.txt': 'a\n' }) {
  const made = folder(files);
  made.git('init', '-qb', 'main');
  made.git('add', '.');
  made.commit('First');
  return made;
}

/** The same, pushed to an `origin` on this disk. */
export function clone(files?: Record<string, string>) {
  const made = repository(files);
  const origin = tempDir();
  made.git('init', '-q', '--bare', '-b', 'main', origin);
  made.git('remote', 'add', 'origin', origin);
  made.git('push', '-qu', 'origin', 'main');
  made.git('remote', 'set-head', 'origin', 'main');
  return made;
}
