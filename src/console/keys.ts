const TYPING_MS = 1500;

/** A key presses the control that names it in `aria-keyshortcuts`, so it can do nothing that a tap could not. */
export function listenForKeys(): void {
  let typedAt = -Infinity;
  addEventListener('keydown', (event) => {
    const { key, target, timeStamp } = event;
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
    else if (!event.repeat) control.click();
  });
}
