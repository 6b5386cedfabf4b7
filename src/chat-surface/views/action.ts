import type { Facts, Json, JsonObject } from '../../base/types.ts';
import type { Approval } from '../../core/model/approval.ts';
import type { Block } from '../message.ts';
import type { Pen } from './pen.ts';
import { bold, line } from './spans.ts';

const MOST_LISTED = 16;
const LONGEST_INLINE = 80;
const LONGEST_INDENTED = 1500;
const READS_AS_JSON = /^(?:true|false|null|-?\d+(?:\.\d+)?(?:e[+-]\d+)?)$|^[[{][\s\S]*[\]}]$/;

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
export function actionOf({ facts, tool }: Approval): (pen: Pen) => Block[] {
  const params = paramsOf(facts.params);
  const counts = facts.diff && countsOf(facts.diff.patch);
  return (pen) => {
    const blocks: Block[] = [];
    if (facts.command !== undefined) blocks.push(...pen.code(facts.command, 'bash'));
    if (facts.cwd !== undefined) blocks.push(line('📁 ', pen.inline(facts.cwd)));
    if (facts.diff) {
      blocks.push(line('📄 ', pen.inline(facts.diff.path), '  ', counts && bold(counts)));
      blocks.push(...pen.code(facts.diff.patch, 'diff'));
    }
    if (kindOf(facts) === 'tool') blocks.push(line('🔧 ', pen.inline(tool)));
    return [...blocks, ...params(pen)];
  };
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
      const language = typeof value === 'string' ? undefined : 'json';
      return [line('• ', pen.inline(key), type, ':'), ...pen.code(text, language)];
    });
  };
}

export function fitsInline(text: string, longest = LONGEST_INLINE): boolean {
  return text.length <= longest && !text.includes('\n');
}

function countsOf(patch: string): string {
  const lines = patch.split('\n');
  const count = (sign: string): number => {
    const signed = lines.filter((text) => text.startsWith(sign));
    // A last, empty line stands for the final newline of the line before it.
    return signed.length - (signed.at(-1) === sign ? 1 : 0);
  };
  return `+${count('+')} −${count('-')}`;
}
