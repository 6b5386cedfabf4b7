// The door for MCP: it relays between an agent and a server, and holds each tool call until it is approved.

import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { sleep } from '../../base/clock.ts';
import type { Questioner } from '../../client/questions.ts';
import { ASK_USER, AskUser } from './ask-user.ts';
import { HeldCalls, type HeldCallsOptions } from './held-calls.ts';
import { cancelledBy, type Message } from './json-rpc.ts';
import { linesOf, writeLine } from './lines.ts';
import { MAX_LINE_BYTES, readMessage, type ToolCall } from './read-message.ts';
import type { Upstream } from './upstream.ts';

export interface ProxyOptions extends Omit<HeldCallsOptions, 'toAgent' | 'toServer'> {
  upstream: Upstream;
  /** With it, the proxy also serves `ask_user`. */
  questioner?: Questioner;
  /** The client's side. */
  input: Readable;
  output: Writable;
  /** Ends the proxy as if the client had gone. */
  signal: AbortSignal;
}

/** Relays messages both ways and holds only `tools/call`. Resolves to an exit code once either side has gone. */
export async function runProxy({ upstream, input, output, signal, ...options }: ProxyOptions): Promise<number> {
  const { tools, questioner, clock, holdMs } = options;
  const toAgent = (line: string): void => void writeLine(output, line);
  const askUser = questioner && new AskUser({ ...options, questioner, toAgent });
  const calls = new HeldCalls({
    ...options,
    toAgent,
    toServer: (call) => void upstream.send(call),
  });

  async function passOn(message: Message): Promise<void> {
    const cancelled = cancelledBy(message);
    if (cancelled !== undefined && (askUser?.cancel(cancelled) || calls.cancel(cancelled))) return;
    askUser?.sent(message);
    tools.sent(message);
    await upstream.send(message);
  }

  function take(call: ToolCall): void {
    if (askUser && call.tool === ASK_USER.name) void askUser.start(call);
    else if (upstream.toolless) void upstream.send(call);
    else calls.start(call);
  }

  async function relayAgent(): Promise<void> {
    for await (const line of linesOf(input, MAX_LINE_BYTES)) {
      const incoming = readMessage(line);
      if (incoming.kind === 'call') take(incoming.call);
      else if (incoming.kind === 'other') await passOn(incoming.message);
      else if (incoming.kind === 'refused') await writeLine(output, incoming.reply);
    }
  }

  async function relayServer(): Promise<void> {
    for await (const line of upstream.lines) {
      // Written first, so that the client never waits for our reading of it.
      const written = writeLine(output, askUser?.amend(line) ?? line);
      tools.received(line);
      calls.received(line);
      await written;
    }
  }

  output.on('error', () => input.destroy());
  // A broken pipe is one more way for a side to go.
  const agentGone = relayAgent().catch(() => {});
  const serverGone = relayServer().catch(() => {});
  const stopped = signal.aborted ? undefined : once(signal, 'abort');
  // A client may close its side and still read, as in a pipe. What needs no person is then still answered.
  await Promise.race([agentGone.then(() => calls.judged()), serverGone.then(() => calls.refuseWaiting()), stopped]);

  input.destroy();
  calls.withdrawAll();
  const patience = new AbortController();
  const answered = Promise.race([calls.answered(), serverGone, stopped, sleep(clock, holdMs, patience.signal)]);
  const [exitCode] = await Promise.all([upstream.close(answered), serverGone, askUser?.withdrawAll()]);
  patience.abort();
  await calls.abandonRunning();
  return exitCode;
}
