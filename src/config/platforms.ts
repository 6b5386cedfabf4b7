import type { Token } from '../adapters/entry.ts';
import { PLATFORM_NAMES, PLATFORMS, type Platform } from '../adapters/platforms.ts';
import type { Variables } from './environment.ts';
import { failAt } from './mistakes.ts';

/** For each platform that is configured, the options that its entry makes for its adapter. */
export type Platforms = Partial<Record<Platform, unknown>>;

const TOKENS = Object.values(PLATFORMS).flatMap(({ tokens }) => tokens);
const WRONG_TOKENS = Object.values(PLATFORMS).flatMap(({ wrongTokens = [] }) => wrongTokens);

/** The platforms that have a token, good or bad. */
export function platformsIn(variables: Variables): Platform[] {
  return PLATFORM_NAMES.filter((platform) =>
    PLATFORMS[platform].tokens.some(({ variable }) => variables.has(variable)),
  );
}

export function readPlatforms(variables: Variables): Platforms {
  return Object.fromEntries(platformsIn(variables).map((platform) => [platform, readOptions(variables, platform)]));
}

export function readOptions(variables: Variables, platform: Platform): unknown {
  const { title, tokens, urlVariable, commandVariable, options } = PLATFORMS[platform];
  // A token in the wrong place is told before the gap that it leaves, and the bot token before the others.
  const values = new Map(tokens.toReversed().map((token) => [token, readToken(variables, token)]));
  const read = (token: Token): string =>
    values.get(token) ??
    failAt(token.variable)(`is not set, and ${title} needs it too; ${token.ifMissing ?? 'run `countersign init`'}`);
  return options(read, readUrl(variables, urlVariable), commandVariable && variables.get(commandVariable));
}

/** An http or https address, without its last slash. */
export function readUrl(variables: Variables, name: string): string | undefined {
  const url = variables.get(name);
  if (url && !(/^https?:\/\//i.test(url) && URL.canParse(url))) {
    failAt(name)('is not a web address; write it whole, starting with http:// or https://');
  }
  return url?.replace(/\/+$/, '');
}

/** A value that will be sent in a header or a URL. */
export function readSecret(variables: Variables, name: string): string | undefined {
  const secret = variables.get(name);
  if (secret && /[^!-~]|["']/.test(secret)) {
    failAt(name)('holds a space, a quote or an unusual character; paste the value again, with nothing around it');
  }
  return secret;
}

function readToken(variables: Variables, { variable }: Token): string | undefined {
  const token = readSecret(variables, variable);
  if (!token) return undefined;
  const home = TOKENS.find(({ shape, strictShape = shape }) => strictShape.test(token))?.variable ?? variable;
  if (home !== variable) failAt(variable)(`holds the kind of token that belongs in ${home}; move it there`);
  const wrong = WRONG_TOKENS.find(({ shape }) => shape.test(token));
  if (wrong) failAt(variable)(wrong.problem);
  return token;
}
