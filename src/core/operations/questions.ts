// What sets a question apart at intake. From there on it is stored, pushed and timed like any request.

import { keyOf } from '../../base/canonical.ts';
import type { Origin } from '../../base/types.ts';
import { maskSecrets } from '../../text/mask.ts';
import type { Context } from '../context.ts';
import type { Ask, Question, Terms } from '../model/format.ts';
import type { Verdict } from '../model/policy-port.ts';

/** No rule judges a question. It goes to those whose turn it is, where they typed it, or else to the owners. */
export function questionVerdict(
  { policy }: Context,
  { chat, origin, requester }: Pick<Ask, 'chat' | 'origin' | 'requester'>,
): Verdict {
  const typists: Origin['participants'] = origin.kind === 'hand' ? origin.participants : [];
  const hasOwner = typists.some((who) => policy.isOwner(who));
  // A key's own person is reached in their DMs, as an owner is.
  const toTypists = chat ? typists.some((who) => who.platform === chat.platform) : !!requester?.byKey && !hasOwner;
  const terms: Terms = {
    approvers: toTypists ? 'participants' : 'owners',
    askFrom: toTypists || hasOwner ? 'approvers' : 'unattended',
    quorum: 1,
    selfApproval: true,
  };
  return { action: 'ask', terms, matched: [] };
}

function masked({ text, options, ...rest }: Question): Question {
  return {
    ...rest,
    text: maskSecrets(text),
    options: options.map(({ label, description }) => ({
      label: maskSecrets(label),
      description: description && maskSecrets(description),
    })),
  };
}

/**
 * Gives a question keys that no approval has. It is filed like a sub-session, so it shares its session's cap and ends
 * with its turn, yet holds up no approval. Questions queue behind each other, and a notice behind nothing.
 */
export function asQuestion(id: string, ask: Ask, question: Question): Ask {
  const { keys, anonymous } = ask;
  const apart = (key: string): string => keyOf(question.kind, key);
  return {
    ...ask,
    facts: { params: {} },
    question: masked(question),
    keys: {
      ...keys,
      parents: anonymous ? keys.parents : [...keys.parents, keys.session],
      session: apart(question.kind === 'notice' ? id : keys.session),
      twin: apart(keys.twin),
      call: keys.call && apart(keys.call),
    },
  };
}
