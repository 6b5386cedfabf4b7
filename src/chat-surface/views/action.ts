import { isPlainObject } from '../../base/canonical.ts';
import { type Facts, type Json, type JsonObject, vouchedArguments } from '../../base/types.ts';
import type { Approval } from '../../core/model/approval.ts';
import type { Block } from '../message.ts';
import { consequencesOf } from './consequences.ts';
import { diffOf } from './diff.ts';
import type { Pen } from './pen.ts';
import { line } from './spans.ts';
import { sandboxSwitchOf } from './warnings.ts';

const MOST_LISTED = 16;
const MOST_LINKS = 3;
const LONGEST_INLINE = 80;
const LONGEST_INDENTED = 1500;
const READS_AS_JSON = /^(?:true|false|null|-?\d+(?:\.\d+)?(?:e[+-]\d+)?)$|^[[{][\s\S]*[\]}]$/;
const DIGEST = /^(?:sha256:)?[\da-f]{12,64}$/;

export function kindOf(facts: Facts): 'command' | 'diff' | 'tool' {
  if (facts.command !== undefined) return 'command';
  return facts.diff ? 'diff' : 'tool';
}

/** The one text that says most about a call. */
export function gistOf({ facts, tool }: Approval): string {
  return facts.command ?? facts.diff?.path ?? tool;
}

/** A parameter's value as text: a string as it is, anything else as JSON. */
export function textOf(value: Json): string {
  if (typeof value === 'string') return value;
  const compact = JSON.stringify(value);
  const indent = compact.length > LONGEST_INLINE && compact.length <= LONGEST_INDENTED;
  return indent ? JSON.stringify(value, null, 2) : compact;
}

/** Whether a reader would take this string for a number, a flag, a list or an object. */
export function readsAsJson(value: Json): boolean {
  return typeof value === 'string' && READS_AS_JSON.test(value);
}

/** What the call would do. The work that grows with the facts is done once, however often the result is drawn. */
export function actionOf(approval: Approval): (pen: Pen) => Block[] {
  const { facts } = approval;
  const telling = tellingParams(approval);
  const links = linksOf(telling, approval.display?.links);
  const params = paramsOf(links ? without(telling, [approval.display?.links]) : telling);
  const diff = diffOf(approval);
  return (pen) => {
    const command = facts.command === undefined ? [] : pen.code(facts.command, 'bash');
    return [...command, ...diff(pen), ...params(pen), ...(links?.(pen) ?? []), ...consequencesOf(approval, pen)];
  };
}

/** The parameters without those that a door added for the policy, or that a warning already puts into words. */
export function tellingParams(approval: Approval): JsonObject {
  const { display, facts } = approval;
  const added = vouchedArguments(display).filter((name) => name !== display?.links);
  const { scripts } = facts.params;
  const digests = isPlainObject(scripts) ? Object.values(scripts) : [];
  if (facts.command !== undefined && digests.length > 0 && digests.every((value) => DIGEST.test(String(value)))) {
    added.push('scripts');
  }
  return without(facts.params, [...added, sandboxSwitchOf(approval)]);
}

function without(params: JsonObject, names: unknown[]): JsonObject {
  if (!names.some((name) => typeof name === 'string' && Object.hasOwn(params, name))) return params;
  return Object.fromEntries(Object.entries(params).filter(([name]) => !names.includes(name)));
}

/** Where a few of the call's paths really lead. Many stay a parameter. */
function linksOf(params: JsonObject, name = ''): ((pen: Pen) => Block[]) | undefined {
  const value = name && params[name];
  const links = isPlainObject(value) ? Object.entries(value) : [];
  if (links.length === 0 || links.length > MOST_LINKS) return undefined;
  return (pen) =>
    links.map(([path, target]) => line('🔗 ', pen.inline(path), ' → ', pen.inline(textOf(target as Json))));
}

function paramsOf(params: JsonObject): (pen: Pen) => Block[] {
  const keys = Object.keys(params);
  const listed = keys.slice(0, MOST_LISTED).map((key) => {
    const value = params[key] as Json;
    return { key, value, text: textOf(value) };
  });
  let whole: string | undefined;
  return (pen) => {
    if (keys.length > (pen.limit < 60 ? 1 : MOST_LISTED)) {
      whole ??= textOf(params);
      return [line(`${pen.words.say('label.parameters')}:`), ...pen.code(whole, 'json')];
    }
    return listed.flatMap(({ key, value, text }) => {
      const type = readsAsJson(value) && ` ${pen.words.say('text.string')}`;
      if (fitsInline(text)) return [line('• ', pen.inline(key), ': ', pen.inline(text), type)];
      const language = typeof value !== 'string' ? 'json' : text.startsWith('*** Begin Patch') ? 'diff' : undefined;
      return [line('• ', pen.inline(key), type, ':'), ...pen.code(text, language)];
    });
  };
}

export function fitsInline(text: string, longest = LONGEST_INLINE): boolean {
  return text.length <= longest && !text.includes('\n');
}
