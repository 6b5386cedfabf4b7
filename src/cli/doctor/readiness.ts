import { z } from 'zod';
import { type Env, findUrl } from '../../client/local.ts';
import type { Readiness } from '../../server/readiness.ts';

const ANSWER_WITHIN_MS = 5000;

const problem = z.string().optional();
const sending = z.object({ works: z.boolean(), queued: z.number(), failures: z.number(), problem }).optional();
const readinessSchema: z.ZodType<Readiness> = z.object({
  ready: z.boolean(),
  store: z.object({ open: z.boolean(), problem }),
  bots: z.array(z.object({ platform: z.string(), connected: z.boolean(), standby: z.boolean(), problem, sending })),
});

export function daemonAddress(env: Env): string {
  const { origin, pathname } = findUrl(env);
  return origin + pathname.replace(/\/$/, '');
}

/** What the daemon says of itself. `silent`: nothing answers there. `foreign`: something else does. */
export async function askReadiness(env: Env): Promise<Readiness | 'silent' | 'foreign'> {
  const url = `${daemonAddress(env)}/readyz`;
  const response = await fetch(url, { signal: AbortSignal.timeout(ANSWER_WITHIN_MS), redirect: 'manual' }).catch(
    () => undefined,
  );
  if (!response) return 'silent';
  return readinessSchema.safeParse(await response.json().catch(() => undefined)).data ?? 'foreign';
}
