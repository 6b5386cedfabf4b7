import { keyOf } from '../../base/canonical.ts';
import { sleep } from '../../base/clock.ts';
import type { Engine } from '../../core/engine.ts';
import type { Grant } from '../../core/model/approval.ts';
import { type Destination, type Message, PlatformError, type Posted, type Tap } from '../adapter.ts';
import type { Bot } from '../bot.ts';
import type { GrantButton } from '../buttons.ts';
import { identityOf } from '../routing.ts';
import { type Shared, SURFACE } from '../shared.ts';
import type { Notice } from '../views/types.ts';

const MAX_TRIES = 3;
const PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 5000;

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
  await sendPatiently(engine, bot, { userId }, views.grants(grants, 0, bot.adapter));
}

export async function tapGrantList({ engine }: Shared, bot: Bot, tap: Tap, button: GrantButton): Promise<Notice> {
  const who = identityOf(bot, tap);
  if (!tap.direct || !engine.policy.isOwner(who)) return 'owners-only';
  if (button.action === 'grants') return 'grants-follow';
  const isChosen = ({ id }: Grant): boolean => button.action === 'revoke-all' || id === button.id;
  return (await engine.revokeGrants(isChosen, { who, surface: SURFACE })) > 0 ? 'revoked' : 'already-revoked';
}

export async function redrawGrantList(
  { engine, views }: Shared,
  bot: Bot,
  posted: Posted,
  start: number,
): Promise<void> {
  await bot.adapter.edit(posted, views.grants(await engine.listGrants(), start, bot.adapter));
}
