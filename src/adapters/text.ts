/** Starts the id of each button and modal of ours, which sets them apart on a user's own bot. */
export const ID_PREFIX = 'countersign:';

/** Cuts a text to this many UTF-16 units and an ellipsis, never inside a character. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/\p{Surrogate}$/u, '')}…`;
}

export function toSeconds(ms: number): number {
  return Math.floor(ms / 1000);
}

/** The one command of ours where a bot has others too. Our own commands follow it, as in `/countersign pending`. */
export const COMMAND = 'countersign';

/** Reads what was typed after that command. Anything but a known word asks for help. */
export function subcommandOf(typed: string, known: string[]): { name: string; argument: string } {
  const text = typed.trim();
  const [word = ''] = text.split(/\s/, 1);
  const name = word.toLowerCase();
  return known.includes(name) ? { name, argument: text.slice(word.length).trim() } : { name: 'help', argument: '' };
}
