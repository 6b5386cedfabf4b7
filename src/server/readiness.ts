import { messageOf } from '../base/errors.ts';
import type { Service } from '../library/index.ts';

export interface Readiness {
  ready: boolean;
  store: { open: boolean; problem?: string };
  bots: { platform: string; connected: boolean; standby: boolean; problem?: string }[];
}

/** Ready: the store takes writes, and each bot that this process runs is connected. */
export async function readinessOf(service: Service): Promise<Readiness> {
  const problem = await service.store.probe().then(() => undefined, messageOf);
  const bots = service
    .bots()
    .map(({ platform, connected, standby, problem }) => ({ platform, connected, standby, problem }));
  const ready = problem === undefined && bots.every((bot) => bot.connected || bot.standby);
  return { ready, store: { open: problem === undefined, problem }, bots };
}
