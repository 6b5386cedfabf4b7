import { useEffect, useState } from 'preact/hooks';
import type { Api, Input, Output } from '../server/console/protocol.ts';
import { call, SignedOut } from './api.ts';
import { changes, showOutside, sleep } from './connection.ts';

/** A page rests this many times as long as its last query took, so that a slow one cannot keep the daemon busy. */
const REST_FACTOR = 2;
const LONGEST_REST_MS = 2000;

export interface Loaded<T> {
  data?: T;
  /** Why the last try failed. */
  problem?: string;
  /** The data are still those of an earlier key. */
  stale?: boolean;
}

/** Loads when `key` changes, and again after each change at the daemon, but at most once in `restMs`. */
export function useLive<T>(key: string, load: (signal: AbortSignal, last?: T) => Promise<T>, restMs = 0): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T> & { key?: string }>({});
  useEffect(() => {
    const ended = new AbortController();
    const { signal } = ended;
    let data: T | undefined;
    let due = false;
    let running = false;
    async function run(): Promise<void> {
      due = true;
      if (running) return;
      running = true;
      while (due && !signal.aborted) {
        due = false;
        const began = Date.now();
        let problem: string | undefined;
        try {
          data = await load(signal, data);
        } catch (error) {
          if (error instanceof SignedOut) showOutside(error.message);
          problem = (error as Error).message;
        }
        if (!signal.aborted) setLoaded({ key, data, problem });
        await sleep(Math.max(problem ? 0 : restMs, Math.min(LONGEST_REST_MS, REST_FACTOR * (Date.now() - began))));
      }
      running = false;
    }
    const stopListening = changes.listen(run);
    run();
    return () => {
      stopListening();
      ended.abort();
    };
  }, [key]);
  return { ...loaded, stale: loaded.key !== key };
}

export function useQuery<Name extends keyof Api>(name: Name, input: Input<Name>, restMs = 0): Loaded<Output<Name>> {
  return useLive(JSON.stringify([name, input]), (signal) => call(name, input, { signal }), restMs);
}
