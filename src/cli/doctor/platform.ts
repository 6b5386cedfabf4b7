import type { Platform } from '../../adapters/platforms.ts';
import type { Adapter } from '../../chat-surface/adapter.ts';
import type { Variables } from '../../config/environment.ts';
import { readOptions } from '../../config/platforms.ts';
import { adoptProxy, loadAdapter } from '../serve/adapters.ts';

/** One platform's adapter, whatever is wrong with the settings of the others. */
export async function adapterFor(platform: Platform, variables: Variables): Promise<Adapter> {
  adoptProxy(variables);
  return loadAdapter(platform, readOptions(variables, platform));
}
