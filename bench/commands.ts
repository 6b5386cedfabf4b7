import { execFile, spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { BIN, stop } from './support.ts';

type Env = Record<string, string>;

/** Runs Node with only the given variables. Resolves to its output, and rejects if it fails. */
export function node(args: string[], env: Env = {}, stdin = ''): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(process.execPath, args, { env, maxBuffer: 2 ** 30 }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin?.on('error', () => {}).end(stdin);
  });
}

export function cli(args: string[], env?: Env, stdin?: string): Promise<string> {
  return node([BIN, ...args], env, stdin);
}

export interface Serving {
  url: string;
  pid: number;
  readyMs: number;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** The real `serve`, once it listens. */
export function serve(cwd: string, env: Env): Promise<Serving> {
  const start = performance.now();
  const child = spawn(process.execPath, [BIN, 'serve'], { cwd, env, stdio: ['ignore', 'ignore', 'pipe'] });
  process.once('exit', () => child.kill());
  return new Promise((resolve, reject) => {
    let log = '';
    child.once('exit', () => reject(new Error(`serve exited:\n${log}`)));
    child.stderr.on('data', (text) => {
      log = (log + text).slice(-4000);
      const url = /Listening on (http:[\w/.:]+)/.exec(log)?.[1];
      if (url)
        resolve({
          url,
          pid: child.pid ?? 0,
          readyMs: performance.now() - start,
          stop: (signal) => stop(child, signal),
        });
    });
  });
}

/** A client of a real MCP server: with `proxyOptions`, through our proxy. */
export async function mcpClient(env: Env, proxyOptions?: string[]): Promise<Client> {
  const server = [
    createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js'),
    'stdio',
  ];
  const args = proxyOptions ? [BIN, 'mcp', ...proxyOptions, '--', process.execPath, ...server] : server;
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }));
  return client;
}

/** Signs in to the console, by a text that holds a link to it. */
export async function signIn(
  url: string,
  withLink: string,
): Promise<(name: string, body?: object) => Promise<unknown>> {
  let session: string | undefined;
  const call = async (name: string, body = {}): Promise<{ session?: string }> => {
    const headers = { authorization: `Bearer ${session}`, origin: url, 'content-type': 'application/json' };
    const response = await fetch(`${url}/console/api/${name}`, { method: 'POST', headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  ({ session } = await call('sign-in', { link: /#([\w-]+)/.exec(withLink)?.[1] }));
  return call;
}
