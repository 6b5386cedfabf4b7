import type { VNode } from 'preact';
import type { Decision } from '../../base/types.ts';
import type { Card } from '../../server/console/protocol.ts';
import { Button, toast } from '../actions.tsx';
import { call } from '../api.ts';
import { go } from '../route.ts';
import { say, whyRefused } from '../words.ts';
import { DraftForm, useDraft } from './draft.tsx';

const SHORTCUTS: Record<string, string> = { approve: 'a', deny: 'd', 'deny-note': 'r' };
const DONE = {
  approve: 'notice.approved',
  deny: 'notice.denied',
  'allow-hour': 'page.allowed-hour',
  'allow-always': 'page.allowed-always',
} as const;

interface Props {
  card: Card;
  moveOn(): void;
  /** Set while the card has cut something that has not been shown. It takes the place of every way to approve. */
  readFirst?(): void;
}

function hintOf({ queued, batched, voted, buttons }: Card): string | false {
  if (queued) return say(batched ? 'page.queued-hint' : 'page.queued');
  if (voted) return say('notice.already-voted');
  return buttons.length === 0 && say('notice.forbidden');
}

/** The buttons of an open request. */
export function Answers({ card, moveOn, readFirst }: Props): VNode {
  const { id, contentHash, buttons, editable = [] } = card;
  const shown = { approvalId: id, contentHash };
  const [draft, setDraft] = useDraft(id);

  async function answer(decision: Decision, note?: string): Promise<void> {
    const result = await call('answer', { ...shown, decision, note });
    if (!result.ok) return toast(whyRefused(result), true);
    toast(say(result.waits ? 'notice.voted' : DONE[decision]));
    setDraft(undefined);
    if (!result.waits) moveOn();
  }

  async function edit(argument: string, value: string): Promise<void> {
    const result = await call('edit', { ...shown, argument, value });
    if (!result.ok) return toast(whyRefused(result), true);
    toast(say('notice.edited'));
    setDraft(undefined);
  }

  if (draft?.argument !== undefined) {
    const { argument } = draft;
    const label = say('edit.label', { argument });
    return <DraftForm id={id} label={label} submit={say('page.save')} send={(value) => edit(argument, value)} />;
  }
  if (draft) {
    const send = (note: string): Promise<void> => answer('deny', note);
    return <DraftForm id={id} label={say('note.label')} submit={say('button.deny')} maxLength={1000} send={send} />;
  }
  const offered = buttons.filter(({ data }) => !readFirst || data.startsWith('deny'));
  const hint = hintOf(card);
  return (
    <>
      {hint && <p class="small">{hint}</p>}
      {readFirst && offered.length < buttons.length && (
        <Button act={readFirst} class="main">
          {say('page.read-first')}
        </Button>
      )}
      {offered.map(({ label, data, style }) => (
        <Button
          key={data}
          class={style ?? 'minor'}
          shortcut={SHORTCUTS[data]}
          act={() => (data === 'deny-note' ? setDraft({ purpose: 'note', text: '' }) : answer(data as Decision))}
        >
          {label}
        </Button>
      ))}
      {editable.map(({ argument, value = '' }) => (
        <Button key={argument} class="minor" act={() => setDraft({ purpose: 'edit', argument, text: value })}>
          {editable.length === 1 ? say('button.edit') : say('button.edit-named', { argument })}
        </Button>
      ))}
      {card.batched && (
        <Button class="minor" act={() => go({ id, params: { review: 'all', file: undefined } })}>
          {say('button.review')}
        </Button>
      )}
    </>
  );
}
