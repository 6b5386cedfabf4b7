import { MASK, maskSecrets } from './mask.ts';

/** Masks an error's text, which may have been masked before. Never for a card: a typed mask would pass as a real one. */
export function remask(text: string): string {
  return text.split(MASK).map(maskSecrets).join(MASK);
}
