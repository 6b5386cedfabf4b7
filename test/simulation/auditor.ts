import type { AuditEntry } from '../../src/core/model/store-port.ts';
import {
  awaitsRunner,
  type Call,
  claimBy,
  endsBy,
  expiresAt,
  hasQuorum,
  isOpen,
  isPending,
  sameSession,
} from './call.ts';
import { FOREIGN_DESK, MS, OWNERS, personOf } from './cast.ts';
import { hold } from './invariant.ts';
import { type Model, YES } from './model.ts';

const STATES: Record<string, string> = {
  grant: 'approved',
  ineligible: 'denied',
  'rate-limit': 'denied',
  absent: 'expired',
  timeout: 'expired',
  'turn-ended': 'cancelled',
  shutdown: 'cancelled',
  terminal: 'cancelled',
  paused: 'cancelled',
};

type Step = (model: Model, call: Call, entry: AuditEntry, arriving: boolean) => void;

function countVote(model: Model, call: Call, { at, actor = '', surface }: AuditEntry, decision: string) {
  const what = `${decision} of ${call.name} by ${actor}`;
  hold('only the right people decide', model.wanted(decision, call, actor), `${what}, with no valid tap`);
  hold('only the right people decide', isOpen(call) && at < endsBy(call) && !model.paused, `${what}, not open`);
  const approvers = surface === FOREIGN_DESK ? (call.shown?.approvers ?? []) : call.approvers;
  // When a reload has made the earlier votes enough, a second tap closes the card.
  const repeats = call.votes.map(personOf).includes(personOf(actor)) && !hasQuorum(call, approvers);
  hold('only the right people decide', decision === 'deny' || !repeats, `${what}, counted twice`);
  call.votes.push(actor);
  return hasQuorum(call, approvers);
}

function mayBeWithdrawn(model: Model, call: Call, at: number) {
  return model.wanted('cancel', call) || model.turnEnded(call) || model.mayBeAbandoned(call, at);
}

function hasCause(model: Model, call: Call, { at, source = '' }: AuditEntry, arriving: boolean) {
  if (call.pushedAt === undefined && model.verdicts(call, at, arriving).includes(source)) return true;
  if (arriving) return false;
  // A new grant answers what was waiting. That it covers the call was checked when it was used.
  if (source === 'grant') return call.grantId !== undefined;
  if (source === 'timeout') return at >= expiresAt(call);
  if (source === 'turn-ended') return mayBeWithdrawn(model, call, at);
  if (source === 'terminal') return model.wanted('keyboard', call);
  if (source === 'paused') return call.wasPaused;
  if (source === 'shutdown') return call.awaited && model.restarting;
  if (source === 'absent' && call.unsent && at >= expiresAt(call)) return true;
  const { pushedAt = Infinity } = call;
  return source === 'absent' && model.troubleAt >= pushedAt && at >= Math.min(pushedAt + MS.grace, expiresAt(call));
}

function grantLapsed(model: Model, call: Call, at: number) {
  return call.grantId !== undefined && !model.grantCovers(call.grantId, call, at);
}

