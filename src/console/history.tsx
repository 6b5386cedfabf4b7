import type { VNode } from 'preact';
import type { Entry, HistoryFilter } from '../server/console/protocol.ts';
import { Blocks } from './blocks.tsx';
import { useCell } from './cell.ts';
import { LiveCard } from './open/card.tsx';
import { ChoiceFilter, Empty, Problem, SearchField, setFilter } from './parts.tsx';
import { useQuery } from './query.ts';
import { go, type Route, route } from './route.ts';
import { say } from './words.ts';

const STATES = ['approved', 'denied', 'expired', 'cancelled'] as const;
const OUTCOMES = ['succeeded', 'failed', 'never-ran', 'unknown'] as const;
const FILTERS_REST_MS = 10_000;

/** When a day begins for the reader, or the day so many later. */
function startOf(day: string | undefined, daysLater = 0): number | undefined {
  const date = new Date(`${day}T00:00`);
  const start = date.setDate(date.getDate() + daysLater);
  return Number.isNaN(start) ? undefined : Math.max(0, start);
}

function filterOf({ text, person, agent, outcome, from, to, all, cursor }: Route['params']): HistoryFilter {
  return {
    text,
    person,
    agent,
    outcome: [...STATES, ...OUTCOMES].find((each) => each === outcome),
    since: startOf(from),
    until: startOf(to, 1),
    all: Boolean(all),
    cursor: Number(cursor) || undefined,
  };
}

function Filters(): VNode {
  const { params } = useCell(route);
  const { people = [], agents = [] } = useQuery('history-filters', {}, FILTERS_REST_MS).data ?? {};
  const outcomes = [
    ...STATES.map((value) => ({ value, label: say(`state.${value}`) })),
    ...OUTCOMES.map((value) => ({ value, label: say(`outcome.${value}`) })),
  ];
  return (
    <search class="filters many">
      <SearchField />
      <ChoiceFilter name="person" label={say('page.history.person')} options={people} />
      <ChoiceFilter name="agent" label={say('label.agent')} options={agents} />
      <ChoiceFilter name="outcome" label={say('page.history.outcome')} options={outcomes} />
      {(['from', 'to'] as const).map((name) => (
        <label key={name} class="date">
          {say(`page.history.${name}`)}
          <input
            type="date"
            value={params[name] ?? ''}
            onChange={(event) => setFilter(name, event.currentTarget.value)}
          />
        </label>
      ))}
      <label class="tick">
        <input
          type="checkbox"
          checked={Boolean(params.all)}
          onChange={() => setFilter('all', params.all ? '' : 'yes')}
        />
        {say('page.history.all')}
      </label>
    </search>
  );
}

function HistoryRow({ entry: { id, blocks }, open }: { entry: Entry; open: boolean }): VNode {
  function toggle(event: Event): void {
    event.preventDefault();
    go({ id: open ? undefined : id });
  }
  return (
    <details open={open}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a button, and the address says which is open */}
      <summary onClick={toggle}>
        <Blocks blocks={blocks} />
      </summary>
      {open && <LiveCard id={id} />}
    </details>
  );
}

export function HistoryView(): VNode {
  const { id, params } = useCell(route);
  const page = useQuery('history', filterOf(params));
  const { items, next, indexing } = page.data ?? {};
  function turnTo(cursor?: number): void {
    go({ id: undefined, params: { cursor: cursor?.toString() } });
    scrollTo(0, 0);
  }
  return (
    <>
      <Filters />
      <Problem of={page} />
      {indexing && <p class="small">{say('page.indexing')}</p>}
      {id && items && !items.some((entry) => entry.id === id) && <LiveCard key={id} id={id} />}
      {items?.length === 0 && !next && (
        <Empty title={say('page.nothing-found')} hint={params.all ? undefined : say('page.history.hint')} />
      )}
      <ul class="entries" aria-busy={page.stale}>
        {items?.map((entry) => (
          <li key={entry.id}>
            <HistoryRow entry={entry} open={entry.id === id} />
          </li>
        ))}
      </ul>
      <div class="buttons pager">
        {params.cursor && (
          <button type="button" onClick={() => turnTo()}>
            {say('page.history.newest')}
          </button>
        )}
        {next !== undefined && (
          <button type="button" onClick={() => turnTo(next)}>
            {say('page.history.older')}
          </button>
        )}
      </div>
    </>
  );
}
