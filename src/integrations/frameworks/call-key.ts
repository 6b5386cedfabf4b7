import { digest } from '../../base/digest.ts';
import type { JsonObject } from '../../base/types.ts';
import { newId } from '../../client/ids.ts';
import { factsOf } from '../../text/facts.ts';

// A word, a small number or both: the parts of ids such as call_0, functions.deploy:2 and tool_0_deploy.
const COUNTING = /^([A-Z]?[a-z]+)?\d{0,5}$/;
const LONGEST_ID = 128;

export interface KeyedCall {
  tool: string;
  args: object;
  /** The id that the model's provider gave the call. */
  id: string | undefined;
  /** What the framework stores with the call and brings back on a resume. Undefined if it has nothing of the kind. */
  storedWith?(): unknown;
  /** Tells the calls of one run apart, and is the same when that run is resumed or retried. */
  position(): unknown;
}

/**
 * The `callId` under which a call runs at most once. A unique id is used as it is, so that it holds however the history
 * is rewritten. Some providers only count their calls, and start again in each run. Such a call is new, unless the
 * framework has stored it or the program has named its run.
 */
export function callKey({ tool, args, id, storedWith, position }: KeyedCall, isRunNamed: boolean): string | undefined {
  if (!id) return undefined;
  // Some providers pack a signature into the id.
  if (id.length > LONGEST_ID) return shortDigest(id);
  if (isUnique(id.replace(tool, ''))) return id;
  // A retry of a named run gets new answers from the model, so what was stored with them would make its calls new.
  const place = isRunNamed ? (position() ?? null) : (storedWith?.() ?? newId());
  // The key is stored, so it must not let anyone test guesses at a secret.
  return `${id}@${shortDigest([tool, factsOf(args as JsonObject).params, place])}`;
}

export function isUnique(id = ''): boolean {
  return !id.split(/[^a-z\d]/i).every((part) => COUNTING.test(part));
}

// The order of keys must not matter: a stored history may come back in another.
function shortDigest(value: unknown): string {
  return digest(value).slice(0, 32);
}
