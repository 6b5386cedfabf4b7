import { CountersignError } from '../../base/errors.ts';
import { harmless } from '../../base/log.ts';
import type { Chat, Identity, Origin } from '../../base/types.ts';
import type { Context } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { isPending } from '../model/record.ts';
import { isBuiltIn, type SeatScope } from '../model/seats.ts';
import { type Attendance, LiveAttendance, type QuestionSink, type Sink } from './attendance.ts';
import type { Change } from './feed.ts';

export interface Surface {
  readonly name: string;
  attend(who: Identity, sink: Sink, scope?: SeatScope, questions?: QuestionSink): Attendance;
  /** Hears of each request made in this process before presence is judged, so that it can attend its people. */
  onRequest(listener: (request: RequestNotice) => void): void;
  /** Makes all its attendances absent. */
  withdraw(): Promise<void>;
}

export interface RequestNotice {
  sessionId?: string;
  origin?: Origin;
  chat?: Chat;
}

interface Registration {
  registrant?: string;
  listeners: ((request: RequestNotice) => void)[];
  withdraw(): Promise<void>;
}

/** The surfaces that live in this process. */
export class Surfaces {
  readonly #context: Context;
  readonly #byName = new Map<string, Registration>();
  readonly #attendances = new Map<string, LiveAttendance>();

  constructor(context: Context) {
    this.#context = context;
  }

  register(name: string, registrant?: string): Surface {
    const old = this.#byName.get(name);
    if (name === this.#context.storedSurface?.name || (old && old.registrant !== registrant)) {
      throw new CountersignError('bad-config', `Someone else has registered a surface "${name}". Choose another name.`);
    }
    void old?.withdraw();
    const own = new Set<LiveAttendance>();
    const registration: Registration = {
      registrant,
      listeners: [],
      withdraw: async () => {
        if (this.#byName.get(name) === registration) this.#byName.delete(name);
        await Promise.all([...own].map((attendance) => attendance.leave()));
      },
    };
    this.#byName.set(name, registration);

    const attend: Surface['attend'] = ({ platform, userId }, sink, scope, questions) => {
      const seat = {
        key: this.#context.newId(),
        surface: name,
        registrant,
        who: { platform, userId },
        scope: this.#locate(scope),
        approvalsOnly: !questions,
      };
      const onLeave = (): void => {
        own.delete(attendance);
        this.#attendances.delete(seat.key);
      };
      const attendance = new LiveAttendance(this.#context, seat, sink, onLeave, questions);
      own.add(attendance);
      this.#attendances.set(seat.key, attendance);
      if (this.#byName.get(name) !== registration) void attendance.leave();
      return attendance;
    };
    return {
      name,
      attend,
      onRequest: (listener) => registration.listeners.push(listener),
      withdraw: registration.withdraw,
    };
  }

  /** Whether the program has a surface of its own, on which anyone may yet turn up. */
  hasOwn(): boolean {
    return [...this.#byName].some(([surface, { registrant }]) => !isBuiltIn({ surface, registrant }));
  }

  announce({ sessionId, origin, chat }: RequestNotice): void {
    for (const [name, { listeners }] of this.#byName) {
      for (const listener of listeners) {
        harmless(this.#context.log, `The surface "${name}"`, () =>
          listener(structuredClone({ sessionId, origin, chat })),
        );
      }
    }
  }

  changed(change: Change, record: ApprovalRecord): void {
    for (const { seat, received } of record.status.pushes) {
      this.#attendances.get(seat)?.hear(change, record, received && isPending(record));
    }
  }

  /** The service has stopped. */
  suspendAll(): void {
    for (const attendance of this.#attendances.values()) attendance.suspend();
  }

  /** Reports again for those who are present, after the store may have forgotten them. */
  async reattach(): Promise<void> {
    const present = [...this.#attendances.values()].filter((attendance) => attendance.present());
    this.suspendAll();
    await Promise.all(present.map((attendance) => attendance.presence(true)));
  }

  #locate(scope: SeatScope | undefined): SeatScope | undefined {
    if (!scope) return undefined;
    if (!('window' in scope)) return { selfId: scope.selfId };
    const { window } = scope;
    return {
      window: typeof window === 'string' ? window : (this.#context.storedSurface?.locate(window) ?? { ...window }),
    };
  }
}
