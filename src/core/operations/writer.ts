// A surface often has documents and cards of its own that must commit together with an answer or a report.

import type { Identity } from '../../base/types.ts';
import { announce, type Work } from '../context.ts';
import type { Answer, AnswerResult, BatchAnswer, Editing, QuestionAnswer } from '../model/answer.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { isPending, shownUnder } from '../model/record.ts';
import { SEATS, type Seat } from '../model/seats.ts';
import type { AuditFields, SurfaceTx } from '../model/store-port.ts';
import { addNote, barrier, forgetMember, respond } from '../steps/answers.ts';
import { offer, type SeatFilter } from '../steps/audience.ts';
import { respondAll } from '../steps/batches.ts';
import { editCall } from '../steps/edits.ts';
import type { Group } from '../steps/eligibility.ts';
import { edit } from '../steps/lifecycle.ts';
import { reportUndelivered } from '../steps/presence.ts';
import { answerQuestion, closeAsDelivered, pick } from '../steps/questions.ts';
import { reportActivity, reportPresent } from '../steps/seats.ts';
import { startWait } from '../steps/sending.ts';

/** One transaction, as code outside the core gets it. It changes an approval only through these methods. */
export class Writer {
  readonly tx: SurfaceTx;
  /** Time stands still within a transaction. */
  readonly now: number;
  readonly #work: Work;

  constructor(work: Work) {
    this.#work = work;
    this.tx = work.tx;
    this.now = work.now;
  }

  /** Audits something that is about no approval. */
  audit(fields: Omit<AuditFields, 'at'>): void {
    announce(this.#work, fields);
  }

  answer(seat: Seat, answer: Answer): Promise<AnswerResult> {
    return respond(this.#work, seat, answer);
  }

  /** Resolves to what became of each listed request. */
  answerAll(seat: Seat, answer: BatchAnswer): Promise<AnswerResult[]> {
    return respondAll(this.#work, seat, answer);
  }

  edit(seat: Seat, editing: Editing): Promise<AnswerResult> {
    return editCall(this.#work, seat, editing);
  }

  /** Why this person could not edit the request as they were shown it, if so. */
  barrier(seat: Seat, record: ApprovalRecord, contentHash: string): AnswerResult | undefined {
    return barrier(this.#work, record, seat, { approvalId: record.id, contentHash });
  }

  /** Hands the denier's note, or its absence, to the waiting asker. Resolves to false if that is too late. */
  addNote(approvalId: string, who: Identity, note?: string): Promise<boolean> {
    return addNote(this.#work, approvalId, who, note);
  }

  answerQuestion(seat: Seat, answer: QuestionAnswer): Promise<AnswerResult> {
    return answerQuestion(this.#work, seat, answer);
  }

  /** Ticks or unticks an option of a question that takes several. */
  pick(seat: Seat, id: string, index: number, ticked: boolean): Promise<AnswerResult> {
    return pick(this.#work, seat, id, index, ticked);
  }

  /** A card of it has reached its chat. `sentAt`: when it left, from which time the card itself counts. */
  reportSent(id: string, sentAt: number): Promise<void> {
    return edit(this.#work, id, (draft) => startWait(this.#work, draft, sentAt));
  }

  /** Somebody has been shown this request, which ends it if it only tells. */
  reportDelivered(id: string): Promise<void> {
    return closeAsDelivered(this.#work, id);
  }

  /** Its platform says that someone who has voted on this request has left the group. */
  reportLeft(approvalId: string, who: Identity, group: Group): Promise<void> {
    return edit(this.#work, approvalId, (draft) => forgetMember(draft, who, group));
  }

  reportActivity(seats: Seat[]): Promise<void> {
    return reportActivity(this.#work, seats);
  }

  /** Makes a seat present for the presence period, or until this process ends. */
  takeSeat(seat: Seat): void {
    const { run } = this.#work.context;
    if (run) reportPresent(this.#work, seat, run.process);
  }

  /** Its cards are still to be withdrawn. */
  leaveSeat({ key }: Seat): void {
    this.tx.remove(SEATS, key);
  }

  offer(approvalId: string, wanted: SeatFilter): Promise<void> {
    return edit(this.#work, approvalId, (draft) => offer(this.#work, draft, wanted));
  }

  reportUndelivered(approvalId: string, seatKeys: string[], why: string): Promise<void> {
    return reportUndelivered(this.#work, approvalId, seatKeys, why);
  }

  /** From now on each change to the approval makes its outbox items due, and those kept `under` another. Resolves to it, unless it has ended. */
  async watchInOutbox(approvalId: string, under = approvalId): Promise<ApprovalRecord | undefined> {
    let open: ApprovalRecord | undefined;
    await edit(this.#work, approvalId, (draft) => {
      if (!isPending(draft)) return;
      const { status } = draft;
      status.outboxed = true;
      if (!shownUnder(draft).includes(under)) status.listedUnder = [...(status.listedUnder ?? []), under];
      open = draft;
    });
    return open;
  }
}
