// What several views have in common.

import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Option } from '../server/console/protocol.ts';
import { useCell } from './cell.ts';
import { connection } from './connection.ts';
import { go, route } from './route.ts';
import { say } from './words.ts';

const TYPING_MS = 200;
const FIRST_LISTED = 50;
const MOST_LISTED = 1000;

/** A filter lives in the address, and changing one lets go of the chosen request. */
export function setFilter(name: string, value: string): void {
  go({ id: undefined, params: { [name]: value, cursor: undefined, review: undefined } }, 'replace');
}

export function SearchField(): VNode {
  const value = useCell(route).params.text ?? '';
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      setFilter('text', typed);
      setTyped(undefined);
    }, TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <input
      type="search"
      maxLength={200}
      placeholder={say('page.search')}
      aria-label={say('page.search')}
      aria-keyshortcuts="/"
      value={typed ?? value}
      onInput={({ currentTarget }) => setTyped(currentTarget.value)}
    />
  );
}

export function ChoiceFilter({ name, label, options }: { name: string; label: string; options: Option[] }): VNode {
  const value = useCell(route).params[name] ?? '';
  const all = !value || options.some((each) => each.value === value) ? options : [{ value, label: value }, ...options];
  return (
    <select aria-label={label} value={value} onChange={({ currentTarget }) => setFilter(name, currentTarget.value)}>
      <option value="">{label}</option>
      {all.map((each) => (
        <option key={each.value} value={each.value}>
          {each.label}
        </option>
      ))}
    </select>
  );
}

/** How many entries to ask for, and the button that asks for more. */
export function useLimit(): [number, VNode] {
  const [limit, setLimit] = useState(FIRST_LISTED);
  const button = (
    <button type="button" class="more" onClick={() => setLimit(Math.min(MOST_LISTED, 2 * limit))}>
      {say('page.more')}
    </button>
  );
  return [limit, limit < MOST_LISTED ? button : <p class="small">{say('page.no-more', { count: limit })}</p>];
}

/** "Nothing here" is only said while the page can know it. */
export function Empty({ title, hint }: { title: string; hint?: string }): VNode {
  const { problem } = useCell(connection);
  return (
    <p class="empty">
      {problem ? say('page.cannot-tell') : title}
      {!problem && hint && <small>{hint}</small>}
    </p>
  );
}

/** Why a view could not be loaded, unless the banner says so already. */
export function Problem({ of }: { of: { problem?: string } }): VNode | null {
  const offline = useCell(connection).problem;
  return of.problem && !offline ? (
    <p class="banner" role="alert">
      {of.problem}
    </p>
  ) : null;
}
