import { writeSync } from 'node:fs';
import { CountersignError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/types.ts';
import { readText } from '../../client/pool.ts';
import { agentNamed, senderOf } from '../../integrations/hooks/agents/index.ts';
import { Deadline, OUT_OF_TIME } from '../../integrations/hooks/deadline.ts';
import { parsePayload } from '../../integrations/hooks/payload.ts';
import { type DaemonOptions, decide, denialFor, takeNote } from '../../integrations/hooks/respond.ts';
import type { HookResponse } from '../../integrations/hooks/types.ts';

// Timers cannot be set much further ahead.
export const LONGEST_TIMEOUT_SEC = 20 * 24 * 60 * 60;

// The daemon takes a call of 4 MiB. An event may repeat it, and carry its result too.
const LARGEST_EVENT_BYTES = 16 * 1024 * 1024;

export interface HookOptions extends DaemonOptions {
  /** How long the agent lets this hook run: seconds, or a duration. */
  timeout?: string;
  /** `on`: the agent's own prompt may answer too. */
  keyboard?: string;
}

const FLAGS = new Map<string, keyof HookOptions>([
  ['--timeout', 'timeout'],
  ['--keyboard', 'keyboard'],
  ['--url', 'url'],
  ['--data-dir', 'dataDir'],
  ['--key-file', 'keyFile'],
]);

/**
 * `countersign hook <agent>`: answers the event on stdin, then ends the process with exit code 0. An agent lets a call
 * through when its hook crashes or is slow, so whatever goes wrong, options given as argv included, becomes a denial.
 */
export async function hook(name: string, given: HookOptions | string[], onAllowed?: () => void): Promise<never> {
  let agent = agentNamed(name);
  let payload: JsonObject = {};
  let wantsResponse = true;

  function print(output: object | undefined): never {
    if (output) writeSync(1, `${JSON.stringify(output)}\n`);
    process.exit(0);
  }

  function end(response: HookResponse): never {
    if (response.decision === 'allow') onAllowed?.();
    return print(wantsResponse ? agent.answer(response, payload) : agent.noOpinion);
  }

  async function startDeadline({ timeout = String(agent.defaultTimeoutSec) }: HookOptions): Promise<Deadline> {
    const deadline = new Deadline(1000 * (await secondsOf(timeout)));
    deadline.atLastMoment(() => end({ decision: 'deny', reason: OUT_OF_TIME }));
    return deadline;
  }

  process.on('uncaughtException', (error) => end(denialFor(error)));
  try {
    const options = Array.isArray(given) ? parseOptions(given) : given;
    let deadline = await startDeadline(options);

    payload = parsePayload(await readEvent());
    agent = senderOf(payload, agent);
    const isBorrowed = agent.name !== name;
    // An agent that borrows another's hook still stops waiting at its own limit.
    if (isBorrowed) deadline = await startDeadline(options);
    const event = agent.read(payload, process.env);
    const context = { ...options, agent, deadline, isBorrowed, installation: `${name} ${options.timeout}` };
    if (event.type === 'before') {
      return end(await decide(event, context, agent.ownPrompt?.(payload, process.env, options.keyboard === 'on')));
    }
    wantsResponse = false;
    const reply = await takeNote(event, context);
    return print(reply === undefined ? agent.noOpinion : agent.goOn(reply));
  } catch (error) {
    return end(denialFor(error));
  }
}

/** Not synchronous: an input that never ends must not keep the deadline from firing. */
function readEvent(): Promise<string> {
  const { stdin } = process;
  // Left for the exit to close. Node would set up stderr to do so, which takes a noticeable share of a hook's time.
  stdin.once('end', () => Object.assign(stdin, { destroyed: true }));
  return readText(stdin, LARGEST_EVENT_BYTES);
}

/** By hand, since even the parser in node:util takes a noticeable share of a hook's time to load. */
function parseOptions(args: string[]): HookOptions {
  const words = args.flatMap((arg) => /^(--[^=]+)=(.*)$/s.exec(arg)?.slice(1) ?? arg);
  const options: HookOptions = {};
  for (let index = 0; index < words.length; index += 2) {
    const name = FLAGS.get(words[index] ?? '');
    if (name === undefined || index + 1 === words.length) {
      throw new CountersignError('bad-config', `A hook takes only ${[...FLAGS.keys()].join(', ')}, each with a value.`);
    }
    options[name] = words[index + 1];
  }
  return options;
}

async function secondsOf(timeout: string): Promise<number> {
  const seconds = Number(timeout) || ((await import('../../base/duration.ts')).parseDuration(timeout) ?? 0) / 1000;
  if (seconds > 0) return Math.min(seconds, LONGEST_TIMEOUT_SEC);
  throw new CountersignError('bad-config', 'Write --timeout in seconds, or as a duration such as 10m.');
}
