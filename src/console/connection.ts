import type { Status } from '../server/console/protocol.ts';
import { call, SignedOut, signIn } from './api.ts';
import { Cell } from './cell.ts';
import { linkInAddress } from './route.ts';
import { speak } from './words.ts';

const BETWEEN_LOOKS_MS = 300;
const HIDDEN_LOOKS_MS = 3000;
const RETRY_MS = 2000;
/** The daemon holds a watch for 10 seconds at most. */
const WATCH_PATIENCE_MS = 15_000;
const FIRST_PATIENCE_MS = 5000;

export interface Connection {
  /** The last that the daemon said. */
  status?: Status;
  /** Why that may be out of date. */
  problem?: string;
  /** Why the visitor is not let in. */
  outside?: string;
}

export const connection = new Cell<Connection>({});
/** Rises whenever what the page shows may have changed. */
export const changes = new Cell(0);

let following: AbortController | undefined;
let spending: Promise<string | undefined> | undefined;
let clockOffsetMs = 0;

export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Deadlines are by the daemon's clock, which a phone's may not match. */
export const daemonNow = (): number => Date.now() + clockOffsetMs;

export function refresh(): void {
  changes.set(changes.value + 1);
}

export function showOutside(why: string): void {
  following?.abort();
  connection.set({ outside: why });
}

/** Resolves to why the link in the address was refused, if it was. It stays there until the daemon has answered. */
async function spendLink(): Promise<string | undefined> {
  const link = linkInAddress();
  if (!link) return undefined;
  const refusal = await signIn(link).catch((error: Error) => {
    if (error instanceof SignedOut) return error.message;
    throw error;
  });
  history.replaceState(null, '', location.pathname);
  return refusal ?? undefined;
}

function show(status: Status): void {
  speak(status.language);
  clockOffsetMs = status.now - Date.now();
  connection.set({ status });
  if (!document.hidden) refresh();
}

/** A visible page holds a watch open, which makes its owner present. A hidden one only keeps its count. */
async function follow(): Promise<void> {
  following?.abort();
  following = new AbortController();
  const { signal } = following;
  const { hidden } = document;
  const page = crypto.getRandomValues(new Uint32Array(2)).join('-');
  if (!hidden) signal.onabort = () => call('leave', { page }, { keepalive: true }).catch(() => {});
  let seen = -1;
  let linkRefusal: string | undefined;
  while (!signal.aborted) {
    try {
      // Shared, so that a tab that is shown while it signs in does not spend its link twice.
      spending ??= spendLink().finally(() => {
        spending = undefined;
      });
      linkRefusal = await spending;
      const options = { signal, patienceMs: seen < 0 ? FIRST_PATIENCE_MS : WATCH_PATIENCE_MS };
      const status = await (hidden ? call('status', {}, options) : call('watch', { page, seen }, options));
      ({ seen } = status);
      show(status);
      await sleep(hidden ? HIDDEN_LOOKS_MS : BETWEEN_LOOKS_MS);
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof SignedOut) return showOutside(linkRefusal ?? error.message);
      seen = -1;
      connection.set({ status: connection.value.status, problem: (error as Error).message });
      await sleep(RETRY_MS);
    }
  }
}

export function followDaemon(): void {
  addEventListener('hashchange', () => linkInAddress() && follow());
  addEventListener('online', follow);
  document.addEventListener('visibilitychange', follow);
  follow();
}
