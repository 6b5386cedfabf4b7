import type { JsonObject } from '../../api/types.ts';
import { isObject } from '../../base/canonical.ts';
import type { ToolHints } from '../../base/types.ts';
import { type Message, readReply, requestKeyOf, valueAt } from './json-rpc.ts';

/** The server's tools, as overheard in its replies to `tools/list`. A client may call a tool that it never listed. */
export class ToolList {
  readonly #tools = new Map<unknown, JsonObject>();
  readonly #awaited = new Set<string>();

  sent({ method, id }: Message): void {
    if (method === 'tools/list' && id !== undefined) this.#awaited.add(requestKeyOf(id));
  }

  received(line: Buffer): void {
    const reply = this.#awaited.size > 0 ? readReply(line) : undefined;
    if (!reply || !this.#awaited.delete(reply.key) || !Array.isArray(reply.result?.tools)) return;
    for (const tool of reply.result.tools.filter(isObject)) this.#tools.set(tool.name, tool);
  }

  inputSchemaOf(tool: unknown): unknown {
    return this.#tools.get(tool)?.inputSchema;
  }

  /** Only warnings are shown, and as in the protocol a server that says nothing has given both. */
  describe(tool: string): { hints: ToolHints; effects: string[] } {
    const [readOnly, destructive, openWorld] = ['readOnlyHint', 'destructiveHint', 'openWorldHint'].map((name) => {
      const hint = valueAt(this.#tools.get(tool), 'annotations', name);
      return typeof hint === 'boolean' ? hint : undefined;
    });
    const effects = [
      ...(readOnly || destructive === false ? [] : ['destructive']),
      ...(openWorld === false ? [] : ['open-world']),
    ];
    return { hints: { readOnly, destructive, openWorld }, effects };
  }
}
