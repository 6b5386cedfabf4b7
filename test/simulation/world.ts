import { CountersignError } from '../../src/base/errors.ts';
import { FakeClock } from '../support/clock.ts';
import { Auditor } from './auditor.ts';
import { Bot } from './bot.ts';
import { type Call, isPending } from './call.ts';
import { type CommitFate, Host, type Role } from './host.ts';
import { hold } from './invariant.ts';
import { MAYBE, Model, NO } from './model.ts';
import { Random } from './random.ts';
import { FOREIGN_SETTINGS, settingsOf } from './rules.ts';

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
  readonly trace: string[] = [];
  host!: Host;
  /** The other process on the store, while one runs. */
  second?: Host;
  /** The process that takes what is sent next. */
  serving!: Host;
  hadLibrary = false;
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
        this.#noteFault('platform');
      };
    }
  }

  get now() {
    return this.clock.now();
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
    const faults = this.#faults;
    this.#checks.push(() => faults === this.#faults && check());
  }

  /** Lets all that is under way come to rest, and brings the model up to date. */
  async settle() {
    await Host.idle(this.hosts);
    if (this.second?.dead) await this.endSecond('crash');
    if (this.host.dead) return this.restart('crash');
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
    this.#noteFault('process');
  }

  async restart(how: 'stop' | 'crash') {
    const { model } = this;
    this.log(how);
    model.restarting = true;
    model.desk.present = Math.min(model.desk.present, MAYBE);
    await this.#end(this.host, how);
    for (;;) {
      // A second process has the store to itself for that long.
      this.clock.advance(this.random.pick([0, 0, 1000, 25_000, 150_000]));
      await Host.idle(this.hosts);
      if (await this.start()) break;
      await this.#end(this.host, 'crash');
    }
    await this.settle();
    const survivor = model.stored.find((call) => call.awaited && isPending(call));
    hold('every request settles', !survivor, `${survivor?.name} outlived its process`);
    model.restarting = false;
    model.desk.present = NO;
  }

  /** Resolves to whether the process came up. */
  async start(role: Role = 'daemon') {
    const { model, clock } = this;
    this.log(`the ${role} starts`);
    const host = new Host(role);
    const note = ({ err }: { err?: Error }) => {
      const isExpected = !err || host.dead || err instanceof CountersignError;
      if (!isExpected) this.#checks.push(() => hold('no error is unexpected', false, `${err.stack}`));
    };
    const start = await host.open({
      settings: role === 'library' ? FOREIGN_SETTINGS : settingsOf(model.setup),
      dataDir: this.#dataDir,
      clock,
      adapters: role === 'library' ? [] : this.bots,
      logger: { debug: note, info: note, warn: note, error: note },
      newId: () => `id-${++this.#ids}`,
      nextCommit: () => this.#nextCommit(),
    });
    if (role === 'daemon') {
      this.host = host;
      this.waits.clear();
      if (model.restarting) model.troubleAt = this.now;
      await this.#readAudit();
      for (const call of model.stored) call.watchedUntil = Math.min(call.watchedUntil, this.now);
    } else {
      this.second = host;
      model.hadCompany = true;
      this.hadLibrary ||= role === 'library';
    }
    model.startedAt = this.now;
    return this.#drive(host, start());
  }

  async endSecond(how: 'stop' | 'crash') {
    if (!this.second) return;
    this.log(`the ${this.second.role}: ${how}`);
    await this.#end(this.second, how);
    this.second = undefined;
  }

  async #end(host: Host, how: 'stop' | 'crash') {
    this.#faults++;
    if (how === 'stop') await this.#drive(host, host.service.close());
    await host.bury();
    if (host.role !== 'library') {
      this.mayHaveStrays ||= how === 'crash';
      for (const bot of this.bots) bot.release();
    }
    await Host.idle(this.hosts);
    if (host.role === 'library') return;
    for (const bot of this.bots) bot.told = [];
    // The other process has yet to take over the bots.
    if (this.second && this.second.role !== 'library') this.#noteFault('process');
  }

  /** Lets time pass for as long as the process needs it to start or to stop. Resolves to whether that worked. */
  async #drive(host: Host, work: Promise<unknown>) {
    let worked: boolean | undefined;
    const ended = (result: boolean) => () => {
      worked = result;
    };
    work.then(ended(true), ended(false));
    await Host.idle(this.hosts);
    for (let seconds = 0; worked === undefined && !host.dead; seconds++) {
      hold('every request settles', seconds < 600, 'starting or stopping never ends');
      for (const bot of this.bots) bot.release();
      this.clock.advance(1000);
      await Host.idle(this.hosts);
    }
    return worked && !host.dead;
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
    if (this.second) this.#lag = 2;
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
      const ask = event === 'requested' ? (await store.approval(approvalId))?.ask : undefined;
      const call = calls.find((each) => each.name === ask?.callId || each.id === approvalId);
      if (call) call.hash ??= ask?.contentHash;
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
