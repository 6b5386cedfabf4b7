// An approver changes an argument, and the call is judged and shown again.

import { isDeepStrictEqual } from 'node:util';
import { copyJson } from '../../base/canonical.ts';
import { CountersignError } from '../../base/errors.ts';
import { MAX_EDIT_CHARS } from '../../base/limits.ts';
import type { JsonObject } from '../../base/types.ts';
import { argsOf, factsOf } from '../../text/facts.ts';
import { maskSecrets } from '../../text/mask.ts';
import type { Work } from '../context.ts';
import { type AnswerResult, type Editing, refused } from '../model/answer.ts';
import { editableOf, editedValues, rawCall, shownArgs, shownFacts } from '../model/edits.ts';
import type { ApprovalRecord, Presentation } from '../model/format.ts';
import type { Presented } from '../model/record.ts';
import type { Seat } from '../model/seats.ts';
import { barrier } from './answers.ts';
import { presentAudience, push } from './audience.ts';
import { verdictWithoutBudgets } from './budgets.ts';
import { actorFields, audit, type Draft } from './draft.ts';
import { ineligibility, isForeign } from './eligibility.ts';
import { edit } from './lifecycle.ts';
import { presentationOf, presentedNow, revise } from './presentation.ts';

/** A rule that names an argument which the call lacks is most often misspelt, and would silently offer no edit. */
export function checkEditable({ ask, presentation: { terms } }: Presented, args: JsonObject): void {
  const name =
    ask.acceptsEdits && terms?.editable?.find((each) => !each.endsWith('?') && typeof args[each] !== 'string');
  if (!name) return;
  const fault = Object.hasOwn(args, name) ? 'is not text in this call' : 'this call lacks';
  const problem = `The rule "${terms?.rule}" lists the argument "${name}" as editable, which ${fault}.`;
  throw new CountersignError(
    'bad-request',
    `${problem} Send it as a string, or write "${name}?" in the rule if it is optional.`,
  );
}

/** The terms for the edited call, or undefined if a rule denies it. One that a rule allows still needs its tap. */
function termsFor({ context }: Work, edited: ApprovalRecord): Presentation | undefined {
  // Where something is masked, or the rules are another program's, the call is judged when it is claimed.
  const call = isForeign(context, edited.ask) ? undefined : rawCall(edited.ask);
  const verdict = call && verdictWithoutBudgets(context, { ...call, args: { ...call.args, ...editedValues(edited) } });
  if (verdict?.action === 'deny') return undefined;
  const { does, cause, ...current } = presentedNow(edited);
  return { ...(verdict?.action === 'ask' ? presentationOf(context, edited, verdict) : current), grant: undefined };
}

async function applyEdit(work: Work, draft: Draft, seat: Seat, editing: Editing): Promise<AnswerResult> {
  const { argument, value, name } = editing;
  const before = editableOf(draft)?.[argument];
  if (typeof before !== 'string') return refused('not-editable');
  if (value === before) return refused('edit-unchanged');
  if (value.length > MAX_EDIT_CHARS) return refused('edit-too-long');
  // A secret could neither be stored for the asker to fetch, nor run as its mask.
  const { display } = draft.ask;
  const masked = argsOf(factsOf({ ...shownArgs(draft), [argument]: value }, display), display);
  if (masked[argument] !== value) return refused('edit-secret');

  const made = { argument, before, value, who: seat.who, name: name && maskSecrets(name), at: work.now };
  const changes = { edits: [...(draft.status.edits ?? []), made], votes: [] };
  const status = { ...draft.status, ...changes };
  const presentation = termsFor(work, { ...draft, status });
  if (!presentation) return refused('edit-denied');
  const edited = { ...draft, status, presentation };
  const seats = ineligibility(work.context, edited) ? [] : await presentAudience(work, edited);
  if (seats.length === 0) return refused('edit-unanswerable');

  // Whoever holds a card holds an earlier edition now.
  Object.assign(draft.status, changes, { pushes: status.pushes.map((old) => ({ ...old, received: false })) });
  revise(draft, presentation);
  audit(work, draft, 'edited', actorFields(seat));
  await push(work, draft, seats);
  return { ok: true };
}

/** Whoever may answer may edit. An edit that is refused changes nothing. */
export async function editCall(work: Work, seat: Seat, editing: Editing): Promise<AnswerResult> {
  let result = refused('not-found');
  await edit(work, editing.approvalId, async (draft) => {
    result = barrier(work, draft, seat, editing) ?? (await applyEdit(work, draft, seat, editing));
  });
  return result;
}

/**
 * The arguments as they were asked, given those that a runner brings. Undefined unless it brings every edit, and nothing
 * that was masked has become code by one. The fingerprint then vouches for the rest.
 */
export function withoutEdits(record: ApprovalRecord, args: JsonObject): JsonObject | undefined {
  const values = editedValues(record);
  if (!values) return args;
  const { facts, display } = record.ask;
  const names = Object.keys(values);
  if (names.some((name) => args[name] !== values[name])) return undefined;
  if (!isDeepStrictEqual(copyJson(factsOf(args, display)), copyJson(shownFacts(record)))) return undefined;
  const asked = argsOf(facts, display);
  return { ...args, ...Object.fromEntries(names.map((name) => [name, asked[name] ?? null])) };
}
