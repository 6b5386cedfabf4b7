import { canonicalJson, isPlainObject, keyOf, sha256 } from '../../base/canonical.ts';
import { CountersignError } from '../../base/errors.ts';
import { formatIdentity } from '../../base/identity.ts';
import { MAX_BODY_BYTES } from '../../base/limits.ts';
import type { Call, Chat, Coverage, Origin, Provenance, Scope } from '../../base/types.ts';
import { factsOf } from '../../text/facts.ts';
import { maskSecrets } from '../../text/mask.ts';
import type { CanAnswer, Context } from '../context.ts';
import { fingerprintOver } from '../model/fingerprint.ts';
import type { Verdict } from '../model/policy-port.ts';
import type { Ask } from '../model/record.ts';
import { OWNERS, windowPlace } from '../model/seats.ts';
import { canAnswer } from '../steps/eligibility.ts';
import { refuseSecretNames } from './secret-names.ts';

/** A request as it reaches the core, through any door. */
export interface Request extends Provenance {
  call: Call;
  maxWaitMs?: number;
  attached?: boolean;
  /** Set when it is awaited inside this process, and must end with it. */
  awaited?: boolean;
  canAnswer?: CanAnswer;
  /** The asker's own rule, which holds where none of ours matches. Its `canAnswer` then decides alone. */
  own?: { rule?: string; ownerOnly?: boolean };
}

const DEFAULT_TITLE = 'Sub-task';

export function agentKey({ tenant, agent }: Pick<Scope, 'tenant' | 'agent'>): string {
  return JSON.stringify([tenant, agent]);
}

function masked(text: string | undefined): string | undefined {
  return text && maskSecrets(text);
}

function maskedCoverage(coverage: Coverage): Coverage {
  switch (coverage.kind) {
    case 'command': {
      const { command, cwd, scripts } = coverage;
      return { ...coverage, command: maskSecrets(command), cwd: masked(cwd), scripts: scripts.map(maskSecrets) };
    }
    case 'edit':
      return { ...coverage, project: maskSecrets(coverage.project) };
    case 'fetch':
      return { ...coverage, host: maskSecrets(coverage.host) };
    case 'tool':
      return { ...coverage, tool: maskSecrets(coverage.tool), server: masked(coverage.server) };
  }
}

function chatSession(chat: Chat, { participants }: Origin): string {
  const place = [chat.platform, chat.chatId, chat.threadId].filter(Boolean).join(':');
  return `${place}/${[...new Set(participants.map(formatIdentity))].sort().join(',')}`;
}

/** A plain id is kept as it is, so that the calls of one turn or one client share a page of the index. */
function callKey(turn: string, callId: string, shown: string | undefined): string {
  return callId === shown && /^[\w-]{1,64}$/.test(callId) ? `${turn} ${callId}` : keyOf(turn, callId);
}

function termsOf(verdict: Verdict, { own, canAnswer: narrower }: Request): Pick<Ask, 'terms' | 'ownerOnly'> {
  if (verdict.action !== 'ask') return { ownerOnly: true };
  const { terms } = verdict;
  if (own && terms.rule === undefined && !verdict.ruled) {
    const { ownerOnly = !narrower } = own;
    const approvers = narrower ? 'asker' : ownerOnly ? 'owners' : 'participants';
    return { terms: { ...terms, rule: masked(own.rule), approvers }, ownerOnly };
  }
  return { terms, ownerOnly: terms.approvers === 'owners' || own?.ownerOnly === true };
}

function canonicalArgs({ args }: Call): string {
  if (!isPlainObject(args)) throw new CountersignError('bad-request', '`args` must be an object.');
  const text = canonicalJson(args);
  if (Buffer.byteLength(text) <= MAX_BODY_BYTES) return text;
  throw new CountersignError('limit-exceeded', 'The arguments are larger than the limit of 4 MiB.');
}

/** A grant is offered only where it would work: it stands in for an owner who takes part in a hand turn. */
function offerGrant(context: Context, id: string, ask: Ask, verdict: Verdict): void {
  const { shown } = ask;
  if (verdict.action !== 'ask' || !verdict.grant || shown.origin.kind !== 'hand' || shown.quorum > 1) return;
  if (!shown.origin.participants.some((who) => context.policy.isOwner(who) && canAnswer(context, { id, ask }, who)))
    return;
  ask.grantKey = verdict.grant.key;
  shown.grant = maskedCoverage(verdict.grant.coverage);
  shown.options.push('allow-hour', 'allow-always');
}

