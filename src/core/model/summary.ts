// A refusal that nobody saw is stored only to tell what was tried. An agent that retries a large call must not fill the disk.

import type { Json } from '../../base/types.ts';
import { clip } from '../../text/sanitize.ts';
import type { Ask } from './format.ts';

const TEXT_CHARS = 500;
const PARAM_CHARS = 120;
const PARAMS = 12;
/** Arguments that are no longer than this together stay whole. */
const SHORT_PARAMS_CHARS = 1000;

function clipped(text: string, limit = TEXT_CHARS): string {
  const { head, omitted, tail } = clip(text, limit);
  return omitted === 0 ? text : `${head}…[${omitted} characters not stored]…${tail}`;
}

function clippedValue(value: Json): Json {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text.length <= PARAM_CHARS ? value : clipped(text, PARAM_CHARS);
}

function clippedParams(params: Ask['facts']['params']): Ask['facts']['params'] {
  if (JSON.stringify(params).length <= SHORT_PARAMS_CHARS) return params;
  const all = Object.entries(params);
  const kept = all.slice(0, PARAMS).map(([name, value]) => [clipped(name, PARAM_CHARS), clippedValue(value)]);
  return Object.fromEntries(all.length > PARAMS ? [...kept, ['…', `${all.length - PARAMS} more not stored`]] : kept);
}

/** The ask is masked already, so no cut can hide a secret from the masks. Its digests stay those of the whole call. */
export function summaryOf(ask: Ask): Ask {
  const { command, cwd, diff, params } = ask.facts;
  const facts = {
    ...ask.facts,
    ...(command && { command: clipped(command) }),
    ...(cwd && { cwd: clipped(cwd) }),
    ...(diff && { diff: { ...diff, path: clipped(diff.path) } }),
    params: clippedParams(params),
  };
  const chain = ask.chain?.map((link) => ({ ...link, title: clipped(link.title, PARAM_CHARS) }));
  return { ...ask, facts, chain, title: ask.title && clipped(ask.title), reason: ask.reason && clipped(ask.reason) };
}
