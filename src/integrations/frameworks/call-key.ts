import { digest } from '../../base/digest.ts';

// Such as call_0 or functions.deploy:2, once the tool's name is taken out.
const COUNTER = /^[a-z_.:-]*(\d{1,5}([_.:-]\d{1,5})?)?$/;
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
  return COUNTER.test(id.replace(tool, '')) ? `${id}@${shortDigest([tool, args, position()])}` : id;
}

// The order of keys must not matter: a stored history may come back in another.
function shortDigest(value: unknown): string {
  return digest(value).slice(0, 32);
}
