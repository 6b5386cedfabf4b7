import { messageOf } from '../base/errors.ts';
import type { BotStatus, Service } from '../library/index.ts';

export interface Readiness {
  ready: boolean;
  store: { open: boolean; problem?: string };
  /** `sending` is there only while it has a problem. */
  bots: Omit<BotStatus, 'account'>[];
}

/** Ready: the store takes writes, and each bot that this process runs is connected and can send. */
export async function readinessOf(service: Service): Promise<Readiness> {
  const problem = await service.store.probe().then(() => undefined, messageOf);
  const bots = service.bots().map(({ platform, connected, standby, problem, sending }) => ({
    platform,
    connected,
    standby,
    problem,
    sending: sending?.problem ? sending : undefined,
  }));
  const ready =
    problem === undefined && bots.every((bot) => (bot.connected || bot.standby) && bot.sending?.works !== false);
  return { ready, store: { open: problem === undefined, problem: problem ?? service.store.badRows.problem }, bots };
}
