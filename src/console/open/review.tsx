import type { VNode } from 'preact';
import type { Output } from '../../server/console/protocol.ts';
import { Button, Steady, toast } from '../actions.tsx';
import { call } from '../api.ts';
import { Blocks, Sections } from '../blocks.tsx';
import { Problem } from '../parts.tsx';
import { useLive } from '../query.ts';
import { go } from '../route.ts';
import { say } from '../words.ts';

/** The requests of one queue. The list is loaded once, so that nothing joins it after it has been read. */
export function Review({ id, moveOn }: { id: string; moveOn(): void }): VNode {
  const loaded = useLive<Output<'review'>>(id, async (signal, last) => last ?? call('review', { id }, { signal }));
  if (!loaded.data) return <Problem of={loaded} />;
  const { parts, listed = [] } = loaded.data;

  async function answer(decision: 'approve' | 'deny'): Promise<void> {
    const { results, waits } = await call('answer-all', { listed, decision });
    if (results.some(({ ok }) => !ok)) toast(say('notice.batch-partly'), true);
    else
      toast(say(decision === 'deny' ? 'notice.batch-denied' : waits ? 'notice.batch-voted' : 'notice.batch-approved'));
    moveOn();
  }
  return (
    <article class="panel card tone-open">
      {parts.length === 0 && <p>{say('page.no-review')}</p>}
      {parts.length > 1 && <h2>{say('batch.title', { count: listed.length })}</h2>}
      {parts.map(({ blocks, files }) => (
        <div class="part">
          {files.map(({ name, sections }) => (
            <Sections key={name} sections={sections} />
          ))}
          <Blocks blocks={blocks} />
        </div>
      ))}
      <Steady class="actions">
        {listed.length > 0 && (
          <>
            <Button class="positive" act={() => answer('approve')}>
              {say('button.approve-all')}
            </Button>
            <Button class="danger" act={() => answer('deny')}>
              {say('button.deny-all')}
            </Button>
          </>
        )}
        <Button class="minor" act={() => go({ params: { review: undefined } }, 'replace')}>
          {say('page.back')}
        </Button>
      </Steady>
    </article>
  );
}
