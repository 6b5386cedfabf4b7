// The table of platforms. The configuration, `init`, `doctor` and `serve` learn from it which there are.
import { DISCORD } from './discord/entry.ts';
import type { PlatformEntry } from './entry.ts';
import { SLACK } from './slack/entry.ts';
import { TELEGRAM } from './telegram/entry.ts';

/** By the name that is written before an id, in the order in which `init` offers them. */
const ENTRIES = { telegram: TELEGRAM, slack: SLACK, discord: DISCORD };

export type Platform = keyof typeof ENTRIES;

export const PLATFORMS: Record<Platform, PlatformEntry> = ENTRIES;

export const PLATFORM_NAMES = Object.keys(PLATFORMS) as Platform[];

export const PLATFORM_VARIABLES = PLATFORM_NAMES.flatMap(variablesOf);

/** A program may bring an adapter of its own, whose platform has no entry. */
export function findPlatform(name: string): PlatformEntry | undefined {
  return Object.hasOwn(PLATFORMS, name) ? PLATFORMS[name as Platform] : undefined;
}

export function variablesOf(platform: Platform): string[] {
  const { tokens, urlVariable, commandVariable } = PLATFORMS[platform];
  return [...tokens.map(({ variable }) => variable), urlVariable, ...(commandVariable ? [commandVariable] : [])];
}

/** Each way in which a command of the bot's is typed, with the titles of the platforms that have it. */
export function spellingsOf(command: string): { typed: string; titles: string[] }[] {
  const entries = Object.values(PLATFORMS);
  return [...new Set(entries.map(({ spell }) => spell(command)))].map((typed) => ({
    typed,
    titles: entries.filter(({ spell }) => spell(command) === typed).map(({ title }) => title),
  }));
}
