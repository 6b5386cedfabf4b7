import { findPlatform } from '../../adapters/platforms.ts';
import { formatIdentity, sameIdentity, TERMINAL } from '../../base/identity.ts';
import type { Log } from '../../base/log.ts';
import { LINK_MS } from '../../server/console/access.ts';
import type { Daemon } from './daemon.ts';

const TRY_IT = 'Try this in another terminal:\n  countersign run -- echo hello';

export interface Audience {
  log: Log;
  print(text: string): void;
  /** A terminal is on stdin. */
  typing: boolean;
  /** A terminal is on stdout too, so what is printed reaches a person and no file. */
  watching: boolean;
}

export function consoleLine(link: string): string {
  return `Console (the link works once, within ${LINK_MS / 60_000} minutes):\n  ${link}`;
}

/** Says that the daemon is up, and what to do next. */
export async function greet(daemon: Daemon, { log, print, typing, watching }: Audience): Promise<void> {
  const { url, service } = daemon;
  const link = watching ? await daemon.terminalLink() : undefined;
  const bots = service.bots();
  const { policy } = service.engine;
  const owners = policy.owners().filter((who) => !sameIdentity(who, TERMINAL));
  const names = owners.map(formatIdentity).join(', ');
  const tell = (text: string): void => (watching ? print(text) : log.info({}, text));
  log.info(watching ? {} : { url }, `Listening on ${url}`);
  for (const { platform, account } of bots) {
    const entry = findPlatform(platform);
    if (entry && account?.link) tell(`${entry.linkVerb} the ${entry.title} bot: ${account.link}`);
  }
  if (owners.length > 0 && bots.length > 0) tell(`Owners: ${names}`);
  if (owners.length > 0 && bots.length === 0) {
    const fix = 'Run `countersign init`, or start it in the folder whose .env has the token';
    log.warn({}, `There is no bot token, so no card reaches ${names}. ${fix}`);
  }
  if (link) print(`\n${consoleLine(link)}\n`);
  else if (watching) print('For the console, an owner sends the bot its `console` command in a DM.');

  if (bots.length > 0) {
    if (typing && policy.isOwner(TERMINAL)) print('Approvals are asked here as well as in chat.');
    if (watching && owners.length > 0) print(`${TRY_IT}\n\nCtrl-C stops.`);
  } else if (typing) {
    print(`No bot is configured, so approvals are asked here. ${TRY_IT}`);
    if (link) print('\nType "console" for a new link. Ctrl-C stops.');
  } else {
    const fix = 'Run `countersign init`, or set a bot token and COUNTERSIGN_OWNERS';
    log.warn({}, `No bot is configured and there is no terminal, so nobody can approve. ${fix}`);
  }
}
