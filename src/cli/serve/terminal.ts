import { createInterface, type Interface } from 'node:readline';
import { messageOf } from '../../base/errors.ts';
import { TERMINAL } from '../../base/identity.ts';
import type { State } from '../../base/types.ts';
import type { Views } from '../../chat-surface/views/types.ts';
import type { Attendance, Engine } from '../../core/engine.ts';
import { type AnswerResult, refused } from '../../core/model/answer.ts';
import type { Approval } from '../../core/model/approval.ts';
import { onlyTells, type QuestionRecord, type QuestionState, questionEnding } from '../../core/model/question.ts';
import { isPending } from '../../core/model/record.ts';
import type { Seat } from '../../core/model/seats.ts';
import { consoleLine } from './greeting.ts';
import { questionPrompt, questionText, refusalText, typedAnswer, WHOLE_CARD, wholeText } from './terminal-cards.ts';
import { approvalPrompt, type Dialog, dialogFor } from './terminal-dialogs.ts';

/** An answer this soon after a card was withdrawn was meant for that card, and not for the next. */
const SETTLE_IN_MS = 1000;

export interface Terminal {
  input: NodeJS.ReadableStream;
  output: NodeJS.WritableStream & { isTTY?: boolean };
  onInterrupt(): void;
  /** No card is shown before this, so that the lines of the start do not run into its question. */
  greeted?: Promise<void>;
}

interface TerminalOptions extends Terminal {
  views(): Views;
  /** Makes a link to the console. */
  link(): Promise<string | undefined>;
}

type Asked = QuestionRecord & { seat: Seat };

/** Asks in the daemon's own terminal, one card at a time. */
export class TerminalSurface {
  readonly #engine: Engine;
  readonly #options: TerminalOptions;
  readonly #lines: Interface;
  readonly #attendance: Attendance;
  /** In order of arrival. The first is the one on screen. */
  readonly #open = new Map<string, Approval | Asked>();
  #answering?: string;
  /** Takes the next line in place of the card on screen. */
  #dialog?: Dialog;
  /** The card on screen has been said to have others behind it. */
  #reviewOffered = false;
  #deafUntil = 0;
  #cancelReport?: () => void;
  #closed = false;
  #held: boolean;

