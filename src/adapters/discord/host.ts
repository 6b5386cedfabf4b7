// A user's own discord.js client, by the members that we use. Their discord.js need not be the version of ours.

export interface HostClient {
  readonly token: string | null;
  readonly application: { id: string } | null;
  readonly rest: { readonly options: object; readonly agent: object | null };
  readonly ws: { readonly shards: { values(): Iterable<{ status: number }> } };
  isReady(): boolean;
  on(event: string, listener: (...args: unknown[]) => void): unknown;
  off(event: string, listener: (...args: unknown[]) => void): unknown;
}

interface HostUser {
  id: string;
  bot: boolean;
  username: string;
  globalName?: string | null;
}

/** A message or an interaction, as that client hands it to its listeners. */
export type HostSource = {
  readonly client: { user: { id: string } };
  readonly channelId: string | null;
  readonly channel: { id: string; type: number; name?: string | null; parentId?: string | null } | null;
} & ({ author: HostUser; webhookId: string | null; system: boolean } | { user: HostUser });
