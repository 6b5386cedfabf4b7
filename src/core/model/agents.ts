import type { Origin } from '../../base/types.ts';

/** What the settings say of an agent that has a key of its own. */
export interface NamedAgent {
  /** The origin of all its requests, whatever they say. Under `by`, it holds that one person's identities. */
  origin?: Origin;
  /** That person's name in `people`. */
  name?: string;
}
