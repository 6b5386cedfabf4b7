import { parseExactly } from '../api/schemas.ts';
import type { AskRequest } from '../api/types.ts';
import { isPlainObject } from '../base/canonical.ts';
import { harmless } from '../base/log.ts';
import type { Identity, Source } from '../base/types.ts';
import { snapshot } from '../client/snapshot.ts';
import type { CanAnswer, Engine } from '../core/engine.ts';
import type { Approval } from '../core/model/approval.ts';
import { publicCopy } from '../core/model/approval.ts';
import { editedValues } from '../core/model/edits.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import { isApproval, isPending, messageFor } from '../core/model/record.ts';
import { REFUSALS } from '../core/model/refusals.ts';
import { EVERYWHERE } from '../core/model/seats.ts';
import { maskSecrets } from '../text/mask.ts';
import { type Agent, toRequest } from './agent-gate.ts';
import { type CardEvent, onCardEvent } from './events.ts';
import { checked, requestSchema } from './inputs.ts';
import { publicSurface, type Surface } from './surface.ts';

export interface ApprovalRequest extends Omit<AskRequest, 'claim' | 'attached' | 'detached'> {
  /** The name of the asker's own rule, for the card and the audit. A configured rule that matches takes its place. */
  rule?: string;
  /** Who may answer. It decides alone where no configured rule matches, and otherwise narrows that rule. */
  canAnswer?: CanAnswer;
  /** Asked in owners' DMs and never in a group. Where no rule matches, the default is true unless there is a `canAnswer`. */
  ownerOnly?: boolean;
}

/** `by` is absent when a rule allowed the call. */
export type Outcome =
  | { approvalId: string; approved: true; by?: Identity; edits?: Record<string, string> }
  | { approvalId: string; approved: false; source: Source; message: string };

function outcomeOf(record: ApprovalRecord): Outcome {
  const { id: approvalId, status } = record;
  const { settlement } = status;
  if (!settlement) return { approvalId, approved: false, ...REFUSALS.shutdown };
  if (settlement.state === 'approved')
    return {
      approvalId,
      approved: true,
      by: settlement.by && { ...settlement.by },
      ...(status.edits && { edits: editedValues(record) }),
    };
  return { approvalId, approved: false, source: settlement.source, message: messageFor(record) ?? '' };
}

/** Asking, watching and answering, for a program that brings its own runner or its own surface. */
export interface Approvals {
  /** Asks and waits. An approved outcome has a lease: claim it through `leases` before the call runs. */
  request(request: ApprovalRequest, signal?: AbortSignal | { signal?: AbortSignal }): Promise<Outcome>;
  /** The approvals that are pushed and unsettled, oldest first. */
  list(filter?: { sessionId?: string }): Promise<Approval[]>;
  /** The same registrant registering a name again replaces its old surface. */
  registerSurface(name: string, registrant?: string): Surface;
  /** Only approvals that were pushed fire events. Returns the function that stops listening. */
  on(event: CardEvent, listener: (approval: Approval) => unknown): () => void;
}

export function createApprovals(engine: Engine, agent: Agent, onAwait: () => void): Approvals {
  return {
    async request(request, how) {
      const { rule, canAnswer, ownerOnly, ...input } = parseExactly(requestSchema, request);
      input.args = snapshot(input.args);
      const signal = checked('signal', (isPlainObject(how) ? how.signal : how) ?? undefined);
      if (!engine.isRunning) return { approvalId: engine.newId(), approved: false, ...REFUSALS.shutdown };
      onAwait();
      const own = rule !== undefined || canAnswer || ownerOnly !== undefined ? { rule, ownerOnly } : undefined;
      const { record } = await engine.ask({ ...toRequest(agent, input), canAnswer, own, awaited: true }, { signal });
      if (!signal?.aborted || !isPending(record)) return outcomeOf(record);
      // An approval may have landed since the abort. Cancelling revokes its lease.
      const cancelled = outcomeOf(await engine.cancel({ id: record.id, sees: () => true }));
      return cancelled.approved ? { approvalId: record.id, approved: false, ...REFUSALS.turnEnded } : cancelled;
    },

    async list({ sessionId } = {}) {
      const session = sessionId === undefined ? undefined : maskSecrets(sessionId);
      const open: Approval[] = [];
      for await (const record of engine.cards.at(EVERYWHERE, 'open')) {
        if (!isApproval(record)) continue;
        if (session === undefined || record.ask.sessionId === session) open.push(publicCopy(record));
      }
      return open.reverse();
    },

    registerSurface: (name, registrant) =>
      publicSurface(engine.surfaces.register(checked('name', name), checked('registrant', registrant))),

    on(event, listener) {
      checked('event', event);
      checked('listener', listener);
      return onCardEvent(engine, (fired, record) => {
        if (fired === event) harmless(engine.log, `A listener for ${event}`, () => listener(publicCopy(record)));
      });
    },
  };
}
