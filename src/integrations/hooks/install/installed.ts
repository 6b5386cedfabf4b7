import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { messageOf } from '../../../base/errors.ts';
import type { JsonObject } from '../../../base/types.ts';
import type { Env } from '../../../client/local.ts';
import { commandWords } from '../../command-words.ts';
import { AGENTS } from '../agents/index.ts';
import { fields, text } from '../payload.ts';
import type { Agent, AgentName } from '../types.ts';
import { type Entry, findEntries } from './entries.ts';
import { parseSettings } from './jsonc.ts';
import { FAILED } from './ours.ts';
import { readSettings } from './settings-file.ts';

/** One settings file that holds our hook. */
export interface InstalledHook {
  agent: AgentName;
  file: string;
  /** What keeps it from guarding calls. Empty if nothing does. */
  problems: string[];
  /** The command that writes it afresh. */
  fix: string;
}

/** Our hooks in the user's settings and in those of the project at `cwd`, and what is wrong with each. */
export function installedHooks({ cwd, env }: { cwd: string; env: Env }): InstalledHook[] {
  return AGENTS.flatMap((agent) => {
    const userFile = agent.settings.userFile(env);
    return [...new Set([userFile, join(cwd, agent.settings.projectFile)])].flatMap((file) => {
      const problems = examine(file, agent);
      const fix = `countersign hook install ${agent.name}${file === userFile ? '' : ' --project'}`;
      return problems ? [{ agent: agent.name, file, problems, fix }] : [];
    });
  });
}

function examine(file: string, agent: Agent): string[] | undefined {
  let source = '';
  let settings: JsonObject;
  try {
    source = readSettings(file);
    settings = parseSettings(source, file);
  } catch (error) {
    return source.includes(` hook ${agent.name}`) ? [messageOf(error)] : undefined;
  }
  const entries = findEntries(settings, agent);
  if (entries.length === 0) return undefined;
  const problems = agent.settings.registrations
    .filter(({ blocks }) => blocks)
    .flatMap(({ event, matcher }) => {
      const entry = entries.find((found) => found.event === event);
      if (!entry) return [`It has no ${event} hook.`];
      const written = text(fields(entry.item).matcher);
      // A matcher that was written by hand is the user's own choice.
      const isOld = matcher && written !== matcher && entry.command.includes(FAILED) && written?.includes('|');
      return [...problemsOf(entry, agent), ...(isOld ? ['It is not sent all the tools that countersign guards.'] : [])];
    });
  if (settings.disableAllHooks === true) problems.push('disableAllHooks turns it off.');
  if (fields(settings.hooksConfig).enabled === false) problems.push('hooksConfig.enabled turns it off.');
  return [...new Set(problems)];
}

function problemsOf({ command, handler }: Entry, { title, defaultTimeoutSec, settings }: Agent): string[] {
  const words = commandWords(command)[0] ?? [];
  const problems = words
    .slice(0, Math.max(words.indexOf('hook'), 0))
    .filter((word) => isAbsolute(word) && !existsSync(word))
    .map((word) => `It runs ${word}, which is gone.`);
  const [, searched] = /^PATH=(.*):\$PATH$/.exec(words[0] ?? '') ?? [];
  const folders = `${searched}:${process.env.PATH}`.split(':');
  if (searched && !folders.some((folder) => existsSync(join(folder, words[1] ?? '')))) {
    problems.push(`It runs ${words[1]}, which is gone.`);
  }

  const allowedSec = Number(settings.timeoutSecOf(handler) ?? defaultTimeoutSec);
  const assumedSec = words.includes('--timeout') ? Number(words[words.indexOf('--timeout') + 1]) : defaultTimeoutSec;
  if (assumedSec > allowedSec) {
    problems.push(`It waits for up to ${assumedSec} s, but ${title} stops waiting for it after ${allowedSec} s.`);
  }
  for (const [key, value] of Object.entries(settings.failClosed ?? {})) {
    if (handler[key] !== value)
      problems.push(`Without "${key}": ${JSON.stringify(value)}, a hook that fails allows the call.`);
  }
  return problems;
}
