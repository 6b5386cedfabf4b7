import { keyOf } from '../../base/canonical.ts';
import type { Grant } from '../../base/types.ts';
import { type Context, transact } from '../../core/context.ts';
import type { Collection } from '../../core/model/store-port.ts';
import { listGrants, revokeGrant } from '../../core/steps/grants.ts';
import { type Destination, type Message, PlatformError, type Posted, type Tap } from '../adapter.ts';
import type { Bot } from '../bot.ts';
import { sleep } from '../outbox/pacer.ts';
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
async function sendPatiently({ clock, newId }: Context, bot: Bot, to: Destination, message: Message): Promise<Posted> {
  const key = keyOf(newId());
  for (let tries = 1; ; tries++) {
    await bot.pacer.take(bot.adapter.pace('send', to));
    try {
      return await bot.adapter.send(to, message, key);
    } catch (error) {
      const mayPass = error instanceof PlatformError && (error.kind === 'passing' || error.kind === 'unknown');
      if (!mayPass || tries === MAX_TRIES || (error.retryAfterMs ?? 0) > LONGEST_PAUSE_MS) throw error;
      await sleep(clock, error.retryAfterMs ?? PAUSE_MS);
    }
  }
}

export async function sendGrantList(
  { context, views }: Shared,
  bot: Bot,
  userId: string,
  grants: Grant[],
): Promise<void> {
  for (const message of views.grants(grants, dataOf, bot.adapter)) {
    const posted = await sendPatiently(context, bot, { userId }, message);
    const buttons = message.buttons.flat().map((button) => button.data);
    await transact(context, async ({ tx, now }) => tx.put(LISTS, listKey(bot, posted), { buttons, at: now }));
  }
}

export async function revoke({ context }: Shared, bot: Bot, tap: Tap): Promise<Notice> {
  const who = identityOf(bot, tap);
  if (!tap.direct || !context.policy.isOwner(who)) return 'owners-only';
  return (await revokeGrant(context, tap.data.slice(REVOKE.length), { who, surface: SURFACE }))
    ? 'revoked'
    : 'already-revoked';
}

export async function redrawGrantList({ context, views }: Shared, bot: Bot, posted: Posted): Promise<void> {
  const { adapter } = bot;
  // Through the queue of writes, behind the one that stores a list just sent.
  const list = await transact(context, ({ tx }) => tx.document(LISTS, listKey(bot, posted)));
  if (!list) return;
  const left = (await listGrants(context)).filter((grant) => list.buttons.includes(dataOf(grant)));
  const [message] = left.length > 0 ? views.grants(left, dataOf, adapter) : [];
  await adapter.edit(posted, message ?? sentence(views.notice('revoked', (command) => adapter.spell(command))));
}
