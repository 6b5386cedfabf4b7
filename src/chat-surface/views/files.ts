import type { JsonObject } from '../../base/types.ts';
import type { Approval } from '../../core/model/approval.ts';
import type { Attachment } from '../message.ts';
import { readsAsJson, tellingParams, textOf } from './action.ts';
import { consequencesText } from './consequences.ts';
import { estimatesOf, sessionsOf } from './context.ts';
import { textsOf } from './coverage.ts';
import { shownPatchOf } from './diff.ts';
import { onOneLine, reveal } from './reveal.ts';
import type { Key, Words } from './words.ts';

const MOST_HEADINGS = 500;
const NOT_PLAIN = /[^\n -~]+/g;
const SAFE_IN_JSON = /^[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]+$/u;

/** One foreign text of a card. A parameter has its name beside it. */
export interface Entry {
  label: Key;
  text: string;
  name?: string;
  /** A string that reads as another type. */
  string?: boolean;
}

/** Every foreign text that the card shows in all its states. */
export function entriesOf(approval: Approval, words?: Words): Entry[] {
  const { facts, grant } = approval;
  const all = (label: Key, ...texts: (string | string[] | undefined)[]): Entry[] =>
    texts.flat().flatMap((text) => (text === undefined ? [] : [{ label, text }]));
  const covered = (grant ? textsOf(grant) : []).filter((text) => text !== facts.command && text !== facts.cwd);
  return [
    ...all('label.agent', approval.agent),
    ...all('label.tool', approval.tool),
    ...all('label.server', approval.server),
    ...all('label.command', facts.command),
    ...all('label.folder', facts.cwd),
    ...all('label.file', facts.diff?.path),
    ...all('label.patch', shownPatchOf(approval)),
    ...parametersOf(tellingParams(approval)),
    ...all('measured.label', words && consequencesText(approval, words)),
    ...all('label.reason', approval.reason),
    ...all('label.session', sessionsOf(approval)),
    ...all('label.rule', approval.rule),
    ...all('label.effects', approval.effects),
    ...all('label.estimate', estimatesOf(approval)),
    ...all('label.grant', covered),
  ];
}

/** Nobody reads thousands of headings, so very many parameters are one JSON text. */
function parametersOf(params: JsonObject): Entry[] {
  if (Object.keys(params).length > MOST_HEADINGS) return [{ label: 'label.parameters', text: textOf(params) }];
  return Object.entries(params).map(([name, value]) => ({
    label: 'label.parameter',
    name,
    text: textOf(value),
    string: readsAsJson(value),
  }));
}

export function fileName(approval: Approval, extension: 'txt' | 'json'): string {
  const edition = approval.edits ? `-edit-${approval.edits.length}` : '';
  return `request-${approval.id.replace(/[^A-Za-z0-9]/g, '').slice(-8)}${edition}.${extension}`;
}

/** All of the card for reading. A heading counts the lines below it, so that none of them can pass for the next. */
export function wholeFile(approval: Approval, entries: Entry[], { say }: Words): Attachment {
  const sections = entries.map(({ label, name, text, string }) => {
    const lines = say('text.lines', { count: text.split('\n').length });
    const named = name === undefined ? '' : ` ${onOneLine(name)}`;
    return `=== ${say(label)}${named}${string ? ` ${say('text.string')}` : ''} · ${lines} ===\n${text}\n`;
  });
  return { name: fileName(approval, 'txt'), content: reveal(sections.join('\n')) };
}

/** The same for a parser, or for a reader in doubt: here a backslash is always an escape. */
export function exactFile(approval: Approval): Attachment {
  const { agent, tool, server, facts, preview, reason, sessionId, title, chain, rule, effects, estimate, grant } =
    approval;
  const exact = {
    agent,
    tool,
    server,
    facts,
    preview,
    reason,
    sessionId,
    title,
    chain,
    rule,
    effects,
    estimate,
    grant,
  };
  const members = Object.entries(exact)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `  "${key}": ${JSON.stringify(value)}`);
  return { name: fileName(approval, 'json'), content: `{\n${members.join(',\n').replace(NOT_PLAIN, escaped)}\n}\n` };
}

function escaped(run: string): string {
  if (SAFE_IN_JSON.test(run)) return run;
  let text = '';
  for (let index = 0; index < run.length; index++) text += `\\u${run.charCodeAt(index).toString(16).padStart(4, '0')}`;
  return text;
}
