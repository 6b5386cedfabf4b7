import { createInterface, type Interface } from 'node:readline';
import { messageOf } from '../../base/errors.ts';
import { TERMINAL } from '../../base/identity.ts';
import type { Settlement } from '../../base/types.ts';
import { plainText } from '../../chat-surface/views/plain.ts';
import type { Views } from '../../chat-surface/views/types.ts';
import type { Attendance, Engine } from '../../core/engine.ts';
import type { Approval } from '../../core/model/approval.ts';
import { consoleLine } from './greeting.ts';

const QUESTION = 'Approve? [y]es, [n]o, or "no <reason>": ';
/** An answer this soon after a card was withdrawn was meant for that card, and not for the next. */
const SETTLE_IN_MS = 1000;
const WHOLE = { fits: () => true, alters: () => false };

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

/** Asks in the daemon's own terminal, one card at a time. */
export class TerminalSurface {
  readonly #engine: Engine;
  readonly #options: TerminalOptions;
  readonly #lines: Interface;
  readonly #attendance: Attendance;
  /** In order of arrival. The first is the one on screen. */
  readonly #open = new Map<string, Approval>();
  #answering?: string;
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
    this.#attendance = engine.surfaces.register('terminal', 'countersign').attend(TERMINAL, {
      requested: (approval) => this.#add(approval),
      settled: (id, settlement) => this.#remove(id, settlement),
    });
    this.#lines = createInterface({ input, output, prompt: '', historySize: 0 });
    this.#lines.on('line', (line) => void (line.trim() === 'console' ? this.#printLink() : this.#answer(line)));
    // A window that has closed fails every read.
    this.#lines.on('error', onInterrupt);
    this.#lines.on('SIGINT', onInterrupt);
    this.#lines.on('close', () => {
      if (!this.#closed) output.write('\nInput has ended, so approvals are no longer asked here. Ctrl-C stops.\n');
      this.#closed = true;
      this.#cancelReport?.();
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

  get #current(): Approval | undefined {
    return this.#held ? undefined : this.#open.values().next().value;
  }

  #add(approval: Approval): void {
    this.#open.set(approval.id, approval);
    if (this.#open.size === 1) this.#show();
  }

  #remove(id: string, { state }: Settlement): void {
    const wasShown = this.#current?.id === id;
    this.#open.delete(id);
    if (!wasShown) return;
    const unanswered = this.#answering !== id;
    if (unanswered) this.#deafUntil = this.#engine.clock.now() + SETTLE_IN_MS;
    this.#options.output.write(`${unanswered ? '\n' : ''}${state.charAt(0).toUpperCase()}${state.slice(1)}.\n`);
    this.#show();
  }

  #show(): void {
    const approval = this.#current;
    this.#lines.setPrompt('');
    if (!approval || this.#closed) return;
    // Whatever was typed before this card appeared is no answer to it.
    if (this.#lines.terminal) for (const name of ['e', 'u']) this.#lines.write(null, { ctrl: true, name });
    const shown: Approval = { ...approval, options: ['approve', 'deny'], grant: undefined };
    const options = { format: WHOLE, platform: TERMINAL.platform, dataOf: String, mention: [], ping: false };
    const { message, files } = this.#options.views().card(shown, options);
    const attached = files.map(({ content }) => ({ kind: 'code' as const, text: content }));
    this.#options.output.write(`\n${plainText({ ...message, blocks: [...attached, ...message.blocks] })}\n`);
    this.#lines.setPrompt(QUESTION);
    this.#lines.prompt();
  }

  async #printLink(): Promise<void> {
    const { output, link } = this.#options;
    const text = output.isTTY
      ? await link().then((url) => url && consoleLine(url), messageOf)
      : 'A link is printed only on a terminal, and this output goes elsewhere.';
    output.write(`${text}\n`);
    if (!this.#closed) this.#lines.prompt();
  }

  async #answer(line: string): Promise<void> {
    const approval = this.#current;
    if (!approval || this.#answering === approval.id) return;
    const approves = /^\s*(y|yes|approve)\s*$/i.test(line);
    const denial = /^\s*(?:n|no|deny)(?:[\s,:]+(.*))?$/i.exec(line);
    if (!(approves || denial)) return this.#lines.prompt();
    if (this.#engine.clock.now() < this.#deafUntil) {
      this.#options.output.write('The request changed just as you answered. Read this one, then answer again.\n');
      return this.#lines.prompt();
    }
    const { id: approvalId, contentHash } = approval;
    this.#answering = approvalId;
    const result = await this.#attendance.respond({
      approvalId,
      contentHash,
      decision: approves ? 'approve' : 'deny',
      note: denial?.[1],
    });
    if (result.ok) return;
    this.#answering = undefined;
    this.#options.output.write(`${result.message}\n`);
    if (this.#current === approval && !this.#closed) this.#lines.prompt();
  }
}
