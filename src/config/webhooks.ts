import { z } from 'zod';
import type { Variables } from './environment.ts';
import { failAt, quote } from './mistakes.ts';
import { readSecret } from './platforms.ts';
import type { Settings } from './settings.ts';

/** Where an agent hears that its requests have settled. */
export interface WebhookTarget {
  agent: string;
  tenant: string;
  url: string;
  secret: string;
}

const MAKE_ONE = 'make one with: echo "whsec_$(openssl rand -base64 32)"';

export function readWebhooks(variables: Variables, { agents }: Settings): WebhookTarget[] {
  return Object.entries(agents).flatMap(([agent, { tenant, notify }]) => {
    if (!notify) return [];
    const fail = failAt(`agents.${agent}.notify.secretEnv`);
    const name = quote(notify.secretEnv);
    const secret = readSecret(variables, notify.secretEnv) ?? fail(`the variable ${name} is not set; ${MAKE_ONE}`);
    if (
      !z
        .base64()
        .min(1)
        .safeParse(secret.replace(/^whsec_/, '')).success
    ) {
      fail(`the variable ${name} is not whsec_ and base64, as Standard Webhooks needs; ${MAKE_ONE}`);
    }
    return { agent, tenant, url: notify.url, secret };
  });
}
