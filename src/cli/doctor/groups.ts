import { messageOf } from '../../base/errors.ts';
import { formatChat, formatIdentity, isGroup } from '../../base/identity.ts';
import type { Chat, Identity } from '../../base/types.ts';
import type { Settings } from '../../config/settings.ts';
import { Roster } from '../../policy/roster.ts';
import type { Bots } from './bots.ts';
import { fault, ok, type Result } from './report.ts';

/** Each group that a rule names, with the chat where it is asked, if the rule says. */
function namedGroups(settings: Settings): { group: Identity; chat?: Chat }[] {
  const roster = new Roster(settings);
  return settings.rules.flatMap((rule) => {
    if (rule.action !== 'ask') return [];
    const { approvers, chat: own, escalate = [] } = rule.terms;
    return [{ to: Array.isArray(approvers) ? approvers : [], chat: own }, ...escalate].flatMap(({ to, chat = own }) =>
      roster
        .identitiesOf(to)
        .filter(isGroup)
        .map((group) => ({ group, chat })),
    );
  });
}

/** Makes the look-up that a tap would, about the bot itself. That finds a missing scope, and a wrong Slack id. */
export async function checkGroups(bots: Bots, settings: Settings): Promise<Result[]> {
  const results = new Map<string, Result>();
  for (const { group, chat } of namedGroups(settings)) {
    const adapter = bots.get(group.platform);
    const name = `${formatIdentity(group)}${chat ? ` in ${formatChat(chat)}` : ''}`;
    // Only a user group can be looked up without a chat.
    const canLook = chat ? chat.platform === group.platform : group.userId.startsWith('group/');
    if (!adapter?.isMember || !canLook || results.has(name)) continue;
    try {
      await adapter.isMember((await adapter.identify()).selfId, group.userId, chat ?? { chatId: '' });
      results.set(name, ok(`${name} can be looked up.`));
    } catch (error) {
      results.set(name, fault(`${name} cannot be looked up, so its taps are refused. ${messageOf(error)}`));
    }
  }
  return [...results.values()];
}
