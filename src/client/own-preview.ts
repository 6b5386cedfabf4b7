import { MAX_CONSEQUENCES } from '../base/limits.ts';
import type { Log } from '../base/log.ts';
import type { Consequence, Preview } from '../base/preview.ts';

const LONGEST_LOOK_MS = 5000;

type Lines = string | readonly (string | Consequence)[] | undefined;

/** Says what a call would really do, in a few lines for its card. It is called only when there will be a card. */
export type Previewer<Args> = (args: Args) => Lines | Promise<Lines>;

/** A preview changes no verdict, so one that fails or is slow only makes the card say "not measured". */
export async function ownPreview(
  tool: string,
  look: () => Lines | Promise<Lines>,
  log: Pick<Log, 'warn'>,
): Promise<Preview> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(() => reject(new Error(`It took more than ${LONGEST_LOOK_MS / 1000} s.`)), LONGEST_LOOK_MS);
  });
  try {
    const lines = [(await Promise.race([look(), late])) ?? []].flat();
    const preview: Preview = lines.map((line) => (typeof line === 'object' ? line : { kind: 'line', text: `${line}` }));
    if (preview.length <= MAX_CONSEQUENCES) return preview;
    return [...preview.slice(0, MAX_CONSEQUENCES - 1), { kind: 'line', text: '…' }];
  } catch (error) {
    log.warn({ err: error }, 'preview failed');
    return [{ kind: 'unmeasured', text: tool }];
  } finally {
    clearTimeout(timer);
  }
}
