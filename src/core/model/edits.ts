// The call as approvers have edited it. The ask stays as it was asked, and the edits are laid over it.

import { sha256 } from '../../base/canonical.ts';
import { MAX_EDITS } from '../../base/limits.ts';
import type { Call, Facts, JsonObject } from '../../base/types.ts';
import { argsOf, arrange } from '../../text/facts.ts';
import { holdsMask } from '../../text/mask.ts';
import { digestsOf } from './fingerprint.ts';
import type { ApprovalRecord, Ask } from './format.ts';
import { callOf } from './record.ts';

/** How often the call has been edited. */
export function editionOf({ status }: ApprovalRecord): number {
  return status.edits?.length ?? 0;
}

/** Each edit gives the request another hash, so an answer to an earlier edition is an answer to something else. */
export function contentHashAt({ contentHash }: Ask, edition: number): string {
  return edition === 0 ? contentHash : sha256(`${contentHash} ${edition}`);
}

export function contentHashOf(record: ApprovalRecord): string {
  return contentHashAt(record.ask, editionOf(record));
}

/** The latest value of each edited argument. Undefined if there is none. */
export function editedValues({ status }: ApprovalRecord): Record<string, string> | undefined {
  return status.edits && Object.fromEntries(status.edits.map(({ argument, value }) => [argument, value]));
}

/** The arguments as people are shown them: masked, and edited. */
export function shownArgs(record: ApprovalRecord): JsonObject {
  return { ...argsOf(record.ask.facts, record.ask.display), ...editedValues(record) };
}

export function shownFacts(record: ApprovalRecord): Facts {
  return record.status.edits ? arrange(shownArgs(record), record.ask.display) : record.ask.facts;
}

/** The arguments that an approver may change now, with their values. */
export function editableOf(record: ApprovalRecord): Record<string, string> | undefined {
  const names = record.presentation.terms?.editable;
  // The prompt at a keyboard would go on showing, and running, the call as it was asked.
  if (!names || !record.ask.acceptsEdits || record.ask.keyboard || editionOf(record) >= MAX_EDITS) return undefined;
  const args = shownArgs(record);
  const entries = names.flatMap((written) => {
    const name = written.replace(/\?$/, '');
    const value = args[name];
    return typeof value === 'string' && !holdsMask(value) ? [[name, value]] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** For the model, once an edited call is approved. */
export function editMessage(record: ApprovalRecord): string | undefined {
  const values = record.status.lease && editedValues(record);
  if (!values) return undefined;
  const changes = `A person edited this call before approving it. The new values: ${JSON.stringify(values)}.`;
  return `${changes} The other arguments are unchanged. Do not repeat the call with your own values.`;
}

/** The raw call, if the facts hold all of it. The digest proves that nothing was masked or left out. */
export function rawCall(ask: Ask): Call | undefined {
  const call = callOf(ask, ask.tool, argsOf(ask.facts, ask.display));
  return digestsOf(call).whole === ask.digest ? call : undefined;
}
