// All of a request that can be long, masked. Megabytes take seconds, so those of a large request go to a thread.

import { offThread } from '../base/large.ts';
import type { Preview } from '../base/preview.ts';
import type { Call, Facts } from '../base/types.ts';
import { factsOf } from './facts.ts';
import { foldParams } from './fold.ts';
import { MASK, maskSecrets } from './mask.ts';
import { ArgumentMasker } from './mask-arguments.ts';
import { withPreview } from './mask-preview.ts';

export interface Maskable extends Pick<Call, 'tool' | 'args' | 'display'> {
  preview?: Preview;
  /** Of its sessions. */
  titles?: (string | undefined)[];
}

export interface MaskedCall extends Pick<Maskable, 'preview' | 'titles'> {
  facts: Facts;
  distinctSecrets?: number;
  /** Something in the arguments was masked. */
  hasSecret?: boolean;
}

export function maskCall({ tool, args, display, preview, titles }: Maskable): MaskedCall {
  const masker = new ArgumentMasker(args, tool);
  const facts = factsOf(args, display, masker);
  const alone = { facts, distinctSecrets: masker.distinct > 1 ? masker.distinct : undefined };
  const masked: MaskedCall = preview ? withPreview(alone, preview) : alone;
  masked.hasSecret = masker.distinct > 0 || (masked.facts !== facts && JSON.stringify(masked.facts).includes(MASK));
  masked.titles = titles?.map((title) => title && maskSecrets(title));
  return masked;
}

/**
 * As JSON, which passes between threads faster than many separate values do.
 * @offThread
 */
export function maskJson(json: string): string {
  const { facts, ...masked } = maskCall(JSON.parse(json));
  return JSON.stringify({ ...masked, facts: { ...facts, params: foldParams(facts.params) } });
}

/** Copies the call before it returns, so a later change to its arguments is not shown. */
export async function maskLargeCall(call: Maskable): Promise<MaskedCall> {
  return JSON.parse(await offThread(import.meta.url, maskJson, JSON.stringify(call)));
}
