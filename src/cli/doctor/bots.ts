import { PLATFORMS, type Platform } from '../../adapters/platforms.ts';
import { messageOf } from '../../base/errors.ts';
import { formatChat, formatIdentity, sameIdentity, TERMINAL } from '../../base/identity.ts';
import type { Identity } from '../../base/types.ts';
import type { Adapter, Destination } from '../../chat-surface/adapter.ts';
import type { Variables } from '../../config/environment.ts';
import type { Settings } from '../../config/settings.ts';
import { labelOf } from '../../policy/rulebook.ts';
import { adapterFor } from './platform.ts';
import { attempt, fault, ok, type Result, warning } from './report.ts';

/** By platform. A bot that is configured but does not work has no adapter. */
export type Bots = Map<string, Adapter | undefined>;

/** Checks the token, then whatever would keep a card or a tap away. It neither polls nor opens a socket. */
export async function checkBot(platform: Platform, variables: Variables, bots: Bots): Promise<Result[]> {
  bots.set(platform, undefined);
  return attempt(async () => {
    const adapter = await adapterFor(platform, variables);
    const { name } = await adapter.identify();
    bots.set(platform, adapter);
    const findings = await attempt(async () =>
      (await adapter.diagnose()).map(({ problem, fix }) => fault(problem, fix)),
    );
    return [ok(`${PLATFORMS[platform].title} accepts the bot token, as ${name}.`), ...findings];
  });
}

async function reach(bots: Bots, platform: string, to: Destination, name: string): Promise<Result> {
  const adapter = bots.get(platform);
  if (!bots.has(platform)) {
    return fault(
      `${name} cannot be reached, as there is no ${platform} bot.`,
      `countersign init --platform ${platform}`,
    );
  }
  if (!adapter) return warning(`${name} was not checked.`, `Mend the ${platform} bot first.`);
  return adapter.reach(to).then(
    () => ok(`${name} can be reached.`),
    (error) => fault(`${name} cannot be reached. ${messageOf(error)}`),
  );
}

export async function checkOwners(bots: Bots, all: Identity[]): Promise<Result[]> {
  const owners = all.filter((who) => !sameIdentity(who, TERMINAL));
  if (bots.size === 0 && owners.length > 0) {
    const text = `There is no bot token here, so it is not known whether ${owners.map(formatIdentity).join(', ')} can be reached.`;
    return [warning(text, 'Run this in the folder whose .env has the token, or run `countersign init`.')];
  }
  if (bots.size === 0) {
    return [warning("There is no bot, so only the daemon's own terminal can approve.", 'countersign init')];
  }
  if (owners.length === 0) {
    return [fault('There is no owner, so nobody can approve.', 'Run `countersign init`, or set COUNTERSIGN_OWNERS.')];
  }
  const someHaveBots = owners.some(({ platform }) => bots.has(platform));
  const results: Result[] = [];
  // One at a time, to stay under the platforms' rate limits.
  for (const who of owners) {
    const result = await reach(bots, who.platform, { userId: who.userId }, formatIdentity(who));
    // A person's identities may well include a platform that is not in use here.
    results.push(someHaveBots && !bots.has(who.platform) ? { ...result, level: 'warning' } : result);
  }
  return results;
}

export async function checkRuleChats(bots: Bots, { rules }: Settings): Promise<Result[]> {
  const results = new Map<string, Result>();
  for (const [position, rule] of rules.entries()) {
    if (rule.action !== 'ask' || !rule.terms.chat) continue;
    const { platform, chatId, threadId } = rule.terms.chat;
    const chat = formatChat(rule.terms.chat);
    if (results.has(chat)) continue;
    results.set(chat, await reach(bots, platform, { chatId, threadId }, `${chat} (${labelOf(rule, position)})`));
  }
  return [...results.values()];
}
