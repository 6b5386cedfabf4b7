import { CountersignError } from '../../src/base/errors.ts';
import { FakeClock } from '../support/clock.ts';
import { Auditor } from './auditor.ts';
import { Bot } from './bot.ts';
import type { Call } from './call.ts';
import { MS } from './cast.ts';
import { type CommitFate, Host } from './host.ts';
import { hold } from './invariant.ts';
import { auditLetter, type Letter, WRITER } from './letters.ts';
import { Model } from './model.ts';
import { endSecond, restart } from './processes.ts';
import { auditQuestion, type Question } from './questions.ts';
import { Random } from './random.ts';
import { auditRefund, CASHIER, type Refund } from './refunds.ts';

/** Longer than the longest pause between two attempts at anything. */
export const RECOVERY_MS = 35_000;
const HOPS = 4;
/** How often a process looks for what another has written. */
const LOOK_MS = 1000;

/** The product, the platforms and the model, on one clock. */
export class World {
  readonly random: Random;
  readonly model = new Model();
  readonly clock = new FakeClock();
  readonly bots = [new Bot(), new Bot({ platform: 'slack', selfId: 'U00009000' })];
  readonly letters: Letter[] = [];
  readonly refunds: Refund[] = [];
  readonly questions: Question[] = [];
  /** How far behind the product's clock has been, the latest first. */
  readonly lags = [0];
  readonly trace: string[] = [];
  host!: Host;
  /** The other process on the store, while one runs. */
  second?: Host;
  /** The process that takes what is sent next. */
  serving!: Host;
  hadLibrary = false;
  /** Whether the clock is ever set back in this run. */
  stepsBack = false;
  /** The fates of the next commits. */
  commits: CommitFate[] = [];
  /** The runners and people with a message under way in this step. Each sends one at a time. */
  readonly #busy = new Set<string>();
  /** The waits that this process has not answered. */
  readonly waits = new Set<{ call: Call }>();
  /** A failed send, a failed commit or a crash may have left a card twice in a chat. */
  mayHaveStrays = false;
  #checks: (() => void)[] = [];
  faults = 0;
  readonly #lastFault = { process: { at: 0, hops: -HOPS }, platform: { at: 0, hops: -HOPS } };
  #hops = 0;
  /** The looks still needed for one process to read the other's last commit, and then to act on it. */
  #lag = 0;
  #auditSeq = 0;
  #ids = 0;
  readonly #auditor = new Auditor(this.model);
  readonly #dataDir: string;
  readonly #startedAt = this.clock.now();

  constructor(seed: number, dataDir: string) {
    this.random = new Random(seed);
    this.#dataDir = dataDir;
    for (const bot of this.bots) {
      bot.onFault = () => {
        this.mayHaveStrays = true;
        this.model.troubleAt = this.now;
        this.noteFault('platform');
      };
    }
  }

  /** The true time, by which the model goes. The product's clock is behind it by all its steps back. */
  get now() {
    return this.clock.monotonic();
  }

  get hosts() {
    return this.second ? [this.host, this.second] : [this.host];
  }

  get daemons() {
    return this.hosts.filter(({ role }) => role !== 'library');
  }

  /** Whether the processes have had the time to get over their last fault, and to hear of each other. */
  get isSteady() {
    return this.#isOver('process') && this.#lag === 0;
  }

  get arePlatformsSteady() {
    return this.#isOver('platform') && this.bots.every((bot) => bot.busy === 0);
  }

  log(line: string) {
    this.trace.push(`${((this.now - this.#startedAt) / 1000).toFixed(3).padStart(9)} ${line}`);
  }

  turnTo(host: Host) {
    this.serving = host;
    for (const bot of this.bots) bot.events = host.listeners.get(bot);
  }

  gate({ agent }: Pick<Call, 'agent'>) {
    return this.serving.service.gate({ agent, tenant: 'default' });
  }

  /** Sends something. Its answer, if one comes, is checked once the model has caught up with the audit. */
  send<T>(what: string, sending: Promise<T>, check: (answer: T) => void, refused = (_code: string) => {}) {
    const host = this.serving;
    this.log(host === this.host ? what : `${what}, at the ${host.role}`);
    const hear = (said: string, then: () => void) => {
      if (host.dead) return;
      this.log(`  ${what} -> ${said}`);
      this.#checks.push(then);
    };
    sending.then(
      (answer) => hear(summaryOf(answer), () => check(answer)),
      (error) =>
        hear(error.code, () => {
          hold('no error is unexpected', error instanceof CountersignError, error.stack);
          if (error.code !== 'unavailable') refused(error.code);
        }),
    );
  }

  takeTurn(sender: string) {
    return !this.#busy.has(sender) && this.#busy.add(sender);
  }

  afterwards(check: () => void) {
    this.#checks.push(check);
  }

  /** Checks this at the end of the step, unless the process has a fault first. */
  demand(check: () => void) {
    const faults = this.faults;
    this.#checks.push(() => faults === this.faults && check());
  }

