import { canonicalJson, keyOf, sha256 } from '../../base/canonical.ts';
import type { Call, CallKind, Estimate, JsonObject, Scope } from '../../base/types.ts';

/** One exact call. Its id is the id of its approval. */
export interface Invocation {
  kind: CallKind;
  scope: Scope & { invocationId: string };
  capability: string;
  estimate: Estimate;
  input: JsonObject;
}

/** `sha256:` and the digest of `{ version, kind, scope, capability, estimate, input }` as canonical JSON. */
export function fingerprint(invocation: Invocation): string {
  return fingerprintOver(invocation, canonicalJson(invocation.input));
}

/** For callers who have the input as canonical JSON already: it may be megabytes. */
export function fingerprintOver(invocation: Omit<Invocation, 'input'>, canonicalInput: string): string {
  const { capability, estimate, kind, scope } = invocation;
  const before = `"capability":${canonicalJson(capability)},"estimate":${canonicalJson(estimate)}`;
  const after = `"kind":${canonicalJson(kind)},"scope":${canonicalJson(scope)},"version":1`;
  return `sha256:${sha256(`{${before},"input":${canonicalInput},${after}}`)}`;
}

/** Digests that equal calls share: of the tool and its arguments, and of all that the call holds. */
export function digestsOf(call: Call, canonicalInput = canonicalJson(call.args)): { input: string; whole: string } {
  const { scope, kind, server, effects, display, estimate } = call;
  const input = sha256(`${JSON.stringify(call.tool)}${canonicalInput}`);
  const rest = canonicalJson({ display, estimate });
  return { input, whole: keyOf(input, scope.user, scope.project, kind, server, effects, rest) };
}
