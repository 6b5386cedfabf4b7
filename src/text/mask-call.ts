// Masking megabytes takes seconds, so a large call is masked on a thread of its own.

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Call, Facts } from '../base/types.ts';
import { factsOf } from './facts.ts';
import { ArgumentMasker } from './mask-arguments.ts';

type Maskable = Pick<Call, 'tool' | 'args' | 'display'>;

export interface MaskedCall {
  facts: Facts;
  distinctSecrets?: number;
}

/** The worst call of this size is masked in under a tenth of a second. */
export const LARGE_CALL_CHARS = 256 * 1024;

const THREAD = `
  const { parentPort, workerData } = require('node:worker_threads');
  import(workerData.module).then(({ maskCall }) => parentPort.postMessage(JSON.stringify(maskCall(JSON.parse(workerData.json)))));`;

/** One thread at a time, so that many large calls take no more memory than one. */
let turn: Promise<unknown> = Promise.resolve();

export function maskCall({ tool, args, display }: Maskable): MaskedCall {
  const masker = new ArgumentMasker(args, tool);
  const facts = factsOf(args, display, masker);
  return { facts, distinctSecrets: masker.distinct > 1 ? masker.distinct : undefined };
}

/** Bundled into another program, this module's address is that program's, which must not be run again. */
const IS_OWN_FILE = /\/mask-call\.js$/.test(import.meta.url);

/** Copies the call before it returns, so a later change to its arguments is not shown. */
export function maskLargeCall({ tool, args, display }: Maskable): Promise<MaskedCall> {
  const json = JSON.stringify({ tool, args, display });
  const masking = turn
    .then(async () => {
      if (!IS_OWN_FILE) return undefined;
      const workerData = { module: import.meta.url, json };
      const [masked] = await once(new Worker(THREAD, { eval: true, execArgv: [], workerData }), 'message');
      return JSON.parse(masked);
    })
    // A bad call fails here again, with its own error.
    .catch(() => undefined)
    .then((masked?: MaskedCall) => masked ?? maskCall(JSON.parse(json)));
  turn = masking.then(
    () => {},
    () => {},
  );
  return masking;
}