/** Turns a request into what is stored of it. The raw call goes no further than here. */
export function intake(context: Context, id: string, request: Request): { ask: Ask; verdict: Verdict } {
  const { call, turnId, callId, parents = [] } = request;
  const { scope, kind, tool, display, effects, estimate } = call;
  if (request.chat && !request.origin) {
    throw new CountersignError('bad-request', 'A request with `chat` needs `origin`: who typed there, if anyone.');
  }
  const input = canonicalArgs(call);
  const facts = factsOf(call.args, display);
  refuseSecretNames(call, request);
  const fingerprint = fingerprintOver(
    { kind, scope: { ...scope, invocationId: id }, capability: tool, estimate },
    input,
  );
  const verdict = context.policy.decide(call);
  if (verdict.fingerprint !== undefined && verdict.fingerprint !== fingerprint) {
    throw new CountersignError(
      'fingerprint-mismatch',
      'The policy decided on another call than the one that was made.',
    );
  }

  const origin = request.origin ?? { kind: 'hand', participants: context.policy.owners() };
  const { terms, ownerOnly } = termsOf(verdict, request);
  const locate = (named?: Chat): Chat | undefined => named && (context.storedSurface?.locate(named) ?? named);
  const ownChat = locate(request.chat);
  const chat = locate(terms?.chat) ?? ownChat;
  const session = request.sessionId ?? (request.chat && chatSession(request.chat, origin));
  const root = parents[0]?.id ?? session;
  const sessionId = session ?? id;
  const below = [...parents.slice(1), { id: sessionId, title: request.title }];
  const agent = agentKey(scope);
  const callDigest = sha256(`${JSON.stringify(tool)}${input}`);
  const shownCallId = masked(callId);
  const now = context.clock.now();

  const ask: Ask = {
    shown: {
      agent: scope.agent ?? 'default',
      sessionId: session === undefined ? id : maskSecrets(session),
      anonymous: session === undefined || undefined,
      title: masked(request.title),
      chain:
        parents[0] && below.map((link) => ({ id: maskSecrets(link.id), title: masked(link.title) || DEFAULT_TITLE })),
      turnId: masked(turnId),
      callId: shownCallId,
      origin,
      chat,
      tool: maskSecrets(tool),
      server: masked(call.server),
      facts,
      effects: effects.map(maskSecrets),
      estimate,
      reason: masked(request.reason),
      rule: verdict.action === 'ask' ? terms?.rule : verdict.rule,
      options: ['approve', 'deny'],
      quorum: terms?.quorum ?? 1,
      contentHash: sha256(JSON.stringify([sessionId, turnId, callId, callDigest])),
      createdAt: now,
    },
    scope,
    kind,
    display,
    fingerprint,
    digest: keyOf(
      callDigest,
      scope.user,
      scope.project,
      kind,
      call.server,
      effects,
      canonicalJson({ display, estimate }),
    ),
    terms,
    ownerOnly,
    askedInOwnChat: !!chat && !!ownChat && windowPlace(chat) === windowPlace(ownChat),
    narrowed: request.canAnswer && true,
    deadline: request.maxWaitMs === undefined ? undefined : now + request.maxWaitMs,
    attached: request.attached,
    process: request.awaited ? context.run?.process : undefined,
    keys: {
      agent,
      session: keyOf(agent, sessionId),
      parents: parents.map((parent) => keyOf(agent, parent.id)),
      cap: keyOf(agent, root, ownerOnly),
      twin: keyOf(agent, root, callDigest),
      place: ownerOnly ? OWNERS : windowPlace(chat ?? root ?? ''),
      call: callId === undefined ? undefined : callKey(keyOf(agent, session, turnId), callId, shownCallId),
      turn: turnId === undefined ? undefined : keyOf(agent, turnId),
    },
  };
  if (!request.own) offerGrant(context, id, ask, verdict);
  return { ask, verdict };
}
