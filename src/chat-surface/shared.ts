import type { Alarm } from '../base/alarm.ts';
import type { Identity } from '../base/types.ts';
import type { Engine } from '../core/engine.ts';
import type { Bot } from './bot.ts';
import type { MovedChats } from './moved-chats.ts';
import type { Views } from './views/types.ts';

export const SURFACE = 'chat';

/** What the program around the surface does for two of its commands. */
export interface Host {
  /** Resolves to whether the code made this person an owner. */
  pair(who: Identity, code: string): Promise<boolean>;
  /** A one-time link, if a console is served. */
  consoleLink(who: Identity): Promise<string | undefined>;
}

/** What the parts of the chat surface share. */
export interface Shared {
  readonly engine: Engine;
  readonly bots: Bot[];
  readonly movedChats: MovedChats;
  readonly host: Host;
  /** Replaced when the language changes. */
  views: Views;
  /** Ends each `away` that has a length, while the surface runs. */
  absences?: Alarm;
}
