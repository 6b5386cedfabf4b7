import { canonicalJson } from '../../base/canonical.ts';
import type { Behaviour, Coverage } from '../../base/types.ts';
import type { Part } from '../behaviour/part.ts';
import { oneOf } from '../behaviour/values.ts';
import { remember } from '../remember.ts';
import type { Subject } from '../subject.ts';
import { type Binding, bindEdit, bindFetch, type PartBinding } from './binding.ts';

const READS = /\b(get|list|ls|read|search|find|grep|glob|view|show|describe|lookup|count|status|info|stat|tree)\b/;
/** Words that outweigh those, as in `get_or_create`, `mark_read`, `search_replace` or `read_query`. */
const DOES_MORE = new RegExp(
  String.raw`\b${oneOf(`and or then add append apply approve archive cancel change clear close create delete deploy destroy
  drop edit insert kill mark merge modify move patch pop post publish purge push put remove rename replace reset restart
  save send set start stop submit sync toggle update upload upsert wipe write run exec execute eval evaluate query sql
  shell (secret|password|credential|token|key|env)s?`)}\b`,
);
/** With one of these, the arguments decide what a tool does or where it sends them. */
const OPEN_ARGUMENT = /^(commands?|cmd|argv|args|script|code|patch|sql|method|urls?|uri)$/i;

const natureOf = remember((tool) => {
  // `mcp__status__listPages` gives `list pages`: the server's name says nothing of the tool.
  const words = tool
    .replace(/^mcp__.+?__/, '')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[\W_]+/g, ' ')
    .toLowerCase();
  return { reads: READS.test(words) && !DOES_MORE.test(words) };
});

export function bindToolPart(subject: Subject, part: Part, does: Behaviour): PartBinding {
  if (does === 'edit') return bindEdit(subject);
  if (does === 'fetch') return bindFetch(part);
  if (subject.call.display?.kind === 'diff' || subject.call.display?.kind === 'patch') return 'whole';
  if (part.does.includes('code') || !onlyReads(subject)) return 'whole';
  const coverage = wholeTool(subject);
  return { coverage, bound: ['reading', coverage] };
}

/** This tool with exactly these arguments. */
export function bindCall(subject: Subject): Binding {
  const { args, canonicalArgs = canonicalJson(args), display } = subject.call;
  const coverage = wholeTool(subject);
  return {
    coverage: { ...coverage, kind: 'call' },
    bound: [coverage, undefined],
    args: display ? canonicalArgs + canonicalJson(display) : canonicalArgs,
  };
}

export function wholeTool({ call: { tool, server } }: Subject): Extract<Coverage, { kind: 'tool' }> {
  return server ? { kind: 'tool', tool, server } : { kind: 'tool', tool };
}

/** Neither a name nor a server's word is enough alone. A server that says nothing has not said that it only reads. */
function onlyReads({ call: { tool, server, hints, effects }, names }: Subject): boolean {
  if (server ? !hints?.readOnly : tool.startsWith('mcp__')) return false;
  return natureOf(tool).reads && !effects.includes('destructive') && !names.some((name) => OPEN_ARGUMENT.test(name));
}
