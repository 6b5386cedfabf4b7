import type { Identity } from '../../base/types.ts';
import type { Context } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import type { Seat } from '../model/seats.ts';
import {
  approversOf,
  canAnswer,
  configurationAllows,
  type Group,
  groupsOf,
  type Panel,
  panelsOf,
} from '../steps/eligibility.ts';
import { keyboardMayAnswer } from '../steps/keyboard.ts';
import { askedDirectly, covers, isAudience } from '../steps/where-asked.ts';

/** Who is asked about a request, and who may answer it, by today's configuration. It stores nothing. */
export class Eligibility {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Undefined if the asker's own function alone decides. */
  approversOf(record: ApprovalRecord): Identity[] | undefined {
    return approversOf(this.#context, record);
  }

  /** The people who are asked by name, each group with its chat. */
  panelsOf(record: ApprovalRecord): Panel[] {
    return panelsOf(this.#context, record);
  }

  groupsOf(record: ApprovalRecord): Group[] {
    return groupsOf(this.#context, record);
  }

  /** Those who are asked in their DMs, besides the owners through the bot of its chat. */
  askedDirectly(record: ApprovalRecord): Identity[] {
    return askedDirectly(this.#context, record);
  }

  /** Like `canAnswer`, but without the asker's own function, which ends with the request. */
  configurationAllows(record: ApprovalRecord, who: Identity, memberOf?: string[]): boolean {
    return configurationAllows(this.#context, record, who, memberOf);
  }

  canAnswer(record: ApprovalRecord, who: Identity): boolean {
    return canAnswer(this.#context, record, who);
  }

  /** Whether the person at the asker's own prompt could have answered alone. */
  keyboardMayAnswer(record: ApprovalRecord): boolean {
    return keyboardMayAnswer(this.#context, record);
  }

  /** Whether the request is asked where this seat is. */
  covers(record: ApprovalRecord, seat: Seat): boolean {
    return covers(this.#context, record, seat);
  }

  /** Whether the seat covers the request, and its person can answer. */
  isAudience(record: ApprovalRecord, seat: Seat): boolean {
    return isAudience(this.#context, record, seat);
  }
}
