import { confirm, log, multiselect, password, select } from '@clack/prompts';
import type { Token } from '../../adapters/entry.ts';
import { PLATFORM_NAMES, PLATFORMS, type Platform, variablesOf } from '../../adapters/platforms.ts';
import { CountersignError } from '../../base/errors.ts';
import { type Account, type Adapter, type Finding, PlatformError } from '../../chat-surface/adapter.ts';
import { cleanSetting } from '../../client/local.ts';
import { badConfig } from '../../config/mistakes.ts';
import { platformsIn } from '../../config/platforms.ts';
import { sanitizeForCard } from '../../text/sanitize.ts';
import { adapterFor } from '../doctor/platform.ts';
import { answerTo, Cancelled } from '../prompts.ts';
import { type Setup, save } from './setup.ts';

/** A bot whose tokens its platform has accepted. */
export interface CheckedBot {
  platform: Platform;
  adapter: Adapter;
  account: Account;
  /** A daemon that runs already has other tokens for it. */
  replaced: boolean;
}

type Checked = { adapter: Adapter; account: Account; findings: Finding[] } | { refused: Token; problem: string };

export async function pickPlatforms({ variables, interactive }: Setup): Promise<Platform[]> {
  const present = platformsIn(variables);
  if (!interactive) {
    if (present.length > 0) return present;
    const sets = Object.values(PLATFORMS).map(({ tokens }) => tokens.map(({ variable }) => variable).join(' and '));
    throw badConfig(`There is no terminal to ask in, and no token. Set ${sets.join(', or ')}.`);
  }
  const message = 'Where do you want to approve?';
  const options = PLATFORM_NAMES.map((value) => ({
    value,
    label: PLATFORMS[value].title,
    hint: PLATFORMS[value].hint,
  }));
  const several = (): Promise<Platform[]> => answerTo(multiselect({ message, options, initialValues: present }));
  if (present.length > 0) return several();
  // Most want one, and a list of boxes would make Enter alone choose none.
  const more = { value: 'several', label: 'More than one' } as const;
  const picked = await answerTo(select<Platform | 'several'>({ message, options: [...options, more] }));
  return picked === 'several' ? several() : [picked];
}

/** Gets a platform's tokens until it accepts them, and keeps them. */
export async function setUpBot(setup: Setup, platform: Platform): Promise<CheckedBot> {
  const { title, tokens } = PLATFORMS[platform];
  const explained = new Set<Token>();
  for (;;) {
    for (const token of tokens.filter(({ variable }) => !setup.variables.has(variable))) {
      if (!setup.interactive) throw badConfig(`${token.variable} is not set, and there is no terminal to ask in.`);
      if (!explained.has(token)) log.step([`Get the ${token.label}:`, ...(await token.steps())].join('\n'));
      explained.add(token);
      setup.variables.set(token.variable, await askFor(token));
    }
    const checked = await check(setup, platform);
    if ('refused' in checked) {
      if (!setup.interactive) throw badConfig(checked.problem);
      log.error(checked.problem);
      setup.variables.delete(checked.refused.variable);
      continue;
    }
    const { adapter, account, findings } = checked;
    log.success(`${title} knows this bot as ${sanitizeForCard(account.name)}.`);
    const replaced = await save(setup, variablesOf(platform));
    await mend(setup, adapter, findings);
    return { platform, adapter, account, replaced };
  }
}

async function askFor({ label, shape, looks }: Token): Promise<string> {
  const validate = (pasted?: string): string | undefined =>
    shape.test(cleanSetting(pasted) ?? '') ? undefined : `That is not the ${label}. ${looks}`;
  const message = `Paste the ${label} (it stays hidden)`;
  return cleanSetting(await answerTo(password({ message, validate, clearOnError: true }))) ?? '';
}

async function check(setup: Setup, platform: Platform): Promise<Checked> {
  const { title, tokens } = PLATFORMS[platform];
  const odd = tokens.find(({ variable, shape }) => !shape.test(setup.variables.get(variable) ?? ''));
  if (odd) return { refused: odd, problem: `${odd.variable} does not hold the ${odd.label}. ${odd.looks}` };
  if (setup.interactive) log.message(`Asking ${title}…`);
  try {
    const adapter = await adapterFor(platform, setup.variables);
    const account = await adapter.identify();
    const findings = await adapter.diagnose();
    // A token that `identify` does not use is tried by `diagnose`, whose fix then names it.
    for (const { problem, fix } of findings) {
      const refused = tokens.find(({ variable }) => fix.includes(variable));
      if (refused) return { refused, problem: `${problem} ${fix}` };
    }
    return { adapter, account, findings };
  } catch (error) {
    if (!(error instanceof PlatformError)) throw error;
    const refused = tokens.at(-1);
    if (error.kind === 'credentials' && refused) return { refused, problem: error.message };
    if (!setup.interactive) throw new CountersignError('unreachable', error.message);
    log.error(error.message);
    if (await answerTo(confirm({ message: 'Try again?' }))) return check(setup, platform);
    throw new Cancelled('The token could not be checked, and was not saved.');
  }
}

/** Stays until nothing would keep a card or a tap away, or until told to go on. */
async function mend({ interactive }: Setup, adapter: Adapter, first: Finding[]): Promise<void> {
  for (let findings = first; findings.length > 0; findings = await adapter.diagnose()) {
    const text = findings.map(({ problem, fix }) => `${problem}\n${fix}`).join('\n');
    if (!interactive) throw badConfig(text);
    log.warn(text);
    const choice = { message: 'When that is done:', active: 'Check again', inactive: 'Go on without it' };
    if (!(await answerTo(confirm(choice)))) return;
  }
}
