import type { VNode } from 'preact';
import type { Entry } from '../server/console/protocol.ts';
import { Blocks } from './blocks.tsx';
import { useCell } from './cell.ts';
import { LiveCard } from './open/card.tsx';
import { Empty, Problem, SearchField } from './parts.tsx';
import { useQuery } from './query.ts';
import { go, route } from './route.ts';
import { say } from './words.ts';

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
  const page = useQuery('history', { text: params.text, cursor: Number(params.cursor) || undefined });
  const { items, next } = page.data ?? {};
  function turnTo(cursor?: number): void {
    go({ id: undefined, params: { cursor: cursor?.toString() } });
    scrollTo(0, 0);
  }
  return (
    <>
      <search class="filters">
        <SearchField />
      </search>
      <Problem of={page} />
      {id && items && !items.some((entry) => entry.id === id) && <LiveCard key={id} id={id} />}
      {items?.length === 0 && !next && <Empty title={say('page.nothing-found')} />}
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
