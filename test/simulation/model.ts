import {
  audienceOf,
  type Call,
  hasQuorum,
  holdsToken,
  identical,
  isApprover,
  isEligible,
  isGrantable,
  isOpen,
  isOwnerOnly,
  isPending,
  sameRoot,
  takesPart,
} from './call.ts';
import { CAP, DESK, MS, personOf } from './cast.ts';
import { FIRST_SETUP, type Rule, type Setup } from './rules.ts';
import { approversOf, namedBy, ruleAtFront, ruleFor } from './terms.ts';

/** A change whose answer has not come, or was lost, may or may not hold. `min` is "and", and `max` is "or". */
export const [NO, MAYBE, YES] = [0, 0.5, 1];

/** Something that was sent to the product in this step. Only these, and time, can cause an entry in the audit. */
export interface Intent {
  kind: string;
  call?: Call;
  who?: string;
  isValid?(): boolean;
}

interface Grant {
  from: Call;
  issuer: string;
  until: number;
}

/** The state of the world as the rules of the product describe it. It shares no code with the product. */
export class Model {
  readonly calls: Call[] = [];
  /** Those that were stored, in order of arrival. */
  readonly stored: Call[] = [];
  readonly grants = new Map<string, Grant>();
  readonly away = new Map<string, number>();
  readonly endedTurns = new Map<string, number>();
  /** How often `pending` was said, by place. */
  readonly reposts = new Map<string, number>();
  setup = FIRST_SETUP;
  desk = { present: NO, until: 0 };
  intents: Intent[] = [];
  paused = false;
  restarting = false;
  /** When a process last started. */
  startedAt = 0;
  /** A second process has run, which learns of the first only through the store. */
  hadCompany = false;
  /** When a card last failed to arrive, or someone last left. */
  troubleAt = 0;

  wanted(kind: string, call?: Call, who?: string) {
    return this.intents.some(
      (intent) => intent.kind === kind && intent.call === call && intent.who === who && (intent.isValid?.() ?? true),
    );
  }

  reload(setup: Setup) {
    this.setup = setup;
    for (const call of this.stored) this.#putUnder(call, call.rule);
  }

  arrive(call: Call) {
    this.stored.push(call);
    this.#putUnder(call, ruleFor(this.setup, call));
    call.grantable = isGrantable(call);
  }

  /** A queued call takes today's terms. It is never allowed outright: then it keeps those that it had. */
  reachFront(call: Call) {
    const today = ruleAtFront(this.setup, call);
    const keepsGrant = call.grantable && today === call.rule;
    if (today.action !== 'allow') this.#putUnder(call, today);
    // What a new grant would cover cannot be told from a masked text.
    call.grantable = holdsToken(call) ? keepsGrant : today.action === 'ask' && isGrantable(call);
  }

  show(call: Call, at: number, wasQueued: boolean) {
    call.pushedAt = at;
    call.shown = { approvers: call.approvers, places: new Set(), wasQueued };
    this.#putUnder(call, call.rule);
  }

  /** Whether today's settings stop an approved call at its claim, where its raw text is known. */
  isOverruled(call: Call) {
    const today = ruleFor(this.setup, call);
    const source = call.ending?.source;
    if (today.action === 'deny' || (source === 'answer' && !hasQuorum(call, call.approvers))) return YES;
    if (today.action === 'allow') return NO;
    if (source === 'grant') return Number(today !== call.rule);
    const wasJudgedBlind = source === 'answer' && holdsToken(call) && call.shown?.wasQueued;
    return wasJudgedBlind && !hasQuorum(call, namedBy(this.setup, call, today), today) ? YES : NO;
  }

  turnEnded({ agent, turn }: Call) {
    return this.endedTurns.get(`${agent} ${turn}`) ?? NO;
  }

  /** From when an attached call counts as left by its asker. */
  abandonedAt(call: Call) {
    if (!call.attached) return Infinity;
    return Math.max(call.ending?.at ?? call.watchedUntil, this.startedAt) + MS.grace;
  }

  /** Another process sees only the stored heartbeats of a wait, and a jump of the clock outruns them. */
  mayBeAbandoned(call: Call, at: number) {
    if (!call.attached || !this.hadCompany) return at >= this.abandonedAt(call);
    return at >= (call.ending?.at ?? call.askedAt) + MS.grace;
  }

  grantCovers(grantId: string, call: Call, at: number) {
    const grant = this.grants.get(grantId);
    if (!grant || at >= grant.until || !call.grantable) return false;
    const { from, issuer } = grant;
    const isAlike = from.tool === call.tool && (call.tool === 'read' || from.args.text === call.args.text);
    return (
      isAlike &&
      from.agent === call.agent &&
      from.rule === call.rule &&
      takesPart(call, issuer) &&
      isApprover(call, issuer)
    );
  }

  /** What may come of judging the call now: the source of an ending, or `ask`. The first test that holds decides. */
  verdicts(call: Call, at: number, arriving: boolean) {
    const others = this.stored.filter((other) => other !== call && sameRoot(other, call));
    const twins = others.filter((other) => identical(other, call));
    const denials = twins.map(({ ending }) =>
      ending?.source === 'answer' && ending.state === 'denied' ? ending.at : 0,
    );
    const counted = others.filter(
      (other) =>
        isOwnerOnly(other) === isOwnerOnly(call) &&
        other.ending?.state !== 'approved' &&
        other.ending?.source !== 'terminal',
    );
    const cards = counted.map(({ pushedAt = 0 }) => within(pushedAt, MS.per, at)).sort((a, b) => b - a);
    const tests: [string, number | boolean][] = [
      ['shutdown', this.restarting && arriving ? MAYBE : NO],
      ['turn-ended', this.turnEnded(call)],
      ['paused', this.paused],
      ['rule', call.rule.action !== 'ask'],
      ['ineligible', !isEligible(call)],
      ['rate-limit', within(Math.max(0, ...denials), MS.cooldown, at)],
      ['grant', [...this.grants.keys()].some((id) => this.grantCovers(id, call, at))],
      ['absent', YES - this.#someonePresent(call, at, arriving)],
      ['rate-limit', arriving && twins.filter(isPending).length >= 3],
      ['rate-limit', cards[CAP - 1] ?? NO],
      ['ask', YES],
    ];
    const decisive = tests.findIndex(([, holds]) => Number(holds) === YES);
    return tests.slice(0, decisive + 1).flatMap(([source, holds]) => (holds ? [source] : []));
  }

  #putUnder(call: Call, rule: Rule) {
    call.rule = rule;
    call.approvers = approversOf(this.setup, call);
    if (isOpen(call)) for (const { place } of audienceOf(call)) call.shown?.places.add(place);
  }

  #someonePresent(call: Call, at: number, arriving: boolean) {
    const inChat = audienceOf(call).map(({ who }) => {
      const hasJustTyped = arriving && call.participants.includes(who);
      const here = call.rule.approvers !== 'participants' || hasJustTyped ? YES : MAYBE;
      return Math.min(here, YES - (this.away.get(personOf(who)) ?? NO));
    });
    const atDesk = Math.min(this.desk.present, at < this.desk.until ? YES : MAYBE, Number(isApprover(call, DESK.who)));
    return Math.max(atDesk, ...inChat);
  }
}

/** Whether a period still runs. Its very last instant may count either way. */
function within(from: number, periodMs: number, at: number) {
  return at === from + periodMs ? MAYBE : Number(at < from + periodMs);
}
