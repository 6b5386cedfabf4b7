// Where approvers are a group on a platform, the platform says who is in it: at each tap, and never under the write lock.

import { messageOf } from '../../base/errors.ts';
import { formatIdentity } from '../../base/identity.ts';
import type { Identity } from '../../base/types.ts';
import type { Group, Writer } from '../../core/engine.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import { isPending } from '../../core/model/record.ts';
import type { Seat } from '../../core/model/seats.ts';
import { maskSecrets } from '../../text/mask.ts';
import { accountKey } from '../bot.ts';
import { botsFor } from '../routing.ts';
import type { Shared } from '../shared.ts';

/** What someone is about to do. */
export interface Intent<T> {
  seat: Seat;
  records: ApprovalRecord[];
  /** It may complete a quorum, so those who have voted must still be members too. */
  approves?: boolean;
  run(seat: Seat): Promise<T>;
}

interface Check {
  key: string;
  who: Identity;
  group: Group;
  /** The request on which this person has voted. Absent for the person who acts now. */
  votedOn?: string;
}

/** Nothing is looked up for someone whom the configuration names. */
function checksOf({ engine }: Shared, { seat, records, approves }: Intent<unknown>): Check[] {
  return records.filter(isPending).flatMap((record) =>
    engine.eligibility.groupsOf(record).flatMap((group) => {
      const voters = approves ? record.status.votes.filter(({ memberOf }) => memberOf?.includes(group.key)) : [];
      return [{ who: seat.who }, ...voters.map(({ who }) => ({ who, votedOn: record.id }))]
        .filter(
          ({ who }) => who.platform === group.chat.platform && !engine.eligibility.configurationAllows(record, who),
        )
        .map((person) => ({ ...person, group, key: `${formatIdentity(person.who)} ${group.key}` }));
    }),
  );
}

async function isMember({ bots, movedChats }: Shared, { who, group: { id, chat } }: Check): Promise<boolean> {
  const [bot] = botsFor(bots, accountKey(chat.platform, chat.selfId));
  if (!bot?.adapter.isMember) throw new Error(`No ${chat.platform} bot here can tell who is in ${formatIdentity(id)}.`);
  return bot.adapter.isMember(who.userId, id.userId, { chatId: movedChats.currentId(chat.platform, chat.chatId) });
}

async function lookUp(shared: Shared, checks: Check[]): Promise<Map<string, boolean> | undefined> {
  const distinct = [...new Map(checks.map((check) => [check.key, check]))];
  try {
    return new Map(
      await Promise.all(distinct.map(async ([key, check]) => [key, await isMember(shared, check)] as const)),
    );
  } catch (error) {
    const groups = [...new Set(checks.map(({ group }) => group.key))];
    shared.engine.log.warn(
      { groups },
      `A tap was refused, as membership could not be checked: ${maskSecrets(messageOf(error))}`,
    );
    return undefined;
  }
}

/**
 * Runs an intent in one transaction. If it hangs on who is in a group, that transaction changes nothing, and another
 * follows once the platform has said. Resolves to undefined if the platform does not say.
 */
export async function writeAsMember<T>(
  shared: Shared,
  prepare: (writer: Writer) => Promise<Intent<T> | { result: T }>,
): Promise<T | undefined> {
  const write = (answers?: Map<string, boolean>): Promise<{ result: T } | { checks: Check[] }> =>
    shared.engine.write(async (writer) => {
      const intent = await prepare(writer);
      if ('result' in intent) return intent;
      const checks = checksOf(shared, intent);
      if (checks.length > 0 && !answers) return { checks };
      const memberOf = new Set<string>();
      for (const { key, who, group, votedOn } of checks) {
        const answer = answers?.get(key);
        if (!votedOn && answer) memberOf.add(group.key);
        // A vote that has come in since has no answer here, and was checked just now by its own tap.
        if (votedOn && answer === false) await writer.reportLeft(votedOn, who, group);
      }
      return {
        result: await intent.run(memberOf.size > 0 ? { ...intent.seat, memberOf: [...memberOf] } : intent.seat),
      };
    });

  let outcome = await write();
  const answers = 'checks' in outcome && (await lookUp(shared, outcome.checks));
  if (answers) outcome = await write(answers);
  return 'result' in outcome ? outcome.result : undefined;
}
