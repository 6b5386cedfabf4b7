// A user's own Bolt app, by the members that we use. Their Bolt need not be the version of ours.

type Acknowledged = (args: { body: unknown; ack: () => Promise<void> }) => Promise<void>;

export interface HostApp {
  readonly client: { readonly token?: string };
  readonly webClientOptions: object;
  action(actionId: RegExp, listener: Acknowledged): void;
  view(callbackId: string, listener: Acknowledged): void;
  command(name: string, listener: Acknowledged): void;
  event(name: 'message', listener: (args: { body: unknown }) => Promise<void>): void;
}
