// A large request takes a while to reach the store. One that replaces it must not get there first, and be replaced by it.

import type { Request } from './intake.ts';

/** By agent and `replaces`, the latest request that is still on its way. */
const onTheirWay = new Map<string, Promise<unknown>>();

/** What was taken in of a request, once each earlier one with its `replaces` has been handed on. */
export function inOrder<Taken>({ call, replaces }: Request, taken: Taken | Promise<Taken>): Taken | Promise<Taken> {
  if (replaces === undefined) return taken;
  const key = JSON.stringify([call.scope.tenant, call.scope.agent, replaces]);
  const earlier = onTheirWay.get(key);
  if (!earlier && !(taken instanceof Promise)) return taken;
  const mine = Promise.allSettled([earlier, taken]).then(() => taken);
  const leave = (): void => void (onTheirWay.get(key) === mine && onTheirWay.delete(key));
  onTheirWay.set(key, mine);
  mine.then(leave, leave);
  return mine;
}
