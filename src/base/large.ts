// Keeps a large call from holding the event loop: its heavy work goes to a thread, or takes a turn of the loop by itself.

import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { CountersignError, type ErrorCode } from './errors.ts';

/** The worst text of this size is masked, or drawn, in under a tenth of a second. */
export const LARGE_CHARS = 256 * 1024;
/** What a value costs beside its text. */
const VALUE_CHARS = 4;
const THREAD_IDLE_MS = 5000;

/** Reads no more of the data than it takes to tell. */
export function isLarge(data: unknown): boolean {
  let chars = 0;
  const exceeds = (value: unknown): boolean => {
    chars += VALUE_CHARS + (typeof value === 'string' ? value.length : 0);
    if (chars > LARGE_CHARS || typeof value !== 'object' || value === null) return chars > LARGE_CHARS;
    if (Array.isArray(value)) return value.some(exceeds);
    return Object.keys(value).some((key) => exceeds(key) || exceeds(Reflect.get(value, key)));
  };
  return exceeds(data);
}

let lastInLine: Promise<void> = Promise.resolve();

/** Resolves in a turn of the event loop that no other caller gets, so that sockets are served between any two. */
export function letOthersIn(): Promise<void> {
  // The first may still fall in this turn.
  lastInLine = lastInLine.then(() => setImmediate()).then(() => setImmediate());
  return lastInLine;
}

const THREAD = `
  const { parentPort } = require('node:worker_threads');
  parentPort.on('message', async ({ module, name, input }) => {
    const work = (await import(module))[name];
    try {
      parentPort.postMessage({ output: work(input) });
    } catch (error) {
      if (error.name !== 'CountersignError') throw error;
      parentPort.postMessage({ refusal: { code: error.code, message: error.message } });
    }
  });`;

type Reply<Output> = { output: Output } | { refusal: { code: ErrorCode; message: string } };

/** Bundled into another program, a module's address is that program's, which must not be run again. */
const HAS_OWN_FILES = /\/base\/large\.js$/.test(import.meta.url);

let thread: Worker | undefined;
let idle: NodeJS.Timeout | undefined;
let lastJob: Promise<unknown> = Promise.resolve();

function endThread(): void {
  void thread?.terminate();
  thread = undefined;
}

/** Undefined if no thread can do it. */
async function askThread<Output>(job: object): Promise<Reply<Output> | undefined> {
  clearTimeout(idle);
  try {
    thread ??= new Worker(THREAD, { eval: true, execArgv: [] });
    thread.ref();
    thread.postMessage(job);
    const [reply] = await once(thread, 'message');
    thread.unref();
    idle = setTimeout(endThread, THREAD_IDLE_MS).unref();
    return reply;
  } catch {
    endThread();
    return undefined;
  }
}

/**
 * Runs a pure function, which the module at this address exports, on a thread. Jobs take turns, so that many large calls
 * take no more memory than one. The input must stay as it is until the job is done.
 * The thread finds the function by its name, so knip sees no use of the export: give it the tag `offThread`.
 */
export function offThread<Input, Output>(
  module: string,
  work: (input: Input) => Output,
  input: Input,
): Promise<Output> {
  const job = lastJob.then(async () => {
    const reply = HAS_OWN_FILES ? await askThread<Output>({ module, name: work.name, input }) : undefined;
    if (!reply) return work(input);
    if ('refusal' in reply) throw new CountersignError(reply.refusal.code, reply.refusal.message);
    return reply.output;
  });
  lastJob = job.then(
    () => {},
    () => {},
  );
  return job;
}
