import { formatIdentity, isGroup } from '../base/identity.ts';
import { MAX_EDITABLE } from '../base/limits.ts';
import type { Identity } from '../base/types.ts';
import type { Escalation, Terms } from '../core/model/format.ts';
import { Roster } from '../policy/roster.ts';
import type { Directory, Rule } from '../policy/types.ts';
import { readChat } from './addresses.ts';
import { type Reader, readMembers } from './directory.ts';
import { readMatch } from './match.ts';
import { type Fail, quote } from './mistakes.ts';
import type { WrittenRule } from './schema.ts';

const ASK_KEYS = [
  'approvers',
  'chat',
  'askFrom',
  'quorum',
  'selfApproval',
  'grants',
  'editable',
  'wait',
  'escalate',
  'notice',
  'anyChat',
  'remind',
  'lease',
] as const;

/** Gives each rule its defaults, and refuses one that could not work as written. */
export function readRules(written: WrittenRule[], directory: Directory, reader: Reader): Rule[] {
  const roster = new Roster(directory);
  const members = ['owners', 'participants', ...directory.roles.keys(), ...directory.people.keys()];
  const names = new Set<string>();
  return written.map((rule, index) => {
    const inRule: Reader = { ...reader, at: (...path) => reader.at('rules', index, ...path) };
    const { name, action } = rule;
    if (name && names.has(name)) inRule.at('name')(`another rule is called ${quote(name)}; rename one of them`);
    if (name) names.add(name);
    checkKeys(rule, inRule);
    const common = { name, match: readMatch(rule, inRule) };
    if (action === 'allow') {
      const { budget } = rule;
      return { ...common, action, budget: budget && { sum: budget.sum, max: budget.max, perMs: budget.per } };
    }
    if (action === 'deny') return { ...common, action, reason: rule.reason };
    const terms = readTerms(rule, members, inRule);
    checkQuorum(terms, roster, inRule);
    checkGroups(terms, roster, inRule);
    return { ...common, action, terms, grants: rule.grants ?? true, grantsRisky: rule.grants || undefined };
  });
}

function checkKeys(rule: WrittenRule, reader: Reader): void {
  const stray = rule.action !== 'ask' && ASK_KEYS.find((key) => rule[key] !== undefined);
  if (stray) reader.at(stray)(`has no effect with action: ${rule.action}; remove it, or write action: ask`);
  if (rule.budget && rule.action !== 'allow') reader.at('budget')('has no effect without action: allow; remove it');
  if (rule.reason && rule.action !== 'deny') reader.at('reason')('has no effect without action: deny; remove it');
}

function readTerms(rule: WrittenRule, members: string[], reader: Reader): Terms {
  const approvers = readApprovers(rule.approvers ?? ['owners'], members, reader);
  const selfApproval = rule.selfApproval ?? true;
  const askFrom = rule.askFrom ?? 'approvers';
  if (approvers === 'owners' && rule.chat) {
    reader.at('chat')('owners are asked in their DMs; remove chat, or name a role or people in approvers');
  }
  if (approvers === 'participants' && !selfApproval) {
    reader.at('selfApproval')('with approvers: participants nobody could answer; name a role or people in approvers');
  }
  return {
    approvers,
    chat: rule.chat ? readChat(rule.chat, reader.at('chat'), reader.platforms) : undefined,
    // Whoever asks may not answer, so asking cannot be reserved for those who may.
    askFrom: askFrom === 'approvers' && !selfApproval ? 'anyone' : askFrom,
    quorum: rule.quorum ?? 1,
    selfApproval,
    waitMs: rule.wait,
    remindMs: rule.remind,
    leaseMs: rule.lease,
    editable: rule.editable && readEditable(rule.editable, reader),
    escalate: rule.escalate?.length ? readEscalations(rule.escalate, members, reader) : undefined,
    notice: rule.notice,
    anyChat: rule.anyChat,
  };
}

function readEscalations(
  written: NonNullable<WrittenRule['escalate']>,
  members: string[],
  reader: Reader,
): Escalation[] {
  const steps = written.map(({ after, to, chat }, index): Escalation => {
    const at = (key: string): Fail => reader.at('escalate', index, key);
    const entries = [...new Set(readMembers(to, members, ['escalate', index, 'to'], reader))];
    if (entries.length === 0 || entries.includes('participants')) at('to')('name a role or people, or owners');
    return { afterMs: after, to: entries, chat: chat ? readChat(chat, at('chat'), reader.platforms) : undefined };
  });
  return steps.sort((a, b) => a.afterMs - b.afterMs);
}

/** The names go on buttons, so they must be short and plain. A `?` after one says that a call may lack it. */
function readEditable(written: string[], reader: Reader): string[] {
  const names = [...new Set(written)];
  const odd = names.find((name) => !/^[\p{L}\p{N}_-]{1,32}\??$/u.test(name));
  if (odd) {
    reader.at('editable')(
      `${quote(odd)} is not the name of a top-level argument; write names in full, such as [subject, body]`,
    );
  }
  if (names.length > MAX_EDITABLE)
    reader.at('editable')(`lists ${names.length} arguments; a card has room for ${MAX_EDITABLE}`);
  return names;
}

function readApprovers(list: string[], members: string[], reader: Reader): Terms['approvers'] {
  const entries = [...new Set(readMembers(list, members, ['approvers'], reader))];
  const [only] = entries;
  if (entries.length === 1 && (only === 'owners' || only === 'participants')) return only;
  if (!only)
    reader.at('approvers')('is empty, so nobody could approve; name a role or people, or remove it to ask the owners');
  if (entries.includes('participants')) reader.at('approvers')('participants cannot be mixed with others; choose one');
  return entries;
}

function checkQuorum(terms: Terms, roster: Roster, reader: Reader): void {
  if (terms.quorum === 1 || terms.approvers === 'participants') return;
  const named = roster.resolve(terms, []);
  const people = roster.countPeople(named);
  if (people >= terms.quorum || named.some(isGroup)) return;
  const list = terms.approvers === 'owners' ? 'owners' : 'approvers';
  reader.at('quorum')(
    `needs ${terms.quorum} different people, but ${list} lists ${people}; add people or lower the quorum`,
  );
}

/** A group has no DMs, so it answers only in a chat on its own platform. */
function checkGroups({ approvers, chat: own, escalate = [] }: Terms, roster: Roster, reader: Reader): void {
  const check = (key: string, entries: string[], chat: Terms['chat']): void => {
    const named = roster.identitiesOf(entries);
    const [group] = named;
    const mayAnswer = (who: Identity): boolean =>
      !isGroup(who) || (chat ? chat.platform === who.platform : approvers !== 'owners');
    if (!group || named.some(mayAnswer)) return;
    reader.at(key)(`${formatIdentity(group)} answers only in a ${group.platform} chat; name one as chat`);
  };
  if (Array.isArray(approvers)) check('approvers', approvers, own);
  for (const { to, chat = own } of escalate) check('escalate', to, chat);
}
