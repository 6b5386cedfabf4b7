import { CountersignError, messageOf } from '../../base/errors.ts';
import type { Adapter } from '../../chat-surface/adapter.ts';
import type { Variables } from '../../config/environment.ts';
import type { Platforms } from '../../config/platforms.ts';

/** The adapters look for a proxy in the process's environment, and `.env` is not part of that. */
export function adoptProxy(variables: Variables): void {
  for (const [name, value] of variables) if (/^(https?|all|no)_proxy$/i.test(name)) process.env[name] = value;
}

/** An SDK is loaded only if its platform is configured. */
export async function loadAdapters({ telegram, slack, discord }: Platforms): Promise<Adapter[]> {
  const loading = [
    telegram && import('../../adapters/telegram/index.ts').then((module) => () => module.telegram(telegram)),
    slack && import('../../adapters/slack/index.ts').then((module) => () => module.slack(slack)),
    discord && import('../../adapters/discord/index.ts').then((module) => () => module.discord(discord)),
  ];
  const factories = await Promise.all(loading);
  try {
    return factories.flatMap((create) => create?.() ?? []);
  } catch (error) {
    throw new CountersignError('bad-config', messageOf(error));
  }
}
