// Who asks: what the request says, unless its agent's key says otherwise.

import type { Context } from '../context.ts';
import type { Request } from './intake.ts';

export function attributed({ agents }: Context, request: Request): Request {
  const origin = agents?.get(request.call.scope.agent ?? 'default')?.origin;
  return origin ? { ...request, origin } : request;
}
