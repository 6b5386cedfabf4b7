import type { Approval } from '../../core/model/approval.ts';
import type { Block, Span } from '../message.ts';
import { fitsInline, kindOf } from './action.ts';
import { baseName } from './base-name.ts';
import { whyOf } from './cause.ts';
import type { Pen } from './pen.ts';
import { joined, line, small, spansOf } from './spans.ts';
import { askedByLine, budgetLines } from './team.ts';
import type { Key } from './words.ts';

export const DEFAULT_AGENT = 'default';
/** The shells and editors of coding agents and of `run`. The command or the diff says all that their names would. */
const OWN_TOOL =
  /^(?:bash|shell|run|run_shell_command|edit|multiedit|write|write_file|create|replace|delete|apply_patch)$/i;
const LONGEST_REASON = 600;
const LONGEST_INLINE_REASON = 160;

/** The sessions below the root down to the one that asks, or else the root itself. */
export function sessionsOf({ anonymous, chain, title, sessionId, requester }: Approval): string[] {
  if (chain?.length) return chain.map((session) => session.title);
  if (title) return [title];
  // A session that is made of the chat and its people says no more than the `Asked by` line.
  const chat = requester?.chat;
  return anonymous ||
    (chat && sessionId.startsWith(`${[chat.platform, chat.chatId, chat.threadId].filter(Boolean).join(':')}/`))
    ? []
    : [sessionId];
}

export function estimatesOf({ estimate }: Approval): string[] {
  return Object.entries(estimate).map(([resource, amount]) => `${amount} ${resource}`);
}

export function labelled(pen: Pen, key: Key, spans: Span[]): Span[] {
  return spans.length > 0 ? spansOf(`${pen.words.say(key)} `, spans) : [];
}

/** Where it runs: the folder, after its project's name where that is another. */
export function projectLine({ project, facts: { cwd } }: Approval, pen: Pen): Block[] {
  const parts = [
    project !== undefined && project !== cwd && pen.inline(baseName(project)),
    cwd !== undefined && pen.inline(cwd),
  ];
  return parts.some(Boolean) ? [line('📁 ', joined(' · ', parts))] : [];
}

function namesTool({ facts, tool, server, display, preview }: Approval): boolean {
  const isInHeadline = kindOf(facts) === 'tool' && !display && !preview && /^[\w.-]{1,32}$/.test(tool);
  return !isInHeadline && (server !== undefined || !OWN_TOOL.test(tool));
}

/** Who asks, why, and under which rule: all small print, so that the agent's words stand apart from what was measured. */
export function contextOf(approval: Approval, pen: Pen): Block[] {
  const field = (key: Key, text?: string): Span[] => (text ? labelled(pen, key, pen.inline(text)) : []);
  const rows = [
    // A rule with no name is called `rule 3`, and the label says that word already.
    [whyOf(approval, pen), field('label.rule', approval.rule?.replace(/^rule (\d+)$/, '#$1'))],
    [
      approval.agent !== DEFAULT_AGENT && field('label.agent', approval.agent),
      namesTool(approval) && field('label.tool', approval.tool),
      field('label.server', approval.server),
      labelled(pen, approval.chain?.length ? 'label.chain' : 'label.session', pen.list(sessionsOf(approval), ' › ')),
    ],
    [
      labelled(pen, 'label.effects', pen.list(approval.effects, ', ')),
      labelled(pen, 'label.estimate', pen.list(estimatesOf(approval), ', ')),
    ],
    [approval.origin.kind === 'autonomous' && pen.words.say('text.unattended')],
  ].map((parts) => joined(' · ', parts));
  return [
    ...budgetLines(approval, pen),
    ...askedByLine(approval, pen),
    ...quoted(pen, 'label.reason', approval.reason, small),
    ...rows.filter((spans) => spans.length > 0).map((spans) => small(spans)),
  ];
}

/** Somebody's own words, marked as theirs. */
export function quoted(pen: Pen, key: Key, text: string | undefined, as = line): Block[] {
  if (!text) return [];
  const label = `💬 ${pen.words.say(key)}:`;
  if (fitsInline(text, LONGEST_INLINE_REASON)) return [as(`${label} `, pen.inline(text))];
  return [as(label), ...pen.code(text, undefined, LONGEST_REASON)];
}
