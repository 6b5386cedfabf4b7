import { validateHeaderName, validateHeaderValue } from 'node:http';
import { systemClock } from '../../base/clock.ts';
import { DURATION_HINT, parseDuration } from '../../base/duration.ts';
import { CountersignError } from '../../base/errors.ts';
import { connect } from '../../client/index.ts';
import { onInterruption } from '../../integrations/interruption.ts';
import { withoutOurSecrets } from '../../integrations/mcp/environment.ts';
import { noUpstream } from '../../integrations/mcp/no-upstream.ts';
import { runProxy } from '../../integrations/mcp/proxy.ts';
import { nameOfCommand, nameOfUrl } from '../../integrations/mcp/server-name.ts';
import { startStdioUpstream } from '../../integrations/mcp/stdio-upstream.ts';
import { ToolList } from '../../integrations/mcp/tool-list.ts';
import type { Upstream } from '../../integrations/mcp/upstream.ts';
import { warnOnStderr as warn } from '../../integrations/refusal-text.ts';

// Most clients give up after 60 s, and a call approved at the last moment still has to run.
const DEFAULT_HOLD = '45s';

export interface McpOptions {
  /** A Streamable HTTP server, in place of a command. */
  url?: string;
  /** Each `Name: value`, sent to that server. */
  header?: string[];
  /** What cards and grants call the server. */
  name?: string;
  /** How long a call is held before the client is told to call again. */
  hold?: string;
  /** Also serve `ask_user`. */
  ask?: boolean;
}

/** `countersign mcp`: serves MCP on stdio in front of another server. Resolves to the exit code. */
export async function mcp(argv: string[], options: McpOptions = {}): Promise<number> {
  const holdMs = parseDuration(options.hold ?? DEFAULT_HOLD);
  if (!holdMs) throw usage(`--hold needs a time above zero: ${DURATION_HINT}.`);
  if (options.name?.trim() === '') throw usage('--name is empty. Give the server a name, or leave the option out.');

  const gate = connect();
  const tools = new ToolList();
  const { upstream, defaultName } = await openUpstream(argv, options, tools);
  const stop = new AbortController();
  onInterruption(() => stop.abort());
  const { stdin: input, stdout: output } = process;
  const server = options.name ?? defaultName();
  return runProxy({
    gate,
    questioner: options.ask ? gate : undefined,
    upstream,
    server,
    tools,
    holdMs,
    clock: systemClock,
    input,
    output,
    warn,
    signal: stop.signal,
  });
}

async function openUpstream(
  argv: string[],
  { url, header = [], ask }: McpOptions,
  tools: ToolList,
): Promise<{ upstream: Upstream; defaultName(): string }> {
  if (ask && url === undefined && argv.length + header.length === 0)
    return { upstream: noUpstream(), defaultName: () => 'countersign' };
  if ((url === undefined) === !argv[0]) {
    throw usage(
      'Name one server: `countersign mcp -- COMMAND` or `countersign mcp --url URL`. With `--ask` you need none.',
    );
  }
  const env = withoutOurSecrets(process.env);
  if (url === undefined) {
    if (header.length > 0) throw usage('--header goes with --url. A command takes its settings from the environment.');
    return {
      upstream: await startStdioUpstream(argv, env),
      defaultName: () => nameOfCommand(argv, process.cwd(), env),
    };
  }
  const address = parseAddress(url);
  const headers = Object.fromEntries(header.map((text) => parseHeader(text, env)));
  const { HttpUpstream } = await import('../../integrations/mcp/http-upstream.ts');
  return { upstream: new HttpUpstream(address, headers, tools, warn), defaultName: () => nameOfUrl(address, headers) };
}

function parseAddress(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw usage('--url must start with https:// or http://.');
  if (url.username || url.password) throw usage('--url cannot hold a password. Send an Authorization --header.');
  return url;
}

/** A variable in the value is read from the environment, which keeps a token out of the process list. */
function parseHeader(text: string, env: NodeJS.ProcessEnv): [string, string] {
  const colon = text.indexOf(':');
  const name = text.slice(0, Math.max(colon, 0)).trim().toLowerCase();
  const value = text.slice(colon + 1).replaceAll(/\$\{(\w+)\}/g, (_, variable: string) => {
    if (env[variable]) return env[variable];
    throw usage(`--header names ${variable}, which is not set or is one of countersign's own.`);
  });
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value.trim());
  } catch {
    throw usage("Write each --header on one line, as 'Name: value'.");
  }
  return [name, value.trim()];
}

function usage(message: string): CountersignError {
  return new CountersignError('bad-request', message);
}
