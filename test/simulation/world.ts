import { CountersignError } from '../../src/base/errors.ts';
import type { Attendance } from '../../src/core/runtime/surfaces.ts';
import { FakeClock } from '../support/clock.ts';
import { Auditor } from './auditor.ts';
import { Bot } from './bot.ts';
import { type Call, isPending } from './call.ts';
import { DESK, identityOf, SETTINGS } from './cast.ts';
import { type CommitFate, Host } from './host.ts';
import { hold } from './invariant.ts';
import { MAYBE, Model, NO } from './model.ts';
import { Random } from './random.ts';

/** Longer than the longest pause between two attempts at anything. */
export const RECOVERY_MS = 35_000;
const HOPS = 4;

/** The product, the platforms and the model, on one clock. */
export class World {
  readonly random: Random;
  readonly model = new Model();
  readonly clock = new FakeClock();
  readonly bots = [new Bot(), new Bot({ platform: 'slack', selfId: 'U00009000' })];
  readonly trace: string[] = [];
  host!: Host;
  desk!: Attendance;
  /** The fates of the next commits. */
  commits: CommitFate[] = [];
  /** The runners and people with a message under way in this step. Each sends one at a time. */
  readonly #busy = new Set<string>();
  /** The waits that this process has not answered. */
  readonly waits = new Set<{ call: Call }>();
  /** A failed send, a failed commit or a crash may have left a card twice in a chat. */
  mayHaveStrays = false;
  #checks: (() => void)[] = [];
  #faults = 0;
  readonly #lastFault = { process: { at: 0, hops: -HOPS }, platform: { at: 0, hops: -HOPS } };
  #hops = 0;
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
        this.#noteFault('platform');
      };
    }
  }

  get now() {
    return this.clock.now();
  }

  /** Whether the process has had the time to get over its last fault. */
  get isSteady() {
    return this.#isOver('process');
  }

  get arePlatformsSteady() {
    return this.#isOver('platform') && this.bots.every((bot) => bot.busy === 0);
  }

  log(line: string) {
    this.trace.push(`${((this.now - this.#startedAt) / 1000).toFixed(3).padStart(9)} ${line}`);
  }

  gate({ agent }: Pick<Call, 'agent'>) {
    return this.host.service.gate({ agent, tenant: 'default' });
  }

  /** Sends something. Its answer, if one comes, is checked once the model has caught up with the audit. */
  send<T>(what: string, sending: Promise<T>, check: (answer: T) => void, refused = (_code: string) => {}) {
    const { host } = this;
    this.log(what);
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
    const faults = this.#faults;
    this.#checks.push(() => faults === this.#faults && check());
  }

  /** Lets all that is under way come to rest, and brings the model up to date. */
  async settle() {
    await this.host.idle();
    if (this.host.dead) return this.restart('crash');
    await this.#catchUp();
    if (this.isSteady) for (const bot of this.bots) for (const id of bot.told.splice(0)) bot.known.add(id);
  }

  async pass(ms: number) {
    this.log(`${ms} ms pass`);
    for (let hop = 0; hop < HOPS; hop++) {
      this.#hops++;
      this.clock.advance(Math.floor((ms + hop) / HOPS));
      await this.settle();
    }
  }

  /** Time passes, and no timer fires. */
  freeze(ms: number) {
    this.log(`frozen for ${ms} ms`);
    this.clock.skip(ms);
    this.#noteFault('process');
  }

  async restart(how: 'stop' | 'crash') {
    const { model } = this;
    this.log(how);
    this.mayHaveStrays ||= how === 'crash';
    this.#faults++;
    model.restarting = true;
    model.desk.present = Math.min(model.desk.present, MAYBE);
    if (how === 'stop') await this.#drive(this.host.service.close());
    do {
      await this.host.bury();
      for (const bot of this.bots) bot.release();
      await this.host.idle();
      this.clock.skip(this.random.pick([0, 0, 1000, 25_000, 150_000]));
    } while (!(await this.start()));
    await this.settle();
    const survivor = model.stored.find((call) => call.awaited && isPending(call));
    hold('every request settles', !survivor, `${survivor?.name} outlived its process`);
    model.restarting = false;
    model.desk.present = NO;
  }

  /** Resolves to whether the process came up. */
  async start() {
    const { model, clock, bots } = this;
    this.log('start');
    for (const bot of bots) Object.assign(bot, { told: [], events: undefined });
    this.waits.clear();
    const host = new Host();
    const note = ({ err }: { err?: Error }) => {
      const isExpected = !err || host.dead || err instanceof CountersignError;
      if (!isExpected) this.#checks.push(() => hold('no error is unexpected', false, `${err.stack}`));
    };
    await host.open({
      settings: SETTINGS,
      dataDir: this.#dataDir,
      clock,
      adapters: bots,
      logger: { debug: note, info: note, warn: note, error: note },
      newId: () => `id-${++this.#ids}`,
      nextCommit: () => this.#nextCommit(),
    });
    this.host = host;
    if (model.restarting) model.troubleAt = this.now;
    await this.#readAudit();
    model.startedAt = this.now;
    for (const call of model.stored) call.watchedUntil = Math.min(call.watchedUntil, this.now);
    const sink = { requested() {}, settled() {} };
    this.desk = host.service.engine.surfaces.register(DESK.place).attend(identityOf(DESK.who), sink);
    return this.#drive(host.service.start());
  }

  /** Lets time pass for as long as the process needs it to start or to stop. Resolves to whether that worked. */
  async #drive(work: Promise<void>) {
    let worked: boolean | undefined;
    const ended = (result: boolean) => () => {
      worked = result;
    };
    work.then(ended(true), ended(false));
    await this.host.idle();
    for (let seconds = 0; worked === undefined && !this.host.dead; seconds++) {
      hold('every request settles', seconds < 600, 'starting or stopping never ends');
      for (const bot of this.bots) bot.release();
      this.clock.advance(1000);
      await this.host.idle();
    }
    return worked && !this.host.dead;
  }

  #noteFault(kind: 'process' | 'platform') {
    this.#lastFault[kind] = { at: this.now, hops: this.#hops };
  }

  /** A recovery can be a chain of timers, and one hop of the clock, however long, fires only one link of it. */
  #isOver(kind: 'process' | 'platform') {
    const { at, hops } = this.#lastFault[kind];
    return this.now > at + RECOVERY_MS && this.#hops >= hops + HOPS;
  }

  #nextCommit() {
    const fate = this.commits.shift() ?? 'done';
    if (fate === 'done') return fate;
    this.log(`commit ${fate}`);
    this.mayHaveStrays = true;
    this.#faults++;
    this.#noteFault('process');
    return fate;
  }

  async #catchUp() {
    await this.#readAudit();
    for (const check of this.#checks.splice(0)) check();
    this.model.intents = [];
    this.#busy.clear();
  }

  async #readAudit() {
    const { store } = this.host.service;
    const { calls } = this.model;
    for (const entry of await store.auditAfter(this.#auditSeq, 10_000)) {
      const { event, approvalId = '', state, source, outcome, actor } = entry;
      const shown = event === 'requested' ? (await store.approval(approvalId))?.ask.shown : undefined;
      const call = calls.find((each) => each.name === shown?.callId || each.id === approvalId);
      if (call) call.hash ??= shown?.contentHash;
      this.log(`    audit: ${[call?.name, event, state, source, outcome, actor].filter(Boolean).join(' ')}`);
      this.#auditor.take(entry, call);
      this.#auditSeq = entry.seq;
    }
    this.#auditor.flush();
  }
}

function summaryOf(answer: unknown) {
  const { state, reply, refusal } = Object(answer);
  return String(state ?? reply ?? refusal ?? (typeof answer === 'string' ? answer : 'ok'));
}
