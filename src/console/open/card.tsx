import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Card } from '../../server/console/protocol.ts';
import { Button, Steady, Toast } from '../actions.tsx';
import { call } from '../api.ts';
import { Blocks, Sections } from '../blocks.tsx';
import { useCell } from '../cell.ts';
import { Problem } from '../parts.tsx';
import { useLive } from '../query.ts';
import { go, route } from '../route.ts';
import { say } from '../words.ts';
import { Answers } from './answers.tsx';
import { Choices } from './choices.tsx';
import { useDraft } from './draft.tsx';

function FullScreen({ card, children }: { card: Card; children: ComponentChildren }): VNode {
  const node = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    node.current?.showModal();
    // So that the arrow keys and the space bar scroll.
    node.current?.querySelector('section')?.focus();
  }, []);
  const close = (): void => go({ params: { file: undefined } }, 'replace');
  return (
    <dialog ref={node} aria-label={say('page.whole')} onClose={close}>
      <div class="bar">
        <Blocks blocks={card.blocks.slice(0, 1)} />
        <button type="button" onClick={close}>
          {say('page.close')}
        </button>
      </div>
      {children}
      <Toast />
    </dialog>
  );
}

function CardView({ card, moveOn }: { card: Card; moveOn?(): void }): VNode {
  const { id, blocks, files, contentHash } = card;
  const { params } = useCell(route);
  const file = files.find(({ name }) => name === params.file);
  const show = (name?: string): void => go({ id, params: { file: name } });
  const [draft] = useDraft(id);
  // An edit changes the hash, and what was read before it no longer counts.
  const [readHash, setReadHash] = useState<string>();
  if (file && file === files[0] && readHash !== contentHash) setReadHash(contentHash);
  const unread = files[0]?.name.endsWith('.txt') && readHash !== contentHash;

  const actions = moveOn && (
    <Steady class="actions" subject={[contentHash, card.open, draft?.purpose, Boolean(file)]}>
      {!card.open ? (
        <Button act={moveOn}>{say('grants.next')}</Button>
      ) : card.question ? (
        <Choices id={id} question={card.question} moveOn={moveOn} />
      ) : (
        <Answers card={card} moveOn={moveOn} readFirst={unread ? () => show(files[0]?.name) : undefined} />
      )}
    </Steady>
  );
  return (
    <article class={`panel card tone-${card.tone}`}>
      <Blocks blocks={blocks.slice(0, 1)} />
      {files.map(({ name }) => (
        <button key={name} type="button" class="file" onClick={() => show(name)}>
          {say('page.show-file', { name })}
        </button>
      ))}
      <Blocks blocks={blocks.slice(1)} />
      {!card.open && (
        <p class="small">
          {say('page.id')} <code>{id}</code>
        </p>
      )}
      {file ? (
        <FullScreen card={card}>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a box that scrolls must take the keyboard's focus */}
          <section class="whole" tabIndex={0} aria-label={file.name}>
            <Sections sections={file.sections} />
          </section>
          {actions}
        </FullScreen>
      ) : (
        actions
      )}
    </article>
  );
}

/** A request as it stands, open or ended. Without `moveOn` it is only to be read. */
export function LiveCard({ id, moveOn }: { id: string; moveOn?(): void }): VNode {
  const loaded = useLive<Card | undefined>(
    id,
    async (signal, last) => (await call('card', { id, known: last?.stamp }, { signal })).card ?? last,
  );
  return loaded.data ? <CardView card={loaded.data} moveOn={moveOn} /> : <Problem of={loaded} />;
}
