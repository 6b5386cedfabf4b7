import { MAX_QUEUED } from '../../base/limits.ts';
import type { Source } from '../../base/types.ts';

/** What stopped a call, and whether asking again makes sense. Written for the model. */
export interface Refusal {
  source: Source;
  message: string;
}

const NO_DETOUR = 'do not try to achieve the same in another way';
const FINAL = `Do not ask again, and ${NO_DETOUR}.`;
const LATER = `Asking again later may succeed. Until then, ${NO_DETOUR}.`;

function refusal(source: Source, cause: string, advice: string): Refusal {
  return { source, message: `Not approved: ${cause}. The call did not run. ${advice}` };
}

const USELESS = `Asking again will not help. Say so to the person, and ${NO_DETOUR}.`;

function ineligible(cause: string): Refusal {
  return refusal('ineligible', cause, USELESS);
}

export const REFUSALS = {
  denied: refusal('answer', 'a person denied this call', FINAL),
  /** The note is put after it. It often asks for another way, so that is not forbidden here. */
  deniedWithNote: refusal('answer', 'a person denied this call', 'Do not repeat this call. You may follow their note.'),
  byRule: (rule: string, reason?: string): Refusal =>
    refusal('rule', `the rule "${rule}" denies this call${reason ? ` (${reason.replace(/\.$/, '')})` : ''}`, FINAL),
  autonomous: ineligible('this turn is autonomous, and this call can be approved only in a turn that a person started'),
  noOwners: ineligible('no owner is configured, so nobody can approve it'),
  noApprovers: ineligible('too few people may approve it'),
  noParticipant: ineligible('nobody who takes part in this turn may approve it'),
  noChat: ineligible('it must be asked in a chat, and neither the request nor its rule names one'),
  unknownChat: ineligible(
    'the admins and members of this chat may approve only once an owner has sent the bot a command here, such as `pending`',
  ),
  unattributed: ineligible(
    'whoever asks may not approve this call, and neither the request (`origin`) nor the key of its agent (`by`) says who asks',
  ),
  split: refusal(
    'rule',
    'the parts of this call are for different approvers, so nobody can approve all of it',
    'Run the parts separately, each as a call of its own.',
  ),
  unreachable: (why: string): Refusal => refusal('absent', `its approvers cannot be reached (${why})`, USELESS),
  coolingDown: refusal('rate-limit', 'a person has just refused this same call', FINAL),
  tooManyTwins: refusal('rate-limit', 'this same call is already waiting for approval', 'Wait for that answer.'),
  queueFull: refusal('rate-limit', `${MAX_QUEUED} requests of this agent are queued already`, LATER),
  overCap: (cards: number): Refusal =>
    refusal('rate-limit', `this session has reached its limit of ${cards} unapproved requests for now`, LATER),
  absent: refusal('absent', 'nobody who may approve it is present', LATER),
  undelivered: (why: string): Refusal =>
    refusal('absent', `the card could not be delivered${why ? ` (${why.replace(/\.$/, '')})` : ''}`, LATER),
  unsent: refusal('absent', 'the card could not be delivered (it was still waiting its turn to be sent)', LATER),
  timeout: refusal('timeout', 'the request expired before anyone answered', LATER),
  turnEnded: refusal('turn-ended', 'the request was cancelled', 'Ask again only if the call is still wanted.'),
  superseded: refusal('superseded', 'a newer request has replaced this one', 'Do not ask for this one again.'),
  shutdown: refusal('shutdown', 'the approval service stopped', LATER),
  paused: refusal('paused', 'an owner has paused all calls', 'Do not ask again until a person tells you to.'),
};

/** It ends a card as a refusal does, but the call may well have run. */
export const AT_TERMINAL: Refusal = { source: 'terminal', message: 'It was answered at the terminal.' };