  /** Lets all that is under way come to rest, and brings the model up to date. */
  async settle() {
    await Host.idle(this.hosts);
    if (this.second?.dead) await endSecond(this, 'crash');
    if (this.host.dead) return restart(this, 'crash');
    await this.#catchUp();
    if (this.isSteady) for (const bot of this.bots) for (const id of bot.told.splice(0)) bot.known.add(id);
  }

  async pass(ms: number) {
    this.log(`${ms} ms pass`);
    for (let hop = 0; hop < HOPS; hop++) {
      this.#hops++;
      const hopMs = Math.floor((ms + hop) / HOPS);
      if (hopMs >= LOOK_MS) this.#lag = Math.max(0, this.#lag - 1);
      this.clock.advance(hopMs);
      await this.settle();
    }
  }

  /** Time passes, and no timer fires. */
  freeze(ms: number) {
    this.log(`frozen for ${ms} ms`);
    this.clock.skip(ms);
    this.noteFault('process');
  }

  /** Only once the audit has been read, so that the time of each entry can be put right. */
  stepBack() {
    const ms = this.random.pick([3000, 15_000, 45_000, 600_000, 2 * MS.hour]);
    this.log(`the clock steps back ${ms} ms`);
    this.clock.step(-ms);
    this.lags.unshift(this.lags[0] + ms);
    this.noteFault('process');
  }

  /** What a process runs on. */
  surroundings(host: Host) {
    const note = ({ err }: { err?: Error }) => {
      const isExpected = !err || host.dead || err instanceof CountersignError;
      if (!isExpected) this.#checks.push(() => hold('no error is unexpected', false, `${err.stack}`));
    };
    return {
      dataDir: this.#dataDir,
      clock: this.clock,
      logger: { debug: note, info: note, warn: note, error: note },
      newId: () => `id-${++this.#ids}`,
      nextCommit: () => this.#nextCommit(),
    };
  }

  noteFault(kind: 'process' | 'platform') {
    this.#lastFault[kind] = { at: this.now, hops: this.#hops };
  }

  /** A recovery can be a chain of timers, and one hop of the clock, however long, fires only one link of it. */
  #isOver(kind: 'process' | 'platform') {
    const { at, hops } = this.#lastFault[kind];
    return this.now > at + RECOVERY_MS && this.#hops >= hops + HOPS;
  }

  #nextCommit() {
    const fate = this.commits.shift() ?? 'done';
    if (this.second) this.#lag = 2;
    if (fate === 'done') return fate;
    this.log(`commit ${fate}`);
    this.mayHaveStrays = true;
    this.faults++;
    this.noteFault('process');
    return fate;
  }

  async #catchUp() {
    await this.readAudit();
    for (const check of this.#checks.splice(0)) check();
    this.model.intents = [];
    this.#busy.clear();
  }

  async readAudit() {
    const { store } = this.host.service;
    const { calls } = this.model;
    for (const written of await store.auditAfter(this.#auditSeq, 10_000)) {
      const entry = { ...written, at: written.at + this.lags[0] };
      const { event, approvalId = '', state, source, outcome, actor } = entry;
      const letter = entry.agent === WRITER.agent ? await store.approval(approvalId) : undefined;
      const refund = entry.agent === CASHIER.agent ? await store.approval(approvalId) : undefined;
      const ask = event === 'requested' ? (await store.approval(approvalId))?.ask : undefined;
      const call = calls.find((each) => each.name === ask?.callId || each.id === approvalId);
      const question = this.questions.find((each) => each.name === ask?.callId || each.id === approvalId);
      if (call) call.hash ??= ask?.contentHash;
      this.log(
        `    audit: ${[(call ?? question)?.name ?? (letter ?? refund)?.ask.callId, event, state, source, outcome, actor].filter(Boolean).join(' ')}`,
      );
      if (letter) auditLetter(this, entry, letter);
      else if (refund) auditRefund(this, entry, refund);
      else if (entry.kind) auditQuestion(question, entry);
      else this.#auditor.take(entry, call);
      if (event === 'sent-late' && call) {
        // After failed commits this is stored later than the card left, and the wait counts from when it left.
        const leftAt = ((await store.approval(approvalId))?.status.expiresAt ?? 0) + this.lags[0] - MS.wait;
        call.sentAt = Math.max(call.pushedAt ?? 0, Math.min(leftAt, entry.at));
      }
      this.#auditSeq = entry.seq;
    }
    this.#auditor.flush();
    for (const asked of [...calls, ...this.questions]) {
      if (asked.id && !asked.ending) asked.unsent = (await store.approval(asked.id))?.status.sendBy !== undefined;
    }
  }
}

function summaryOf(answer: unknown) {
  const { state, reply, refusal } = Object(answer);
  return String(state ?? reply ?? refusal ?? (typeof answer === 'string' ? answer : 'ok'));
}
