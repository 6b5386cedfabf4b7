import { DESK, IDENTITIES, MS, OWNERS, PEOPLE, personOf, platformOf, type Session, TOKEN } from './cast.ts';
import type { Rule } from './rules.ts';

/** What an agent asks. */
export interface Asked {
  name: string;
  agent: string;
  session: Session;
  turn: string;
  tool: string;
  args: { text: string };
  hand: boolean;
  participants: string[];
  maxWaitMs?: number;
  attached: boolean;
  /** It ends with the process that asked. */
  awaited: boolean;
  /** Its agent ends at once, and comes back later. */
  detached?: boolean;
  /** Its agent shows a prompt of its own beside the card. */
  keyboard?: boolean;
}

/** One call as the model knows it: what was asked, and what the audit has said of it since. */
export interface Call extends Asked {
  id?: string;
  hash?: string;
  askedAt: number;
  /** The rule that it is judged by. It is fixed once the card is shown. */
  rule: Rule;
  /** The people who may answer it under today's settings. */
  approvers: string[];
  /** Whether a grant may approve it, and so whether its card offers one. */
  grantable: boolean;
  /** How it was put to people. `places` grows when a reload brings in another approver. */
  shown?: { approvers: string[]; places: Set<string>; wasQueued: boolean };
  pushedAt?: number;
  /** When its first card went out, if that was late. */
  sentAt?: number;
  /** No card of it is stored as sent, so it may outlast its wait by a grace period. */
  unsent?: boolean;
  /** Until when someone is known to wait on it. */
  watchedUntil: number;
  /** How many wait in a request that takes the lease when it is approved. */
  claimants?: number;
  votes: string[];
  ending?: { state: string; source: string; at: number; by?: string };
  grantId?: string;
  /** A pause began after it was asked. It may be withdrawn for that even after a quick resume. */
  wasPaused?: boolean;
  /** Set while a runner has the lease. A heartbeat whose answer was lost makes the two differ. */
  alive?: { atLeast: number; atMost: number };
  outcome?: string;
  /** Its agent has said that it was answered there. */
  atKeyboard?: boolean;
  /** The answers that people were told had counted. */
  acknowledged: number;
  /** What each runner believes, from the answers that it got. */
  runners: Map<string, 'holding' | 'ran'>;
}

export const isPending = (call: Call) => call.id !== undefined && !call.ending;
export const isOpen = (call: Call) => isPending(call) && call.pushedAt !== undefined;
export const awaitsRunner = (call: Call) => call.ending?.state === 'approved' && !call.alive && !call.outcome;
export const holdsToken = (call: Asked) => call.args.text.includes(TOKEN);
export const isOwnerOnly = (call: Call) => call.rule.approvers === undefined;
const chatAskedIn = (call: Call) => call.rule.chat ?? call.session.chat;
export const takesPart = (call: Asked, who: string) => call.participants.map(personOf).includes(personOf(who));
const askFrom = ({ rule }: Call) => rule.askFrom ?? (rule.selfApproval === false ? 'anyone' : 'approvers');

export const sameRoot = (a: Asked, b: Asked) =>
  a.agent === b.agent && (a.session.parent ?? a.session.id) === (b.session.parent ?? b.session.id);
export const sameSession = (a: Asked, b: Asked) => a.agent === b.agent && !!a.session.id && a.session === b.session;
/** Calls with no session share a queue that may show several cards, and that this model does not follow. */
export const mayShareQueue = (a: Asked, b: Asked) =>
  sameSession(a, b) || (sameRoot(a, b) && !a.session.id && !b.session.id);
export const identical = (a: Asked, b: Asked) => sameRoot(a, b) && a.tool === b.tool && a.args.text === b.args.text;

export const expiresAt = ({ askedAt, maxWaitMs = Infinity, pushedAt = Infinity, sentAt = pushedAt }: Call) =>
  Math.min(askedAt + maxWaitMs, sentAt + MS.wait);
export const endsBy = (call: Call) => expiresAt(call) + (call.unsent ? MS.grace : 0);
export const claimBy = (call: Call) => (call.ending?.at ?? Infinity) + MS.lease;

export const isApprover = (call: Call, who: string) => call.approvers.includes(personOf(who));

/** Whether enough of these people have approved it. */
export function hasQuorum({ votes, rule }: Call, people: string[], { quorum = 1 } = rule) {
  return people.filter((person) => votes.map(personOf).includes(person)).length >= quorum;
}

/** A grant stands in for one tap by an owner who takes part. */
export function isGrantable(call: Call) {
  const { grants = true, quorum = 1, selfApproval = true } = call.rule;
  const hasIssuer = call.participants.some((who) => OWNERS.includes(personOf(who)) && isApprover(call, who));
  return grants && quorum === 1 && selfApproval && call.hand && hasIssuer;
}

/** Each of the turn's people could have approved alone. Only the local key tells who they are. */
export function keyboardMayAnswer(call: Call) {
  const { quorum = 1, selfApproval = true } = call.rule;
  const areApprovers = call.participants.every((who) => isApprover(call, who));
  return !!call.keyboard && call.agent === 'default' && quorum === 1 && selfApproval && areApprovers;
}

const isOn = (person: string, chat: string) => PEOPLE[person].some((who) => platformOf(who) === platformOf(chat));

/** Whether this person, in this place, may see the call and answer it. */
export function mayAnswer(call: Call, who: string, place: string) {
  if (!isApprover(call, who)) return false;
  if (place === DESK.place) return true;
  const { approvers, quorum = 1 } = call.rule;
  const chat = chatAskedIn(call);
  // Whoever has no account where it is asked may be reached in their own DM.
  const isReached = place === who && chat !== undefined && !isOn(personOf(who), chat);
  if (!isOwnerOnly(call)) return place === chat || (approvers !== 'participants' && isReached);
  const isAsked = (person: string) => askFrom(call) !== 'approvers' || quorum > 1 || takesPart(call, PEOPLE[person][0]);
  if (place !== who || !isAsked(personOf(who))) return false;
  if (!chat || platformOf(chat) === platformOf(place)) return true;
  return isReached && call.approvers.filter((person) => isAsked(person) && isOn(person, chat)).length < quorum;
}

/** The people whom a chat can show the call, each with the place. */
export function audienceOf(call: Call) {
  const seats = IDENTITIES.flatMap((who) =>
    [...new Set([who, chatAskedIn(call) ?? who])].map((place) => ({ who, place })),
  );
  return seats.filter(({ who, place }) => platformOf(who) === platformOf(place) && mayAnswer(call, who, place));
}

export function isEligible(call: Call) {
  return (
    (call.hand || askFrom(call) === 'unattended') &&
    (isOwnerOnly(call) || chatAskedIn(call) !== undefined) &&
    call.approvers.length >= (call.rule.quorum ?? 1) &&
    (askFrom(call) !== 'approvers' || call.participants.some((who) => isApprover(call, who)))
  );
}
