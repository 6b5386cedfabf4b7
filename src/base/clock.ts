export interface Clock {
  now(): number;
  /** Calls back once, after `ms`. Returns a function that cancels. */
  after(ms: number, callback: () => void): () => void;
}

// Node fires a longer timer at once. Whoever is woken early looks at the time and sleeps again.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, Math.min(Math.max(ms, 0), LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  },
};
