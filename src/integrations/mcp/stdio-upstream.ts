import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { backgroundClock, sleep } from '../../base/clock.ts';
import { CountersignError, messageOf } from '../../base/errors.ts';
import { linesOf, writeLine } from './lines.ts';
import type { Upstream } from './upstream.ts';

// Both steps fit in the time that MCP clients give us before they kill us, which would orphan the server.
const PATIENCE_MS = 1500;

const IS_WINDOWS = process.platform === 'win32';

/** The server may be the child of a shell or of npx, which passes no signal on. */
function signalAll(pid: number, signal: NodeJS.Signals): void {
  try {
    if (IS_WINDOWS) spawnSync('taskkill', ['/PID', String(pid), '/T', '/F']);
    else process.kill(-pid, signal);
  } catch {
    // All of them have ended.
  }
}

/** Starts a server that speaks MCP on stdin and stdout. Its stderr is ours. */
export async function startStdioUpstream([command = '', ...args]: string[], env: NodeJS.ProcessEnv): Promise<Upstream> {
  const child = spawn(command, args, {
    env,
    stdio: ['pipe', 'pipe', 'inherit'],
    windowsHide: true,
    detached: !IS_WINDOWS,
  });
  await once(child, 'spawn').catch((error: unknown) => {
    throw new CountersignError(
      'bad-config',
      `Cannot start the MCP server (${messageOf(error)}). Check the command after --.`,
    );
  });
  // A server that has stopped reading shows as the end of its output.
  child.stdin.on('error', () => {});
  let signalled = false;
  const closed = once(child, 'close').catch(() => {});
  const closesSoon = (): Promise<boolean> =>
    Promise.race([closed.then(() => true), sleep(backgroundClock, PATIENCE_MS).then(() => false)]);
  const exited = new Promise<number>((resolve) => {
    child.once('exit', (code) => {
      resolve(signalled ? 0 : (code ?? 1));
      // A process that it started may still hold the pipe open.
      setTimeout(() => child.stdout.push(null), PATIENCE_MS).unref();
    });
  });

  return {
    lines: linesOf(child.stdout),
    send: ({ line }) => writeLine(child.stdin, line),
    async close(answered) {
      child.stdin.end();
      await Promise.race([closed, answered]);
      if ((await closesSoon()) || !child.pid) return exited;
      signalled = true;
      signalAll(child.pid, 'SIGTERM');
      await closesSoon();
      signalAll(child.pid, 'SIGKILL');
      return exited;
    },
  };
}
