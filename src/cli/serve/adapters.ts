import { PLATFORM_NAMES, PLATFORMS, type Platform } from '../../adapters/platforms.ts';
import { CountersignError, messageOf } from '../../base/errors.ts';
import type { Adapter } from '../../chat-surface/adapter.ts';
import type { Variables } from '../../config/environment.ts';
import type { Platforms } from '../../config/platforms.ts';

/** The adapters look for a proxy in the process's environment, and `.env` is not part of that. */
export function adoptProxy(variables: Variables): void {
  for (const [name, value] of variables) if (/^(https?|all|no)_proxy$/i.test(name)) process.env[name] = value;
}

/** An SDK is loaded only if its platform is configured. */
export function loadAdapters(platforms: Platforms): Promise<Adapter[]> {
  const configured = PLATFORM_NAMES.filter((name) => name in platforms);
  return Promise.all(configured.map((name) => loadAdapter(name, platforms[name])));
}

export async function loadAdapter(platform: Platform, options: unknown): Promise<Adapter> {
  const create = await PLATFORMS[platform].load(options);
  try {
    return create();
  } catch (error) {
    throw new CountersignError('bad-config', messageOf(error));
  }
}