const STEPS: Partial<Record<AuditEntry['event'], Step>> = {
  pushed(model, call, { at }, arriving) {
    const first = model.stored.find((other) => isPending(other) && (other === call || sameSession(other, call)));
    hold('a session shows one card at a time', first === call && !call.pushedAt, `${call.name} before ${first?.name}`);
    const verdicts = model.verdicts(call, at, arriving);
    hold('each ending has its cause', verdicts.includes('ask'), `${call.name} was pushed, not ${verdicts}`);
    model.show(call, at, !arriving);
  },
  'sent-late'(_model, call, { at }) {
    hold(
      'each ending has its cause',
      call.sentAt === undefined && at < expiresAt(call) + MS.grace,
      `${call.name} got more time`,
    );
    call.sentAt = at;
  },
  voted(model, call, entry) {
    hold('what is valid is accepted', !countVote(model, call, entry, 'approve'), `${call.name} has its quorum`);
  },
  'grant-issued'(model, call, { at, actor = '', decision = '', grantId = '' }) {
    const isAllowed = call.grantable && OWNERS.includes(personOf(actor));
    hold('only the right people decide', isAllowed && model.wanted(decision, call, actor), `grant by ${actor}`);
    model.grants.set(grantId, {
      from: call,
      issuer: actor,
      until: decision === 'allow-hour' ? at + MS.hour : Infinity,
    });
  },
  'grant-used'(model, call, { at, grantId = '' }) {
    hold('nothing runs without a valid approval', model.grantCovers(grantId, call, at), `grant for ${call.name}`);
    call.grantId = grantId;
  },
  settled(model, call, entry, arriving) {
    const { at, state = '', source = '', actor } = entry;
    const what = `${call.name} ended ${state} by ${source}`;
    hold('the audit is whole', isPending(call), `${what}, a second time`);
    if (source === 'answer') {
      const isEnough = countVote(model, call, entry, state === 'approved' ? 'approve' : 'deny');
      hold('only the right people decide', isEnough || state === 'denied', `${what}, short of its quorum`);
    } else {
      const expected = STATES[source] ?? (call.rule.action === 'allow' ? 'approved' : 'denied');
      hold('each ending has its cause', state === expected && hasCause(model, call, entry, arriving), what);
    }
    call.ending = { state, source, at, by: actor };
    call.atKeyboard = source === 'terminal';
  },
  corrected(model, call) {
    const isFirst = !call.atKeyboard && !isPending(call);
    hold('only the right people decide', isFirst && model.wanted('keyboard', call), `${call.name} was corrected`);
    call.atKeyboard = true;
  },
  claimed(model, call, { at }) {
    hold('nothing runs twice', !call.alive, `${call.name} was handed out again`);
    const isValid = awaitsRunner(call) && at < claimBy(call) && !model.paused && !grantLapsed(model, call, at);
    hold('nothing runs twice', !call.atKeyboard, `${call.name} was handed out after the keyboard`);
    const isWanted = model.wanted('claim', call) || (call.claimants && call.ending?.at === at);
    hold('nothing runs without a valid approval', isValid && isWanted, `${call.name} was claimed`);
    hold('nothing runs without a valid approval', model.isOverruled(call) !== YES, `${call.name} is overruled`);
    call.alive = { atLeast: at + MS.lease, atMost: at + MS.lease };
  },
  released(model, call) {
    // An asker may leave during the very commit that takes the lease for it.
    const isWanted = model.wanted('release', call) || (call.claimants && call.runners.size === 0);
    hold('nothing runs twice', isWanted && !call.outcome, `${call.name} was released`);
    call.alive = undefined;
  },
  finished(model, call, { at, outcome = '' }) {
    const isRefused = model.wanted('claim', call) && model.isOverruled(call);
    const isStopped = isRefused || at >= claimBy(call) || call.wasPaused || grantLapsed(model, call, at);
    // An asker that heard of its lease too late gives it back.
    const isMended = call.claimants !== undefined && call.outcome === 'unknown' && model.wanted('release', call);
    const causes: Record<string, unknown> = {
      'never-ran': isMended || (awaitsRunner(call) && (isStopped || mayBeWithdrawn(model, call, at))),
      unknown: !call.outcome && at >= (call.alive?.atLeast ?? Infinity),
    };
    const cause = outcome in causes ? causes[outcome] : call.alive && model.wanted(outcome, call);
    const isFromKeyboard =
      call.atKeyboard && model.wanted(outcome === 'unknown' ? 'keyboard' : `keyboard ${outcome}`, call);
    hold('each ending has its cause', cause || isFromKeyboard, `${call.name} finished as ${outcome}`);
    call.outcome = outcome;
  },
};

/** Takes the audit in the order of its commits. Each entry must have a cause that the model knows, and then moves it. */
export class Auditor {
  readonly #model: Model;
  /** The call that has just arrived and has not been judged yet, and what may come of that. */
  #arrival?: { call: Call; verdicts: string[] };

  constructor(model: Model) {
    this.#model = model;
  }

  take(entry: AuditEntry, call: Call | undefined) {
    const model = this.#model;
    const { event, at, actor } = entry;
    const arriving = this.#arrival !== undefined && this.#arrival.call === call;
    if (!arriving) this.flush();
    else if (event !== 'grant-used') this.#arrival = undefined;

    if (event === 'paused' || event === 'resumed') {
      hold('only the right people decide', model.wanted(event, undefined, actor), `${event} by ${actor}`);
      model.paused = event === 'paused';
      for (const each of model.stored) each.wasPaused ||= model.paused;
    } else if (event === 'grant-revoked') model.grants.delete(entry.grantId ?? '');
    else if (event === 'reloaded') return;
    else if (event === 'requested') {
      hold('nothing runs twice', call && !call.id, `${call?.name} was stored twice`);
      Object.assign(call, { id: entry.approvalId, askedAt: at, watchedUntil: at });
      model.arrive(call);
      this.#arrival = { call, verdicts: model.verdicts(call, at, true) };
    } else {
      hold('the audit is whole', call?.id === entry.approvalId && call, `${event} with no request`);
      if (!arriving && isPending(call) && !isOpen(call)) model.reachFront(call);
      STEPS[event]?.(model, call, entry, arriving);
    }
  }

  /** A call that arrived and was neither pushed nor settled has been queued. */
  flush() {
    const { call, verdicts = ['ask'] } = this.#arrival ?? {};
    hold('each ending has its cause', verdicts.includes('ask'), `${call?.name} was queued, not ${verdicts}`);
    this.#arrival = undefined;
  }
}
