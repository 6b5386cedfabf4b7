const TYPING_MS = 1500;
/** These answer a request, but only if no other key follows so soon: "api" typed beside the search must not approve. */
const ANSWERS = { keys: ['a', 'd'], afterMs: 500 };

/** A key presses the control that names it in `aria-keyshortcuts`, so it can do nothing that a tap could not. */
export function listenForKeys(): void {
  let typedAt = -Infinity;
  let answering: ReturnType<typeof setTimeout> | undefined;
  addEventListener('keydown', (event) => {
    const { key, target, timeStamp } = event;
    if (answering && !event.repeat) {
      clearTimeout(answering);
      answering = undefined;
      typedAt = timeStamp;
    }
    if (key.length > 1 || event.ctrlKey || event.metaKey || event.altKey) return;
    const scope = document.querySelector('dialog[open]') ?? document;
    const control = scope.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
    const isInField = (target as Element).matches('input, textarea, select');
    // Someone whose field has just gone, or never had the focus, is typing words. Those must answer nothing.
    if (isInField || !control || timeStamp - typedAt < TYPING_MS) {
      typedAt = timeStamp;
      return;
    }
    event.preventDefault();
    if (control.matches('input')) control.focus();
    else if (event.repeat || control.matches('[aria-disabled]')) return;
    else if (!ANSWERS.keys.includes(key)) control.click();
    else {
      answering = setTimeout(() => {
        answering = undefined;
        // It is the button that was there at the key, or none. A card that has changed since ignores it for longer.
        if (control.isConnected) control.click();
      }, ANSWERS.afterMs);
    }
  });
}
