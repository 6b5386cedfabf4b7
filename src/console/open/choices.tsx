import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Card } from '../../server/console/protocol.ts';
import { Button, toast, useAction } from '../actions.tsx';
import { call } from '../api.ts';
import { go } from '../route.ts';
import { say, whyRefused } from '../words.ts';
import { DraftForm, useDraft } from './draft.tsx';

interface Props {
  id: string;
  question: NonNullable<Card['question']>;
  moveOn(): void;
}

/** The buttons of a question or a notice. They have none of an approval's colours or keys. */
export function Choices({ id, question, moveOn }: Props): VNode | null {
  const { options, multiple, onlyTells, isNotice } = question;
  const [draft, setDraft] = useDraft(id);
  const [ticked, setTicked] = useState<number[]>([]);
  const { run } = useAction();
  useEffect(() => {
    if (!onlyTells) return;
    // Being seen ends it, so it goes into the address, which keeps it on the screen.
    go({ id }, 'replace');
    run(() => call('notice-seen', { id }));
  }, [id]);

  async function answer(choices: number[], text?: string): Promise<void> {
    const result = await call('answer-question', { id, choices, text });
    if (!result.ok) {
      return toast(result.refusal === 'approval-settled' ? say('notice.answer-late') : whyRefused(result), true);
    }
    toast(say('notice.answer-taken'));
    setDraft(undefined);
    moveOn();
  }

  if (onlyTells) return null;
  if (draft) {
    const label = say('question.prompt.label');
    return (
      <DraftForm
        id={id}
        label={label}
        submit={say('page.send')}
        maxLength={4000}
        send={(text) => answer(ticked, text)}
      />
    );
  }
  const toggle = (index: number): void =>
    setTicked(ticked.includes(index) ? ticked.filter((each) => each !== index) : [...ticked, index].sort());
  return (
    <>
      {options.map((label, index) => (
        <Button
          key={label}
          class="option"
          pressed={multiple ? ticked.includes(index) : undefined}
          act={() => (multiple ? toggle(index) : answer([index]))}
        >
          {index + 1}. <code>{label}</code>
        </Button>
      ))}
      <Button act={() => setDraft({ purpose: 'reply', text: '' })}>
        {say(isNotice ? 'question.reply' : 'question.other')}
      </Button>
      {multiple && (
        <Button act={() => answer(ticked)} disabled={ticked.length === 0}>
          {say('question.done')}
        </Button>
      )}
    </>
  );
}
