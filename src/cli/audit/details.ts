import { formatIdentity } from '../../base/identity.ts';
import type { Facts } from '../../base/types.ts';
import { toApproval } from '../../core/model/approval.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import type { AuditEntry, Reader } from '../../core/model/store-port.ts';

/** What the store holds of a row's request today. The hash chain does not cover it. */
interface Details {
  facts?: Facts;
  question?: string;
  answer?: string;
  reason?: string;
  note?: string;
  requester?: string;
  voters?: string[];
}

export type DetailedEntry = AuditEntry & Details;

function detailsOf(record: ApprovalRecord): Details {
  const { question, reason, requester, chat, origin } = record.ask;
  const { note, votes, reply } = record.status;
  const asking = requester?.people.map(({ who }) => who) ?? (chat ? origin.participants : []);
  const answers = [...(reply?.choices ?? []).map((choice) => question?.options[choice]?.label), reply?.text];
  return {
    facts: question ? undefined : toApproval(record).facts,
    question: question?.text,
    answer: reply && answers.filter(Boolean).join('\n'),
    reason,
    note,
    requester: asking.map(formatIdentity).join() || undefined,
    voters: votes.length > 0 ? votes.map(({ who }) => formatIdentity(who)) : undefined,
  };
}

/** Holds one request at a time, since each may be megabytes. */
export async function* withDetails(reader: Reader, entries: AuditEntry[]): AsyncGenerator<DetailedEntry> {
  let id: string | undefined;
  let details: Details | undefined;
  for (const entry of entries) {
    if (id !== entry.approvalId) {
      id = entry.approvalId;
      const record = await reader.approval(id ?? '');
      details = record && detailsOf(record);
    }
    yield { ...entry, ...details };
  }
}
