import { parseDuration } from '../../base/duration.ts';
import { formatChat } from '../../base/identity.ts';
import type { Identity } from '../../base/types.ts';
import { toApproval } from '../../core/model/approval.ts';
import type { Command, Message } from '../adapter.ts';
import { comeBack, goAway } from '../away.ts';
import type { Bot } from '../bot.ts';
import type { CardItem } from '../outbox/cards.ts';
import { identityOf } from '../routing.ts';
import { type Shared, SURFACE } from '../shared.ts';
import type { Notice } from '../views/types.ts';
import { sendGrantList } from './grant-list.ts';
import { askedElsewhere, recentlySettled, repostOpen } from './listings.ts';

export interface Reply {
  answer: Message | Notice;
  /** Cards that the command has put in the outbox. */
  items?: CardItem[];
  /** What follows the answer. */
  afterwards?(): Promise<void>;
}

interface Situation {
  shared: Shared;
  bot: Bot;
  command: Command;
  who: Identity;
}

interface Handler {
  access?: 'direct' | 'owner';
  run(situation: Situation): Promise<Reply> | Reply;
}

function help({ shared, bot, command, who }: Situation): Reply {
  const spell = (name: string): string => bot.adapter.spell(name);
  return {
    answer: shared.views.help(who, { direct: command.direct, owner: shared.engine.policy.isOwner(who), spell }),
  };
}

function pauseSwitch(paused: boolean): Handler {
  return {
    access: 'owner',
    async run({ shared, who }) {
      await shared.engine.setPaused(paused, { who, surface: SURFACE });
      return { answer: paused ? 'paused' : 'resumed' };
    },
  };
}

const HANDLERS: Record<string, Handler> = {
  help: { run: help },
  start: {
    // Telegram's link to a bot can carry the pairing code.
    async run(situation) {
      const { shared, command, who } = situation;
      const paired = command.direct && command.argument && (await shared.host.pair(who, command.argument));
      return paired ? { answer: 'paired' } : help(situation);
    },
  },
  whoami: {
    run({ shared, bot, command: { chat, direct }, who }) {
      const here = direct ? undefined : formatChat({ ...chat, platform: bot.platform });
      return { answer: shared.views.whoami(who, here) };
    },
  },
  pending: {
    async run({ shared, bot, command }) {
      const { items, total } = await repostOpen(shared, bot, command);
      return { answer: shared.views.pending(items.length, total, await askedElsewhere(shared, bot, command)), items };
    },
  },
  history: {
    async run({ shared, bot, command }) {
      return {
        answer: shared.views.history((await recentlySettled(shared, bot, command)).map(toApproval), bot.adapter),
      };
    },
  },
  away: {
    async run({ shared, bot, command: { argument }, who }) {
      const lengthMs = parseDuration(argument);
      const until = lengthMs ? shared.engine.clock.now() + lengthMs : undefined;
      await goAway(shared.engine, who, until);
      if (until === undefined) return { answer: argument ? 'away-unread' : 'away' };
      shared.absences?.ringAt(until);
      return { answer: shared.views.awayUntil(until, bot.adapter.spell('back')) };
    },
  },
  back: { run: ({ shared, who }) => comeBack(shared.engine, who).then(() => ({ answer: 'back' })) },
  status: {
    access: 'owner',
    run: async ({ shared: { engine, views }, bot }) => ({
      answer: views.sessions(await engine.sessions.list(), bot.adapter),
    }),
  },
  grants: {
    access: 'owner',
    async run({ shared, bot, who }) {
      const grants = await shared.engine.listGrants();
      if (grants.length === 0) return { answer: 'no-grants' };
      return { answer: 'grants-follow', afterwards: () => sendGrantList(shared, bot, who.userId, grants) };
    },
  },
  pause: pauseSwitch(true),
  resume: pauseSwitch(false),
  pair: {
    access: 'direct',
    run: async ({ shared, command, who }) => ({
      answer: (await shared.host.pair(who, command.argument)) ? 'paired' : 'pair-refused',
    }),
  },
  console: {
    access: 'owner',
    async run({ shared, who }) {
      const link = await shared.host.consoleLink(who);
      return { answer: link ? shared.views.consoleLink(link) : 'no-console' };
    },
  },
};

export async function runCommand(shared: Shared, bot: Bot, command: Command): Promise<Reply> {
  const who = identityOf(bot, command);
  const { access, run } = (Object.hasOwn(HANDLERS, command.name) && HANDLERS[command.name]) || { run: help };
  if (access && !command.direct) return { answer: 'direct-only' };
  if (access === 'owner' && !shared.engine.policy.isOwner(who)) return { answer: 'owners-only' };
  return run({ shared, bot, command, who });
}