  constructor(engine: Engine, options: TerminalOptions) {
    const { input, output, onInterrupt, greeted } = options;
    this.#engine = engine;
    this.#options = options;
    this.#held = greeted !== undefined;
    void greeted?.then(() => {
      this.#held = false;
      this.#show();
    });
    this.#attendance = engine.surfaces.register('terminal', 'countersign').attend(
      TERMINAL,
      {
        requested: (approval) => this.#add(approval),
        settled: (id, { state }) => this.#remove(id, state),
      },
      undefined,
      {
        asked: (record, seat) => (onlyTells(record) ? this.#tell(record) : this.#add({ ...record, seat })),
        closed: ({ id, status }) => this.#remove(id, questionEnding(status).state),
      },
    );
    const unsubscribe = engine.subscribe(({ entry, record }) => {
      if (entry.event === 'requested' && record && isPending(record)) void this.#offerReview();
    });
    this.#lines = createInterface({ input, output, prompt: '', historySize: 0 });
    this.#lines.on('line', (line) => void (line.trim() === 'console' ? this.#printLink() : this.#answer(line)));
    // A window that has closed fails every read.
    this.#lines.on('error', onInterrupt);
    this.#lines.on('SIGINT', onInterrupt);
    this.#lines.on('close', () => {
      if (!this.#closed) output.write(`\n${options.views().say('terminal.closed')}\n`);
      this.#closed = true;
      this.#cancelReport?.();
      unsubscribe();
      void this.#attendance.leave();
    });
  }

  /** The terminal counts as present for as long as it is open. */
  attend(): Promise<void> {
    const { clock, limits } = this.#engine;
    if (!this.#closed)
      this.#cancelReport = clock.after(Math.min(limits.presenceMs / 2, 30_000), () => void this.attend());
    return this.#attendance.presence(true);
  }

  close(): void {
    if (this.#current && !this.#closed) this.#options.output.write('\n');
    this.#closed = true;
    this.#lines.close();
  }

  get #current(): Approval | Asked | undefined {
    return this.#held ? undefined : this.#open.values().next().value;
  }

  async #tell(notice: QuestionRecord): Promise<void> {
    this.#options.output.write(`\n${questionText(this.#options.views(), notice)}\n`);
    // The open card is drawn again, so that its prompt never stands under other words.
    if (this.#current) this.#show();
    await this.#engine.write((writer) => writer.reportDelivered(notice.id));
  }

  #add(card: Approval | Asked): void {
    // The card on screen comes again when somebody has edited it.
    if (this.#current?.id === card.id) this.#deafUntil = this.#engine.clock.monotonic() + SETTLE_IN_MS;
    this.#open.set(card.id, card);
    if (this.#current === card) this.#show();
  }

  #remove(id: string, state: State | QuestionState): void {
    const wasShown = this.#current?.id === id;
    this.#open.delete(id);
    if (!wasShown || state === 'pending') return;
    const unanswered = this.#answering !== id;
    if (unanswered) this.#deafUntil = this.#engine.clock.monotonic() + SETTLE_IN_MS;
    this.#options.output.write(`${unanswered ? '\n' : ''}${this.#options.views().say(`terminal.ended.${state}`)}\n`);
    this.#show();
  }

  #show(): void {
    const approval = this.#current;
    this.#lines.setPrompt('');
    this.#dialog = undefined;
    this.#reviewOffered = false;
    if (!approval || this.#closed) return;
    // Whatever was typed before this card appeared is no answer to it.
    if (this.#lines.terminal) for (const name of ['e', 'u']) this.#lines.write(null, { ctrl: true, name });
    const views = this.#options.views();
    const isQuestion = 'seat' in approval;
    const text = isQuestion
      ? questionText(views, approval)
      : wholeText(
          views.card({ ...approval, options: ['approve', 'deny'], grant: undefined, behind: undefined }, WHOLE_CARD),
        );
    this.#options.output.write(`\n${text}\n`);
    this.#lines.setPrompt(isQuestion ? questionPrompt(views, approval) : approvalPrompt(views, approval));
    this.#lines.prompt();
    void this.#offerReview();
  }

  /** Says once for each card that others wait behind it. */
  async #offerReview(): Promise<void> {
    const card = this.#current;
    if (!card || 'seat' in card || this.#reviewOffered) return;
    const others = (await this.#attendance.review(card.id).catch(() => [])).length - 1;
    if (others < 1 || this.#current !== card || this.#reviewOffered || this.#dialog || this.#closed) return;
    this.#reviewOffered = true;
    this.#options.output.write(`\n${this.#options.views().say('terminal.more', { count: others })}\n`);
    this.#lines.prompt(true);
  }

  async #openDialog(card: Approval, line: string): Promise<void> {
    const { output, views } = this.#options;
    const dialog = await dialogFor(line, card, this.#attendance, views()).catch(messageOf);
    if (this.#current !== card || this.#closed) return;
    if (typeof dialog !== 'object') {
      if (dialog) output.write(`${dialog}\n`);
      return this.#lines.prompt();
    }
    this.#dialog = dialog;
    if (dialog.text) output.write(`\n${dialog.text}\n`);
    this.#lines.setPrompt(dialog.prompt);
    this.#lines.prompt();
    if (dialog.initial && this.#lines.terminal) this.#lines.write(dialog.initial);
  }

  /** No card is shown meanwhile: several may end or change by this one line. */
  async #closeDialog(dialog: Dialog, line: string): Promise<void> {
    this.#dialog = undefined;
    this.#held = true;
    this.#options.output.write(`${await dialog.take(line)}\n`);
    this.#held = false;
    this.#show();
  }

  async #printLink(): Promise<void> {
    const { output, link, views } = this.#options;
    const text = output.isTTY
      ? await link().then((url) => url && consoleLine(url), messageOf)
      : views().say('terminal.no-link');
    output.write(`${text}\n`);
    if (!this.#closed) this.#lines.prompt();
  }

  async #answer(line: string): Promise<void> {
    const card = this.#current;
    if (!card || this.#answering === card.id) return;
    if (this.#dialog) return this.#closeDialog(this.#dialog, line);
    if ('seat' in card && line.trim() === '') return this.#postpone(card);
    const send = this.#read(card, line);
    if (!send) return 'seat' in card ? this.#lines.prompt() : this.#openDialog(card, line);
    if (this.#engine.clock.monotonic() < this.#deafUntil) {
      this.#options.output.write(`${this.#options.views().say('terminal.too-soon')}\n`);
      return this.#lines.prompt();
    }
    this.#answering = card.id;
    const result = await send();
    if (result.ok) return;
    this.#answering = undefined;
    this.#options.output.write(`${refusalText(this.#options.views(), result)}\n`);
    if (this.#current === card && !this.#closed) this.#lines.prompt();
  }

  /** What sends the answer that this line gives, if it gives one. */
  #read(card: Approval | Asked, line: string): (() => Promise<AnswerResult>) | undefined {
    if ('seat' in card) {
      const answer = typedAnswer(card, line);
      return () =>
        this.#engine.write((writer) => writer.answerQuestion(card.seat, answer)).catch(() => refused('unavailable'));
    }
    const approves = /^\s*(y|yes|approve)\s*$/i.test(line);
    const denial = /^\s*(?:n|no|deny)(?:[\s,:，：]+(.*))?$/i.exec(line);
    if (!(approves || denial)) return undefined;
    const { id: approvalId, contentHash } = card;
    const decision = approves ? 'approve' : 'deny';
    return () => this.#attendance.respond({ approvalId, contentHash, decision, note: denial?.[1] });
  }

  #postpone(question: Asked): void {
    if (this.#open.size === 1) this.#lines.prompt();
    else {
      this.#open.delete(question.id);
      this.#open.set(question.id, question);
      this.#show();
    }
  }
}
