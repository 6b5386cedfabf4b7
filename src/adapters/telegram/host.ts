// A user's own grammY bot, by the members that we use. Their grammY need not be the version of ours.

export interface HostBot {
  readonly token: string;
  readonly api: { readonly options?: object };
  readonly botInfo: { id: number; username: string };
  isInited(): boolean;
  isRunning?(): boolean;
  handleUpdate(update: never, envelope?: never): Promise<void>;
  middleware(): (ctx: never, next: never) => unknown;
  errorHandler(error: never): unknown;
}

/** The `ctx` of one of its handlers. */
export interface HostContext {
  readonly me: { id: number };
  readonly chat?: { id: number };
  readonly from?: { id: number };
  readonly msg?: object;
  readonly callbackQuery?: object;
}
