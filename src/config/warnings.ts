import { prefixWords } from '../policy/prefix.ts';
import { Roster } from '../policy/roster.ts';
import { labelOf } from '../policy/rulebook.ts';
import type { Rule } from '../policy/types.ts';
import { wildcard } from '../policy/wildcard.ts';
import { quote, suggest } from './mistakes.ts';
import type { Settings } from './settings.ts';

/** What `run` and the coding agents call their shell. */
const SHELL_TOOLS = ['shell', 'Shell', 'Bash', 'bash', 'run_shell_command'];

/**
 * What is probably not meant, but must not stop a start or a reload. Refusing an emptied role would keep the old
 * rules, and with them the person who was just removed.
 */
export function warningsOf(settings: Settings): string[] {
  return [
    ...emptyRoles(settings),
    ...unknownAgents(settings),
    ...overtakenRules(settings),
    ...lateEscalations(settings),
  ];
}

function emptyRoles(settings: Settings): string[] {
  const roster = new Roster(settings);
  return settings.rules.flatMap((rule, position) => {
    if (rule.action !== 'ask' || !Array.isArray(rule.terms.approvers)) return [];
    if (rule.terms.approvers.includes('owners') || roster.resolve(rule.terms, []).length > 0) return [];
    const names = rule.terms.approvers.join(' or ');
    return `Nobody can approve under "${labelOf(rule, position)}", so its calls are denied. Add someone to ${names}.`;
  });
}

function lateEscalations({ rules }: Settings): string[] {
  return rules.flatMap((rule, position) => {
    const { escalate = [], waitMs = Infinity } = rule.action === 'ask' ? rule.terms : {};
    if (escalate.every(({ afterMs }) => afterMs < waitMs)) return [];
    return `"${labelOf(rule, position)}" expires before its last escalation is due. Lengthen its wait, or remove that.`;
  });
}

/** Without `agents`, this may be a library's configuration, whose agents are named in code. */
function unknownAgents({ agents, rules }: Settings): string[] {
  if (Object.keys(agents).length === 0) return [];
  const known = [...new Set(['default', ...Object.keys(agents)])];
  return rules.flatMap((rule, position) =>
    (rule.match.agent ?? [])
      .filter((pattern) => !known.some((name) => wildcard(pattern.toLowerCase())(name.toLowerCase())))
      .map((name) => `"${labelOf(rule, position)}" names ${quote(name)}, which is no agent; ${suggest(name, known)}`),
  );
}

/** Only a deny wins from further down, so an ask below an allow of the same calls asks nobody. */
function overtakenRules({ rules }: Settings): string[] {
  return rules.flatMap((rule, position) => {
    if (rule.action !== 'ask') return [];
    const earlier = rules
      .slice(0, position)
      .find((each) => each.action === 'allow' && !each.budget && overtakes(each.match, rule.match));
    if (!earlier) return [];
    const label = labelOf(rule, position);
    return `"${labelOf(earlier, rules.indexOf(earlier))}" allows calls before "${label}" can ask about them. Move "${label}" above it.`;
  });
}

function overtakes(allowed: Rule['match'], asked: Rule['match']): boolean {
  const { tool = ['*'], command, ...narrowing } = allowed;
  if (Object.values(narrowing).some(Boolean)) return false;
  // An ask that says nothing of the call itself is a fallback, and belongs at the end.
  const tools = asked.tool ?? (asked.command ? SHELL_TOOLS : asked.args ? ['*'] : []);
  if (!tool.some((pattern) => tools.some(wildcard(pattern)))) return false;
  return !command || (asked.command ?? []).some((text) => command.some((start) => begins(start, text)));
}

function begins(start: string, command: string): boolean {
  const words = prefixWords(command) ?? [];
  return (prefixWords(start) ?? []).every((word, index) => index < words.length && wildcard(word)(words[index] ?? ''));
}
