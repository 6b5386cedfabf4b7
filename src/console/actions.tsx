import type { ComponentChildren, VNode } from 'preact';
import { createContext } from 'preact';
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { SignedOut } from './api.ts';
import { Cell, useCell } from './cell.ts';
import { refresh, showOutside } from './connection.ts';
import { say } from './words.ts';

const TOAST_MS = 4000;
const FAILURE_MS = 12_000;
const SETTLE_IN_MS = 800;

const toasted = new Cell<{ text: string; failed?: boolean } | undefined>(undefined);
let toastTimer: ReturnType<typeof setTimeout> | undefined;

export function toast(text: string, failed = false): void {
  toasted.set({ text, failed });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toasted.set(undefined), failed ? FAILURE_MS : TOAST_MS);
}

export function Toast(): VNode {
  const { text, failed } = useCell(toasted) ?? {};
  return <output class={failed ? 'toast failed' : 'toast'}>{text}</output>;
}

/** Runs what a person asked for, one thing at a time, and says so if it fails. */
export function useAction(): { busy: boolean; run(action: () => unknown): Promise<void> } {
  const [busy, setBusy] = useState(false);
  const running = useRef(false);
  async function run(action: () => unknown): Promise<void> {
    if (running.current) return;
    running.current = true;
    setBusy(true);
    try {
      await action();
    } catch (error) {
      if (error instanceof SignedOut) showOutside(error.message);
      else toast(say('page.failure.action', { why: (error as Error).message }), true);
    }
    running.current = false;
    setBusy(false);
  }
  return { busy, run: (action) => run(action).then(refresh) };
}

const Unsettled = createContext(false);

/** Briefly ignores its buttons after it has appeared, moved or changed `subject`: a tap just then meant something else. */
export function Steady(props: { subject?: unknown; class?: string; children: ComponentChildren }): VNode {
  const node = useRef<HTMLDivElement>(null);
  const last = useRef({ mark: '', timer: undefined as ReturnType<typeof setTimeout> | undefined });
  const [unsettled, setUnsettled] = useState(true);
  useLayoutEffect(() => {
    // The parent is measured, since a bar that sticks to the screen's edge moves with each scroll.
    const { offsetTop, offsetHeight } = node.current?.parentElement ?? {};
    const mark = JSON.stringify([props.subject, offsetTop, offsetHeight]);
    if (mark === last.current.mark) return;
    clearTimeout(last.current.timer);
    last.current = { mark, timer: setTimeout(() => setUnsettled(false), SETTLE_IN_MS) };
    setUnsettled(true);
  });
  return (
    <div ref={node} class={props.class}>
      <Unsettled.Provider value={unsettled}>{props.children}</Unsettled.Provider>
    </div>
  );
}

interface ButtonProps {
  act(): unknown;
  children: ComponentChildren;
  class?: string;
  shortcut?: string;
  disabled?: boolean;
  pressed?: boolean;
}

/** It is never `disabled` in the browser's sense, which would drop the keyboard's focus. */
export function Button({ act, children, shortcut, disabled, pressed, class: style }: ButtonProps): VNode {
  const { busy, run } = useAction();
  const ignores = useContext(Unsettled) || busy || disabled;
  return (
    <button
      type="button"
      class={style}
      aria-disabled={ignores || undefined}
      aria-keyshortcuts={shortcut}
      aria-pressed={pressed}
      onClick={() => ignores || run(act)}
    >
      {children}
    </button>
  );
}
