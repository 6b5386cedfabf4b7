import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { baseName } from '../../chat-surface/views/base-name.ts';
import type { Row } from '../../server/console/protocol.ts';
import { call } from '../api.ts';
import { Spans, TimeLeft } from '../blocks.tsx';
import { useCell } from '../cell.ts';
import { ChoiceFilter, Empty, Problem, SearchField, useLimit } from '../parts.tsx';
import { useLive } from '../query.ts';
import { addressOf, go, route } from '../route.ts';
import { say } from '../words.ts';
import { LiveCard } from './card.tsx';
import { Review } from './review.tsx';

/** A search or a filter reads every open request, about 10,000 a second. */
const SEARCH_PATIENCE_MS = 120_000;

const toCard = (id?: string) => ({ id, params: { review: undefined, file: undefined } });

function RowLink({ row, chosen, shortcut }: { row: Row; chosen: boolean; shortcut?: string }): VNode {
  const { id, title, gist, agent, project, expiresAt } = row;
  const origin = [project && baseName(project), agent !== 'default' && agent].filter(Boolean).join(' · ');
  return (
    <a href={addressOf(toCard(id))} aria-current={chosen} aria-keyshortcuts={shortcut} onClick={() => scrollTo(0, 0)}>
      <b>
        <Spans spans={title} />
      </b>
      <small>{expiresAt ? <TimeLeft at={expiresAt} short /> : say('page.queued')}</small>
      <code class="gist">{gist}</code>
      <small class="origin">{origin}</small>
    </a>
  );
}

/**
 * Without a choice in the address it is the first request, which then stays chosen whatever arrives. When the chosen
 * one ends, the next takes its place.
 */
function useChosen(rows: Row[], named?: string): string | undefined {
  const last = useRef<{ id?: string; following: string[] }>({ following: [] });
  const ids = rows.map((row) => row.id);
  const { id: before, following } = last.current;
  const id = named ?? [before, ...following].find((each) => each && ids.includes(each)) ?? ids[0];
  last.current = { id, following: id && ids.includes(id) ? ids.slice(ids.indexOf(id) + 1) : following };
  return id;
}

export function OpenView(): VNode {
  const { id, params } = useCell(route);
  const { text, agent, project, review } = params;
  const [limit, more] = useLimit();
  const isFiltered = Boolean(text || agent || project);
  const input = { text, agent, project, limit };
  const patienceMs = isFiltered ? SEARCH_PATIENCE_MS : undefined;
  const list = useLive(JSON.stringify(input), (signal) => call('open', input, { signal, patienceMs }));
  const { rows = [], agents = [], projects = [] } = list.data ?? {};
  const chosen = useChosen(rows, id);
  const place = rows.findIndex((row) => row.id === chosen);
  const listNode = useRef<HTMLUListElement>(null);
  useEffect(() => {
    // Only a list that scrolls by itself follows the choice. On a phone that would carry the card out of sight.
    const node = listNode.current;
    if (node && node.scrollHeight > node.clientHeight) {
      node.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' });
    }
  }, [chosen]);

  if (list.data && !chosen && !isFiltered) return <Empty title={say('page.open.none')} hint={say('page.open.hint')} />;
  const moveOn = (): void => go(toCard(undefined), 'replace');
  return (
    <>
      <Problem of={list} />
      <div class="split">
        <search class="filters">
          <SearchField />
          <ChoiceFilter name="agent" label={say('label.agent')} options={agents} />
          <ChoiceFilter name="project" label={say('grants.project')} options={projects} />
        </search>
        <div class="chosen">
          {chosen && review && <Review key={chosen} id={chosen} moveOn={moveOn} />}
          {chosen && !review && <LiveCard key={chosen} id={chosen} moveOn={moveOn} />}
          {chosen && <p class="small keys">{say('page.keys')}</p>}
        </div>
        <ul class="rows" ref={listNode} aria-busy={list.stale} aria-label={say('page.open.list')}>
          {rows.map((row, index) => (
            <li key={row.id}>
              <RowLink row={row} chosen={index === place} shortcut={{ 1: 'j', '-1': 'k' }[index - place]} />
            </li>
          ))}
          {list.data?.more && <li>{more}</li>}
          {list.data && rows.length === 0 && (
            <li>
              <Empty title={say(isFiltered ? 'page.nothing-found' : 'page.open.none')} />
            </li>
          )}
        </ul>
      </div>
    </>
  );
}
