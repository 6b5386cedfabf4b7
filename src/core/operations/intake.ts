// Turns a request into what is stored of it. The raw call goes no further than here.

import { canonicalJson, isPlainObject } from '../../base/canonical.ts';
import { CountersignError } from '../../base/errors.ts';
import { formatIdentity } from '../../base/identity.ts';
import { isLarge, LARGE_CHARS, letOthersIn } from '../../base/large.ts';
import { MAX_BODY_BYTES } from '../../base/limits.ts';
import type { Call, Chat, Origin, Preview, Provenance } from '../../base/types.ts';
import { maskSecrets } from '../../text/mask.ts';
import { type Maskable, type MaskedCall, maskCall, maskLargeCall } from '../../text/mask-call.ts';
import type { CanAnswer, Context } from '../context.ts';
import { digestRequest } from '../model/digests.ts';
import type { Ask, Question } from '../model/format.ts';
import { withKeyedDigests } from '../model/keyed-digests.ts';
import type { Verdict } from '../model/policy-port.ts';
import { windowPlace } from '../model/seats.ts';
import { asQuestion, questionVerdict } from './questions.ts';
import { refuseSecretNames } from './secret-names.ts';

/** A request as it reaches the core, through any door. */
export interface Request extends Provenance, Pick<Ask, 'requester' | 'unattributed'> {
  call: Call;
  /** Makes it a question or a notice. The call then only tells one from another, and is never judged or run. */
  question?: Question;
  maxWaitMs?: number;
  attached?: boolean;
  detached?: boolean;
  keyboard?: Ask['keyboard'];
  acceptsEdits?: boolean;
  /** The agent's open request with this key ends when this one is stored. */
  replaces?: string;
  /** Its door would rather ask again, with a preview, than have a card made without one. */
  canPreview?: boolean;
  /** Its door can leave a call that only looks to the agent's own permissions. */
  canPass?: boolean;
  preview?: Preview;
  /** Set when it is awaited inside this process, and must end with it. */
  awaited?: boolean;
  canAnswer?: CanAnswer;
  /** The asker's own rule, which holds where none of ours matches. Its `canAnswer` then decides alone. */
  own?: { rule?: string; ownerOnly?: boolean };
}

const DEFAULT_TITLE = 'Sub-task';

function masked(text: string | undefined): string | undefined {
  return text && maskSecrets(text);
}

function chatSession(chat: Chat, { participants }: Origin): string {
  const address = [chat.platform, chat.chatId, chat.threadId].filter(Boolean).join(':');
  return `${address}/${[...new Set(participants.map(formatIdentity))].sort().join(',')}`;
}

function canonicalArgsOf({ args }: Call): string {
  if (!isPlainObject(args)) throw new CountersignError('bad-request', '`args` must be an object.');
  const text = canonicalJson(args);
  if (Buffer.byteLength(text) <= MAX_BODY_BYTES) return text;
  throw new CountersignError('limit-exceeded', 'The arguments are larger than the limit of 4 MiB.');
}

function checkDetachable({ callId, attached, canAnswer }: Request): void {
  const refuse = (why: string): never => {
    throw new CountersignError('bad-request', `A detached request ${why}.`);
  };
  if (callId === undefined) refuse('needs a `callId`, by which a later call finds it');
  if (attached) refuse('cannot be `attached` too');
  if (canAnswer) refuse('cannot have `canAnswer`, which ends with this process. Name its approvers in a rule');
}

interface Taken {
  ask: Ask;
  call: Call;
  verdict: Verdict;
  /** The ask's `digest`, without a key. */
  digest: string;
}

/** A large request is masked on a thread, and each other heavy stage of it has a turn of the event loop to itself. */
export function intake(context: Context, id: string, request: Request): Taken | Promise<Taken> {
  if (request.chat && !request.origin) {
    throw new CountersignError('bad-request', 'A request with `chat` needs `origin`: who typed there, if anyone.');
  }
  if (request.detached) checkDetachable(request);
  const { call, preview, parents, title } = request;
  const input = canonicalArgsOf(call);
  const titles = [...(parents?.slice(1).map((parent) => parent.title) ?? []), title];
  const texts: Maskable = { tool: call.tool, args: call.args, display: call.display, preview, titles };
  const isSmall = request.question || (input.length <= LARGE_CHARS && !isLarge(preview) && !isLarge(titles));
  if (isSmall) return take(context, id, request, input, maskCall(texts));
  return letOthersIn().then(async () => {
    const shown = await maskLargeCall(texts);
    await letOthersIn();
    return take(context, id, request, input, shown);
  });
}

function take(context: Context, id: string, request: Request, input: string, shown: MaskedCall): Taken {
  const { turnId, callId, own, replaces, parents = [] } = request;
  const call = { canonicalArgs: input, ...request.call };
  const { scope, kind, tool, display, effects, estimate } = call;
  const { facts, distinctSecrets, preview, titles = [] } = shown;
  refuseSecretNames(call, request);
  const { question } = request;
  const origin = request.origin ?? { kind: 'hand', participants: context.policy.owners() };
  const session = request.sessionId ?? (request.chat && chatSession(request.chat, origin));
  const maskedCallId = masked(callId);
  const ids = { id, session, parents: parents.map((parent) => parent.id), turnId, callId, maskedCallId, replaces };
  const { fingerprint, contentHash, digest, keys } = digestRequest(call, input, ids);
  const verdict = question ? questionVerdict(context, { ...request, origin }) : context.policy.decide(call);
  if (verdict.fingerprint !== undefined && verdict.fingerprint !== fingerprint) {
    throw new CountersignError(
      'fingerprint-mismatch',
      'The policy decided on another call than the one that was made.',
    );
  }

  const root = parents[0]?.id ?? session;
  const sessionId = session ?? id;
  const below = [...parents.slice(1), { id: sessionId }];
  const now = context.clock.now();

  const ask: Ask = {
    agent: scope.agent ?? 'default',
    sessionId: session === undefined ? id : maskSecrets(session),
    anonymous: session === undefined || undefined,
    title: titles.at(-1) ?? undefined,
    chain: parents[0] && below.map((link, at) => ({ id: maskSecrets(link.id), title: titles[at] || DEFAULT_TITLE })),
    turnId: masked(turnId),
    callId: maskedCallId,
    origin,
    chat: request.chat && (context.storedSurface?.locate(request.chat) ?? request.chat),
    requester: request.requester,
    unattributed: request.unattributed,
    tool: maskSecrets(tool),
    server: masked(call.server),
    hints: call.hints,
    facts,
    distinctSecrets,
    preview,
    effects: effects.map(maskSecrets),
    estimate,
    reason: masked(request.reason),
    contentHash,
    createdAt: now,
    scope,
    kind,
    display,
    fingerprint,
    digest,
    own: own && { rule: masked(own.rule), ownerOnly: own.ownerOnly, window: windowPlace(root ?? '') },
    narrowed: request.canAnswer && true,
    deadline: request.maxWaitMs === undefined ? undefined : now + request.maxWaitMs,
    attached: request.attached,
    detached: request.detached || undefined,
    keyboard: request.keyboard || undefined,
    // An edited call is masked and judged again inside a transaction.
    acceptsEdits: input.length > LARGE_CHARS ? undefined : request.acceptsEdits,
    program: context.program,
    process: request.awaited ? context.run?.process : undefined,
    keys,
  };
  const kept = shown.hasSecret ? withKeyedDigests(ask, context.digestKeys) : ask;
  return { ask: question ? asQuestion(id, kept, question) : kept, call, verdict, digest };
}
