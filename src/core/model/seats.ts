import { keyOf } from '../../base/canonical.ts';
import { HOUR_MS } from '../../base/time-units.ts';
import type { Chat, Identity } from '../../base/types.ts';
import type { ApprovalRecord } from './format.ts';
import type { Collection, SurfaceTx } from './store-port.ts';

/**
 * What an attendance covers. `window`: what a chat raises or, for requests from no chat, a root session.
 * `selfId`: a DM with that bot account. No scope covers everything, and is only for an owner's own surfaces.
 */
export type SeatScope = { window: Chat | string } | { selfId: string | undefined };

/** One person at one place on one surface: an attendance, as data. */
export interface Seat {
  key: string;
  surface: string;
  registrant?: string;
  who: Identity;
  scope?: SeatScope;
  /** Its surface cannot show questions. */
  approvalsOnly?: boolean;
  /** The keys of the groups that its platform has just found this person in. It holds for one act, and is never stored. */
  memberOf?: string[];
}

/** Who acted, and on which surface as it was registered. */
export type Actor = Pick<Seat, 'who'> & Partial<Pick<Seat, 'surface' | 'registrant'>>;

/** The console or the daemon's terminal. */
export function isBuiltIn({ surface, registrant }: Pick<Seat, 'surface' | 'registrant'>): boolean {
  return surface === 'console' || registrant === 'countersign';
}

export interface ReportedSeat extends Seat {
  presentUntil: number;
  /** The process that holds its sink, and with which it ends. */
  process?: string;
  /** The open card that was last found to keep it present, which spares each request the search for one. */
  keptBy?: string;
}

export const EVERYWHERE = '*';
export const OWNERS = 'owners';

export function windowPlace(window: Chat | string): string {
  return typeof window === 'string'
    ? keyOf(window)
    : keyOf(window.platform, window.selfId, window.chatId, window.threadId);
}

/** One person's DMs, for what they are asked there other than as an owner. */
export function directPlace({ platform, userId }: Identity): string {
  return keyOf('direct', platform, userId);
}

/** Seats and approvals meet by place, so that neither is ever searched for among all. */
export function placeOf({ scope }: Pick<Seat, 'scope'>): string {
  if (!scope) return EVERYWHERE;
  return 'window' in scope ? windowPlace(scope.window) : OWNERS;
}

// An open card keeps a seat present after its report has lapsed. A busy chat's speakers must not pile up for that.
const KEEP_LAPSED_MS = HOUR_MS;

export const SEATS: Collection<ReportedSeat> = {
  name: 'seat',
  groupOf: placeOf,
  expiryOf: (seat) => (seat.process ? undefined : seat.presentUntil + KEEP_LAPSED_MS),
};

/**
 * A surface whose seats and cards live in the store, so that they outlast a restart and any replica can route to them.
 * It is called inside the approval's own transaction.
 */
export interface StoredSurface {
  readonly name: string;
  /** Fills in the bot account, and follows a chat that has moved. */
  locate(chat: Chat): Chat;
  /** The seats of those who have just typed this new request, and so are present for it. */
  typedBy(record: ApprovalRecord): Seat[];
  /** Its present seats for this approval, given those of its own that reported lately. */
  present(tx: SurfaceTx, record: ApprovalRecord, reported: Seat[]): Promise<Seat[]>;
  /** What stops enough approvers from ever being reached, given the seats that are present. */
  whyUnreachable(record: ApprovalRecord, present: Seat[]): string | undefined;
  /** Puts cards in the outbox, and tells the chat that it came from. `again`: the approval has been pushed before. */
  push(tx: SurfaceTx, record: ApprovalRecord, seats: Seat[], options: { now: number; again: boolean }): Promise<void>;
}
