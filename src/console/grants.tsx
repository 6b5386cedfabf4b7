import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button, Steady, toast } from './actions.tsx';
import { call } from './api.ts';
import { Blocks } from './blocks.tsx';
import { Empty, Problem, useLimit } from './parts.tsx';
import { useQuery } from './query.ts';
import { say } from './words.ts';

async function revoke(ids: string[]): Promise<void> {
  const { revoked } = await call('revoke', { ids });
  toast(say(revoked > 0 ? 'notice.revoked' : 'notice.already-revoked'));
}

export function GrantsView(): VNode {
  const [limit, more] = useLimit();
  const grants = useQuery('grants', { limit });
  const [ticked, setTicked] = useState<string[]>([]);
  if (!grants.data) return <Problem of={grants} />;
  const { items } = grants.data;
  if (items.length === 0) return <Empty title={say('page.grants.none')} hint={say('page.grants.hint')} />;
  const ids = items.map(({ id }) => id);
  const selected = ids.filter((id) => ticked.includes(id));
  const isAll = selected.length === ids.length;
  const toggle = (id: string): void =>
    setTicked(ticked.includes(id) ? ticked.filter((one) => one !== id) : [...ticked, id]);
  return (
    <>
      <Problem of={grants} />
      <div class="row toolbar">
        <label class="tick">
          <input type="checkbox" checked={isAll} onChange={() => setTicked(isAll ? [] : ids)} />
          {say('page.grants.select-all')}
        </label>
        <Button class="danger" disabled={selected.length === 0} act={() => revoke(selected)}>
          {say('page.grants.revoke-selected')}
        </Button>
      </div>
      <ul class="entries">
        {items.map(({ id, blocks }) => (
          <li key={id} class="row grant">
            <input type="checkbox" aria-labelledby={id} checked={ticked.includes(id)} onChange={() => toggle(id)} />
            <div id={id} class="grow">
              <Blocks blocks={blocks} />
            </div>
            <Steady>
              <Button class="danger" act={() => revoke([id])}>
                {say('button.revoke')}
              </Button>
            </Steady>
          </li>
        ))}
      </ul>
      {grants.data.more && more}
    </>
  );
}
