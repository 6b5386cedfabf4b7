// An address is `#/view/id?name=value`. A browser never sends the fragment, so no search lands in an access log.

import { Cell } from './cell.ts';

export const VIEWS = ['open', 'history', 'insights', 'grants', 'status'] as const;

export interface Route {
  view: (typeof VIEWS)[number];
  id?: string;
  params: Record<string, string | undefined>;
}

function read(): Route {
  const [, name, id, query] = /^#\/(\w*)(?:\/([\w-]+))?(?:\?(.*))?$/.exec(location.hash) ?? [];
  const view = VIEWS.find((each) => each === name) ?? 'open';
  return { view, id, params: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = new Cell(read());
addEventListener('popstate', () => route.set(read()));

/** The address of this page with these changes. Parameters are laid over today's, unless the view changes. */
export function addressOf(change: Partial<Route>): string {
  const from = change.view ? { view: change.view, id: undefined, params: {} } : route.value;
  const { view, id } = { ...from, ...change };
  const params = Object.entries({ ...from.params, ...change.params }).filter(([, value]) => value);
  const query = new URLSearchParams(params as string[][]).toString();
  return `#/${view}${id ? `/${id}` : ''}${query && `?${query}`}`;
}

/** `replace` is for a change that Back should not stop at, such as a letter typed into a search. */
export function go(change: Partial<Route>, how: 'push' | 'replace' = 'push'): void {
  const address = addressOf(change);
  if (address !== location.hash) history[`${how}State`](null, '', address);
  route.set(read());
}

/** The secret of a sign-in link, while it is in the address. */
export function linkInAddress(): string | undefined {
  return /^#([^/].*)$/.exec(location.hash)?.[1];
}
