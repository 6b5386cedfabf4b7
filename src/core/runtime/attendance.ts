import { copyJson } from '../../base/canonical.ts';
import { harmless } from '../../base/log.ts';
import type { Settlement } from '../../base/types.ts';
import { type Context, transact, type Work } from '../context.ts';
import type { Answer, AnswerResult, BatchAnswer, Editing } from '../model/answer.ts';
import { refused } from '../model/answer.ts';
import type { Approval } from '../model/approval.ts';
import { publicCopy } from '../model/approval.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { isQuestion, type QuestionRecord } from '../model/question.ts';
import { changesCard } from '../model/record.ts';
import type { Seat } from '../model/seats.ts';
import { respond } from '../steps/answers.ts';
import { batchOf, respondAll } from '../steps/batches.ts';
import { editCall } from '../steps/edits.ts';
import { catchUp, reportAbsent, reportUndelivered } from '../steps/presence.ts';
import { reportPresent } from '../steps/seats.ts';
import { isAudience } from '../steps/where-asked.ts';
import type { Change } from './feed.ts';

/** Where one attendance hears of approvals. Whatever it throws harms nothing. */
export interface Sink {
  requested(approval: Approval): unknown;
  settled(approvalId: string, settlement: Settlement): unknown;
  /** A vote was cast on a card that is still open. After an edit, `requested` is called again. */
  updated?(approval: Approval): unknown;
}

/** Where an attendance hears of questions and notices. One that has none is not given any. */
export interface QuestionSink {
  asked(record: QuestionRecord, seat: Seat): unknown;
  closed(record: QuestionRecord): unknown;
}

/** One person on one surface. Reports take effect in the order made; their promises never reject. */
export interface Attendance {
  presence(active: boolean): Promise<void>;
  undelivered(approvalId: string, why?: string): Promise<void>;
  present(): boolean;
  /** Resolves once the answer is stored. */
  respond(answer: Answer): Promise<AnswerResult>;
  /** Changes one of the approval's `editable` arguments. */
  edit(editing: Editing): Promise<AnswerResult>;
  /** The open approvals of this one's queue that this person may answer, oldest first. Some may have no card yet. */
  review(approvalId: string): Promise<Approval[]>;
  /** Answers each listed request, and resolves to what became of each. */
  respondAll(answer: BatchAnswer): Promise<AnswerResult[]>;
  leave(): Promise<void>;
}

const UNAVAILABLE = (): AnswerResult => refused('unavailable');

/** An attendance whose sink lives in this process. */
export class LiveAttendance implements Attendance {
  readonly seat: Seat;
  readonly #context: Context;
  readonly #sink: Sink;
  readonly #questions?: QuestionSink;
  readonly #onLeave: () => void;
  #presentUntil = 0;
  #left = false;
  /** It was present when the service stopped, and has not been heard from since. */
  #suspended = false;
  /** The open approvals that it was pushed, and whether each counts as received. */
  readonly #cards = new Map<string, boolean>();
  #received = 0;

  constructor(context: Context, seat: Seat, sink: Sink, onLeave: () => void, questions?: QuestionSink) {
    this.#context = context;
    this.seat = seat;
    this.#sink = sink;
    this.#questions = questions;
    this.#onLeave = onLeave;
  }

  present(): boolean {
    return !!this.#context.run && this.#isHeld();
  }

  presence(active: boolean): Promise<void> {
    const { run, clock, limits } = this.#context;
    if (run || !active) this.#suspended = false;
    if (!run || this.#left) return Promise.resolve();
    if (!active) {
      this.#detach();
      return this.#report((work) => reportAbsent(work, this.seat));
    }
    const lacksCards = !this.present() || this.#received < this.#cards.size;
    this.#presentUntil = clock.now() + limits.presenceMs;
    return this.#report(async (work) => {
      reportPresent(work, this.seat, run.process);
      if (lacksCards) await catchUp(work, this.seat);
    });
  }

  undelivered(approvalId: string, why?: string): Promise<void> {
    if (!this.#cards.get(approvalId)) return Promise.resolve();
    this.#mark(approvalId, false);
    return this.#report((work) => reportUndelivered(work, approvalId, [this.seat.key], why));
  }

  respond(answer: Answer): Promise<AnswerResult> {
    return this.#act((work) => respond(work, this.seat, answer), UNAVAILABLE);
  }

  edit(editing: Editing): Promise<AnswerResult> {
    return this.#act((work) => editCall(work, this.seat, editing), UNAVAILABLE);
  }

  async review(approvalId: string): Promise<Approval[]> {
    const context = this.#context;
    const record = await context.store.approval(approvalId);
    const wanted = (open: ApprovalRecord): boolean => isAudience(context, open, this.seat);
    return record ? (await batchOf(context.store, record, wanted)).map(publicCopy) : [];
  }

  respondAll(answer: BatchAnswer): Promise<AnswerResult[]> {
    return this.#act(
      (work) => respondAll(work, this.seat, answer),
      () => answer.listed.map(UNAVAILABLE),
    );
  }

  leave(): Promise<void> {
    const stored = this.presence(false);
    this.#left = true;
    this.#onLeave();
    return stored;
  }

  /** The store no longer counts it as present, through no report of its own. */
  suspend(): void {
    this.#suspended ||= this.#isHeld();
    this.#detach();
  }

  hear({ entry }: Change, record: ApprovalRecord, received: boolean): void {
    const { id, status } = record;
    const { settlement } = status;
    if (settlement) {
      if (!this.#cards.has(id)) return;
      this.#mark(id, false);
      this.#cards.delete(id);
      this.#tell(() =>
        isQuestion(record) ? this.#questions?.closed(record) : this.#sink.settled(id, copyJson(settlement)),
      );
    } else if (entry.event === 'edited') {
      // Its card is of an earlier edition. The push of the new one comes next.
      if (this.#cards.has(id)) this.#mark(id, false);
    } else if (changesCard(entry)) {
      if (!isQuestion(record)) this.#tell(() => this.#sink.updated?.(publicCopy(record)));
    } else if (received && !this.#cards.get(id) && entry.event.startsWith('pushed')) {
      // It may have gone absent since the push was stored. The store will hear of that next.
      this.#mark(id, this.#presentUntil > 0);
      this.#tell(() =>
        isQuestion(record) ? this.#questions?.asked(record, this.seat) : this.#sink.requested(publicCopy(record)),
      );
    }
  }

  #act<T>(step: (work: Work) => Promise<T>, onFailure: () => T): Promise<T> {
    if (!this.#context.run || this.#left) return Promise.resolve(onFailure());
    if (this.#suspended) void this.presence(true);
    return transact(this.#context, step).catch((error) => {
      this.#context.log.error({ err: error }, 'An answer could not be stored');
      return onFailure();
    });
  }

  #isHeld(): boolean {
    return this.#context.clock.now() < this.#presentUntil || this.#received > 0;
  }

  #detach(): void {
    this.#presentUntil = 0;
    for (const id of this.#cards.keys()) this.#mark(id, false);
  }

  #mark(id: string, received: boolean): void {
    this.#received += Number(received) - Number(this.#cards.get(id) ?? false);
    this.#cards.set(id, received);
  }

  #tell(call: () => unknown): void {
    harmless(this.#context.log, `The surface "${this.seat.surface}"`, call);
  }

  #report(step: (work: Work) => Promise<void>): Promise<void> {
    return transact(this.#context, step).catch((error) => {
      this.#presentUntil = 0;
      this.#context.log.error({ err: error }, 'Presence could not be stored');
    });
  }
}
