import type { Identity } from '../base/types.ts';
import type { Attendance, Surface as CoreSurface, Sink } from '../core/engine.ts';
import type { Answer } from '../core/model/answer.ts';
import type { SeatScope } from '../core/model/seats.ts';
import { checked } from './inputs.ts';

/** A place where a program shows approvals and passes answers on. */
export interface Surface extends CoreSurface {
  /** `who` may be written `telegram:123`. The attendance is absent until it reports presence. */
  attend(who: Identity | string, sink: Sink, scope?: SeatScope): Attendance;
}

function publicAttendance(inner: Attendance): Attendance {
  return {
    presence: (active) => inner.presence(active),
    undelivered: (approvalId, why) => inner.undelivered(approvalId, why === undefined ? why : String(why)),
    present: () => inner.present(),
    respond: async (answer) => inner.respond(checked('answer', answer) as Answer),
    edit: async (editing) => inner.edit(checked('editing', editing)),
    review: (approvalId) => inner.review(String(approvalId)),
    respondAll: async (answer) => inner.respondAll(checked('batchAnswer', answer)),
    leave: () => inner.leave(),
  };
}

/** A surface as programs get it: its input is checked, and nothing of the core can be reached through it. */
export function publicSurface(inner: CoreSurface): Surface {
  return {
    name: inner.name,
    attend(who, sink, scope) {
      checked('sink', sink);
      return publicAttendance(inner.attend(checked('who', who), sink, checked('seatScope', scope) as SeatScope));
    },
    onRequest(listener) {
      checked('listener', listener);
      inner.onRequest(listener);
    },
    withdraw: inner.withdraw,
  };
}
