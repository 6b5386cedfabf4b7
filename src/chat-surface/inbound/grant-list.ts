import { keyOf } from '../../base/canonical.ts';
import { sleep } from '../../base/clock.ts';
import type { Engine } from '../../core/engine.ts';
import type { Grant } from '../../core/model/approval.ts';
import type { Collection } from '../../core/model/store-port.ts';
import { type Destination, type Message, PlatformError, type Posted, type Tap } from '../adapter.ts';
import type { Bot } from '../bot.ts';
import { identityOf } from '../routing.ts';
import { type Shared, SURFACE } from '../shared.ts';
import { sentence } from '../views/lists.ts';
import type { Notice } from '../views/types.ts';

export const REVOKE = 'revoke:';

const MAX_TRIES = 3;
const PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 5000;

/** Which grants each message lists, so that it can be redrawn without the one that was revoked. */
const LISTS: Collection<{ buttons: string[]; at: number }> = {
  name: 'grant-list',
  expiryOf: (list) => list.at + 30 * 86_400_000,
};

const dataOf = (grant: Grant): string => REVOKE + grant.id;
const listKey = (bot: Bot, { chatId, messageId }: Posted): string => `${bot.key} ${chatId} ${messageId}`;

/** A list is only good while its owner waits for it, so it is retried for a few seconds and never stored. */
async function sendPatiently(engine: Engine, bot: Bot, to: Destination, message: Message): Promise<Posted> {
  const key = keyOf(engine.newId());
  for (let tries = 1; ; tries++) {
    await bot.pacer.take(bot.adapter.pace('send', to));
    try {
      return await bot.adapter.send(to, message, key);
    } catch (error) {
      const mayPass = error instanceof PlatformError && (error.kind === 'passing' || error.kind === 'unknown');
      if (!mayPass || tries === MAX_TRIES || (error.retryAfterMs ?? 0) > LONGEST_PAUSE_MS) throw error;
      await sleep(engine.clock, error.retryAfterMs ?? PAUSE_MS);
    }
  }
}

export async function sendGrantList(
  { engine, views }: Shared,
  bot: Bot,
  userId: string,
  grants: Grant[],
): Promise<void> {
  for (const message of views.grants(grants, dataOf, bot.adapter)) {
    const posted = await sendPatiently(engine, bot, { userId }, message);
    const buttons = message.buttons.flat().map((button) => button.data);
    await engine.write(async ({ tx, now }) => tx.put(LISTS, listKey(bot, posted), { buttons, at: now }));
  }
}

export async function revoke({ engine }: Shared, bot: Bot, tap: Tap): Promise<Notice> {
  const who = identityOf(bot, tap);
  if (!tap.direct || !engine.policy.isOwner(who)) return 'owners-only';
  return (await engine.revokeGrant(tap.data.slice(REVOKE.length), { who, surface: SURFACE }))
    ? 'revoked'
    : 'already-revoked';
}

export async function redrawGrantList({ engine, views }: Shared, bot: Bot, posted: Posted): Promise<void> {
  const { adapter } = bot;
  // Through the queue of writes, behind the one that stores a list just sent.
  const list = await engine.write(({ tx }) => tx.document(LISTS, listKey(bot, posted)));
  if (!list) return;
  const left = (await engine.listGrants()).filter((grant) => list.buttons.includes(dataOf(grant)));
  const [message] = left.length > 0 ? views.grants(left, dataOf, adapter) : [];
  await adapter.edit(posted, message ?? sentence(views.notice('revoked', (command) => adapter.spell(command))));
}
