import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { CountersignError, messageOf } from '../../base/errors.ts';
import { linesOf, writeLine } from './lines.ts';
import type { Upstream } from './upstream.ts';

// Both steps fit in the time that MCP clients give us before they kill us, which would orphan the server.
const PATIENCE_MS = 1500;

/** Starts a server that speaks MCP on stdin and stdout. Its stderr is ours. */
export async function startStdioUpstream([command = '', ...args]: string[], env: NodeJS.ProcessEnv): Promise<Upstream> {
  const child = spawn(command, args, { env, stdio: ['pipe', 'pipe', 'inherit'], windowsHide: true });
  await once(child, 'spawn').catch((error: unknown) => {
    throw new CountersignError(
      'bad-config',
      `Cannot start the MCP server (${messageOf(error)}). Check the command after --.`,
    );
  });
  // A server that has stopped reading shows as the end of its output.
  child.stdin.on('error', () => {});
  const exited = new Promise<number>((resolve) => {
    child.once('exit', (code) => {
      resolve(child.killed ? 0 : (code ?? 1));
      // A process that it started may still hold the pipe open.
      setTimeout(() => child.stdout.push(null), PATIENCE_MS).unref();
    });
  });

  return {
    lines: linesOf(child.stdout),
    send: ({ line }) => writeLine(child.stdin, line),
    close() {
      child.stdin.end();
      setTimeout(() => child.kill('SIGTERM'), PATIENCE_MS).unref();
      setTimeout(() => child.kill('SIGKILL'), 2 * PATIENCE_MS).unref();
      return exited;
    },
  };
}
