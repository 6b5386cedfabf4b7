import type { Message } from './json-rpc.ts';

/** The MCP server behind the proxy. */
export interface Upstream {
  /** It refuses every call, so there is nothing to approve. */
  toolless?: boolean;
  /** What it says, a message a line. Ends when the server is gone. */
  lines: AsyncIterable<Buffer>;
  /** Resolves when the next message may be sent. A failure comes back as an error reply, or as the end of `lines`. */
  send(message: Message): Promise<void>;
  /** Lets the server go once it has `answered`, and resolves to the code that the proxy exits with. */
  close(answered: Promise<unknown>): Promise<number>;
}
