import type { JsonObject, RunResult } from '../../api/types.ts';
import type { Clock } from '../../base/clock.ts';
import { sleep, systemClock } from '../../base/clock.ts';
import type { Gate } from '../../client/gate.ts';
import type { Lease } from '../../client/lease.ts';
import { refusalText } from '../refusal-text.ts';
import { errorLine, INTERNAL_ERROR, INVALID_REQUEST, readReply, refusalLine, requestKeyOf } from './json-rpc.ts';
import { Parking } from './parking.ts';
import { reportProgress } from './progress.ts';
import type { ToolCall } from './read-message.ts';
import { Ticket } from './ticket.ts';
import type { ToolList } from './tool-list.ts';

const CALL_AGAIN =
  'The call has not run yet: it is still waiting for a person to approve it. Call this tool again with exactly the same ' +
  'arguments to keep waiting. That joins the same request, and the call runs only once.';
const KEEP_FOR_INPUT_MS = 10 * 60_000;

export interface HeldCallsOptions {
  gate: Gate;
  /** The upstream's name, to which grants are bound. */
  server: string;
  /** How long a request is held before the client is told to call again. */
  holdMs: number;
  tools: ToolList;
  clock: Clock;
  toAgent(line: string): void;
  toServer(call: ToolCall): void;
  warn(text: string): void;
}

/** Takes each `tools/call` through its approval to the server's reply. */
export class HeldCalls {
  readonly #options: HeldCallsOptions;
  readonly #waiting = new Map<string, { call: ToolCall; judged: Promise<unknown>; giveUp(): void }>();
  readonly #running = new Map<string, { call: ToolCall; lease: Lease }>();
  readonly #toldToCallAgain = new Parking<Ticket>((ticket) => ticket.withdraw());
  readonly #askedForInput = new Parking<Lease>((lease) => lease.finish('failed'));
  #onAllAnswered?: () => void;
  /** What the daemon is still being told. */
  readonly #reports = new Set<Promise<unknown>>();

  constructor(options: HeldCallsOptions) {
    this.#options = options;
  }

  start(call: ToolCall): void {
    const { gate, server, tools, toAgent } = this.#options;
    const { tool, args, params } = call;
    const key = requestKeyOf(call.id);
    if (this.#waiting.has(key) || this.#running.has(key)) {
      toAgent(errorLine(call.id, INVALID_REQUEST, 'Another call with this id is still open.'));
      return;
    }
    const resumes = params.inputResponses !== undefined || params.requestState !== undefined;
    const lease = resumes ? this.#askedForInput.take([tool, args, params.requestState]) : undefined;
    if (lease) this.#run(call, lease);
    else {
      const joined = this.#toldToCallAgain.take([tool, args]);
      void this.#hold(call, joined ?? new Ticket(gate, { tool, args, server, ...tools.describe(tool) }));
    }
  }

  /** Whether the call was held, so that the server has never heard of it. */
  cancel(key: string): boolean {
    const waiting = this.#waiting.get(key);
    waiting?.giveUp();
    // A server does not answer a cancelled call, so we never learn how far it got.
    this.#finish(key, 'handed-off');
    return waiting !== undefined;
  }

  /** Watches the server's messages for the end of a call. */
  received(line: Buffer): void {
    const reply = this.#running.size > 0 ? readReply(line) : undefined;
    const running = reply && this.#running.get(reply.key);
    if (!running) return;
    if (reply.result?.resultType === 'input_required') {
      const { call, lease } = running;
      this.#running.delete(reply.key);
      const label = [call.tool, call.args, reply.result.requestState];
      this.#askedForInput.put(label, lease, (signal) => sleep(systemClock, KEEP_FOR_INPUT_MS, signal));
    } else this.#finish(reply.key, outcomeOf(reply.result));
  }

  /** Resolves once each call so far has been refused, sent to the server, or put to a person. */
  judged(): Promise<unknown> {
    return Promise.all([...this.#waiting.values()].map(({ judged }) => judged));
  }

  /** Resolves once the server has answered every call that it was sent. */
  answered(): Promise<void> {
    return new Promise((resolve) => {
      this.#onAllAnswered = resolve;
      if (this.#running.size === 0) resolve();
    });
  }

  /** Withdraws every call that has not reached the server. */
  withdrawAll(): void {
    for (const { giveUp } of this.#waiting.values()) giveUp();
    this.#report(this.#toldToCallAgain.clear());
  }

  /** Tells the callers of held calls that the server has stopped. */
  refuseWaiting(): void {
    for (const { call, giveUp } of this.#waiting.values()) {
      giveUp();
      this.#options.toAgent(refusalLine(call, 'The call did not run: the MCP server has stopped.'));
    }
  }

  /** Ends the calls that a stopped server left open, and resolves once the daemon has heard everything. */
  async abandonRunning(): Promise<void> {
    const { toAgent } = this.#options;
    for (const [key, { call }] of this.#running) {
      toAgent(errorLine(call.id, INTERNAL_ERROR, 'The MCP server stopped during the call, and may have acted on it.'));
      this.#finish(key, 'failed');
    }
    await Promise.all([this.#askedForInput.clear(), ...this.#reports]);
  }

  async #hold(call: ToolCall, ticket: Ticket): Promise<void> {
    const { clock, holdMs, toAgent, warn } = this.#options;
    const key = requestKeyOf(call.id);
    let held = true;
    const end = (): void => {
      held = false;
      this.#waiting.delete(key);
      stopTimer();
      stopProgress();
      onEnd();
    };
    const stopProgress = reportProgress(call, ticket.pending, clock, toAgent);
    const stopTimer = clock.after(holdMs, () => {
      end();
      this.#toldToCallAgain.put([call.tool, call.args], ticket, (taken) => ticket.keep(taken));
      toAgent(refusalLine(call, CALL_AGAIN));
    });
    const giveUp = (): void => {
      end();
      this.#report(ticket.withdraw());
    };
    let onEnd = (): void => {};
    const ended = new Promise<void>((resolve) => {
      onEnd = resolve;
    });
    this.#waiting.set(key, { call, giveUp, judged: Promise.race([ticket.pending, ended]) });

    try {
      await ticket.settled;
      const lease = held && (await ticket.claim());
      if (!lease || !held) return;
      end();
      this.#run(call, lease);
    } catch (error) {
      if (!held) return;
      end();
      toAgent(refusalLine(call, refusalText(error, warn)));
    }
  }

  #run(call: ToolCall, lease: Lease): void {
    this.#running.set(requestKeyOf(call.id), { call, lease });
    this.#options.toServer(call);
  }

  #finish(key: string, result: RunResult): void {
    const running = this.#running.get(key);
    this.#running.delete(key);
    if (running) this.#report(running.lease.finish(result));
    if (this.#running.size === 0) this.#onAllAnswered?.();
  }

  #report(report: Promise<unknown>): void {
    this.#reports.add(report);
    void report.then(() => this.#reports.delete(report));
  }
}

function outcomeOf(result: JsonObject | undefined): RunResult {
  if (!result || result.isError === true) return 'failed';
  return result.task !== undefined || result.resultType === 'task' ? 'handed-off' : 'succeeded';
}
