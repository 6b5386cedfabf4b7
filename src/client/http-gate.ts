import type {
  ApprovalPage,
  ApprovalView,
  Asked,
  CallOutcome,
  Claimed,
  ListQuery,
  QuestionView,
  SessionReceipt,
  SessionReport,
} from '../api/types.ts';
import { CountersignError } from '../base/errors.ts';
import type { Gate, WaitOptions } from './gate.ts';
import { newId } from './ids.ts';
import type { QuestionGate } from './questions.ts';
import type { Exchange, Transport } from './transport.ts';

const LONGEST_WAIT_MS = 60_000;

/** The steps of a guarded call, as requests to a daemon. */
export function httpGate(transport: Transport): Gate {
  const post = <T>(id: string, step: string, body?: object): Promise<T> =>
    transport.json({ method: 'POST', path: `${pathOf(id)}/${step}`, body });

  return {
    async ask(request, options) {
      if (options?.canAnswer) {
        const fix = "Name the approvers in a rule of the daemon's countersign.yaml.";
        throw new CountersignError('bad-request', `canAnswer works only with the embedded library. ${fix}`);
      }
      const body = request.callId === undefined ? { ...request, callId: newId() } : request;
      const exchange: Exchange = { method: 'POST', body, ...held('/v1/approvals', options) };
      if (!options?.onWait) return transport.json<Asked>(exchange);
      const asked = await transport.held(exchange, options.onWait);
      return asked ?? transport.json<Asked>({ method: 'POST', body, path: '/v1/approvals', signal: options.signal });
    },
    get: (id, options) => transport.json<ApprovalView>({ method: 'GET', ...held(pathOf(id), options) }),
    cancel: (id) => post<ApprovalView>(id, 'cancel'),
    claim: (id, request) => post<Claimed>(id, 'claim', { ...request, claimId: request.claimId ?? newId() }),
    renew: async (id, claimId) => void (await post(id, 'renew', { claimId })),
    release: async (id, claimId, changed) => void (await post(id, 'release', { claimId, changed })),
    finish: async (id, claimId, result) => void (await post(id, 'finish', { claimId, result })),
  };
}

/** The steps of a question or a notice, as requests to a daemon. */
export function httpQuestions(transport: Transport): QuestionGate {
  const pathTo = (id: string): string => `/v1/questions/${encodeURIComponent(id)}`;
  // With a call id, a request that the transport has to send twice asks once.
  const put = (path: string, { callId = newId(), ...body }: { callId?: string }): Promise<QuestionView> =>
    transport.json({ method: 'POST', path, body: { ...body, callId } });
  return {
    ask: (request) => put('/v1/questions', request),
    notify: (request) => put('/v1/notices', request),
    get: (id, options) => transport.json({ method: 'GET', ...held(pathTo(id), options) }),
    cancel: (id, options) => transport.json({ method: 'POST', path: `${pathTo(id)}/cancel${queryOf({ ...options })}` }),
  };
}

/** Closes or corrects a card whose call was answered in the agent's own prompt. */
export function closeAtTerminal(transport: Transport, id: string, outcome?: CallOutcome): Promise<ApprovalView> {
  return transport.json({ method: 'POST', path: `${pathOf(id)}/cancel${queryOf({ answered: 'terminal', outcome })}` });
}

export function reportSession(transport: Transport, body: SessionReport): Promise<SessionReceipt> {
  return transport.json({ method: 'POST', path: '/v1/sessions', body });
}

/** Cancels what a turn still waits for. */
export async function endTurn(transport: Transport, turnId: string, sessionId?: string): Promise<void> {
  const path = `/v1/turns/${encodeURIComponent(turnId)}/end${queryOf({ sessionId })}`;
  await transport.json({ method: 'POST', path });
}

export function listApprovals(transport: Transport, query?: ListQuery): Promise<ApprovalPage> {
  return transport.json({ method: 'GET', path: `/v1/approvals${queryOf({ ...query })}` });
}

function queryOf(fields: Record<string, string | undefined>): string {
  const given = Object.entries(fields).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

function pathOf(id: string): string {
  return `/v1/approvals/${encodeURIComponent(id)}`;
}

function held(path: string, { waitMs = 0, signal }: WaitOptions = {}): Omit<Exchange, 'method'> {
  const holdMs = Math.min(Math.ceil(waitMs), LONGEST_WAIT_MS);
  return holdMs > 0 ? { path: `${path}?wait=${holdMs / 1000}`, holdMs, signal } : { path, signal };
}
