import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Button, useAction } from '../actions.tsx';
import { Cell, useCell } from '../cell.ts';
import { go } from '../route.ts';
import { say } from '../words.ts';

/** What someone has begun to type on a card. */
interface Draft {
  purpose: 'note' | 'edit' | 'reply';
  text: string;
  argument?: string;
}

/** By request. They outlive the card's component, so that a look at another view or request loses nothing. */
const drafts = new Cell<Record<string, Draft | undefined>>({});

export function useDraft(id: string): [Draft | undefined, (draft?: Draft) => void] {
  function setDraft(draft?: Draft): void {
    // In the address the card stays on the screen even if it ends, and no other slips under the typist's hands.
    if (draft && !drafts.value[id]) go({ id }, 'replace');
    drafts.set({ ...drafts.value, [id]: draft });
  }
  return [useCell(drafts)[id], setDraft];
}

interface FormProps {
  id: string;
  label: string;
  submit: string;
  maxLength?: number;
  send(text: string): Promise<void>;
}

export function DraftForm({ id, label, submit, maxLength, send }: FormProps): VNode | null {
  const [draft, setDraft] = useDraft(id);
  const { run } = useAction();
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  if (!draft) return null;
  const { text, purpose } = draft;
  const isEdit = purpose === 'edit';
  const isReady = isEdit || text.trim() !== '';

  function onKeyDown(event: KeyboardEvent): void {
    const { key, isComposing, shiftKey, ctrlKey, metaKey } = event;
    const sends = key === 'Enter' && (isEdit ? ctrlKey || metaKey : !shiftKey);
    if (isComposing || (!sends && key !== 'Escape')) return;
    event.preventDefault();
    if (!sends) setDraft(undefined);
    else if (isReady) run(() => send(text));
  }
  return (
    <>
      <label>
        {label}
        <textarea
          ref={field}
          rows={isEdit ? 4 : 2}
          maxLength={maxLength}
          value={text}
          onInput={({ currentTarget }) => setDraft({ ...draft, text: currentTarget.value })}
          onKeyDown={onKeyDown}
        />
      </label>
      <Button act={() => send(text)} class={purpose === 'note' ? 'danger' : undefined} disabled={!isReady}>
        {submit}
      </Button>
      <Button act={() => setDraft(undefined)}>{say('page.back')}</Button>
    </>
  );
}
