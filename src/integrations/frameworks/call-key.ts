import { digest } from '../../base/digest.ts';

// A word, a small number or both: the parts of ids such as call_0, functions.deploy:2 and tool_0_deploy.
const COUNTING = /^([A-Z]?[a-z]+)?\d{0,5}$/;
const LONGEST_ID = 128;

export interface KeyedCall {
  tool: string;
  args: object;
  /** The id that the model's provider gave the call. */
  id: string | undefined;
  /** Where the call stands in its conversation: equal on a replay, and different elsewhere. */
  position(): unknown;
}

/**
 * The `callId` under which a call runs at most once. A unique id is used as it is, so that it holds however the history
 * is rewritten. Some providers only count their calls. Such an id means something only with its call and its position.
 */
export function callKey({ tool, args, id, position }: KeyedCall): string | undefined {
  if (!id) return undefined;
  // Some providers pack a signature into the id.
  if (id.length > LONGEST_ID) return shortDigest(id);
  return isCounted({ tool, id }) ? `${id}@${shortDigest([tool, args, position()])}` : id;
}

export function isCounted({ tool, id }: Pick<KeyedCall, 'tool' | 'id'>): boolean {
  const parts = id?.replace(tool, '').split(/[^a-z\d]/i);
  return !!parts?.every((part) => COUNTING.test(part));
}

// The order of keys must not matter: a stored history may come back in another.
function shortDigest(value: unknown): string {
  return digest(value).slice(0, 32);
}
