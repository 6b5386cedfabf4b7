// Turns what a user wrote into checked settings, for the YAML and the library alike. daemon.ts adds the environment.
import { DEFAULT_LIMITS, type Limits } from '../base/limits.ts';
import type { PolicySettings } from '../policy/types.ts';
import { type AgentSettings, readAgents } from './agents.ts';
import { type Reader, readDirectory } from './directory.ts';
import { badConfig, failAt, formatPath, type Path } from './mistakes.ts';
import { readRules } from './rules.ts';
import { settingsSchema, type WrittenSettings } from './schema.ts';

export type { SettingsInput } from './schema.ts';

export interface Settings extends PolicySettings {
  agents: Record<string, AgentSettings>;
  language: WrittenSettings['language'];
  limits: Limits;
}

interface Source {
  /** Names a place in the input for a message. */
  locate?(path: Path): string;
  /** The platforms that exist. Default: any, since a library user may bring their own. */
  platforms?: readonly string[];
}

const MISTAKES_SHOWN = 10;

/** Checks settings and fills in their defaults. A mistake throws `bad-config`, with its place and its fix. */
export function parseSettings(input: unknown, { locate = formatPath, platforms }: Source = {}): Settings {
  const { data: written, error } = settingsSchema.safeParse(input ?? {});
  if (error) {
    const lines = error.issues.slice(0, MISTAKES_SHOWN).map((issue) => {
      const key = issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
      return `${locate([...issue.path, ...key])}: ${issue.message}`;
    });
    throw badConfig(lines.join('\n'));
  }
  const reader: Reader = { at: (...path) => failAt(locate(path)), platforms };
  const directory = readDirectory(written, reader);
  return {
    ...directory,
    rules: readRules(written.rules, directory, reader),
    agents: readAgents(written.agents, directory, reader),
    language: written.language,
    limits: readLimits(written),
  };
}

function readLimits({ limits: written, turnNotices = true }: WrittenSettings): Limits {
  return {
    waitMs: written.wait ?? DEFAULT_LIMITS.waitMs,
    presenceMs: written.presence ?? DEFAULT_LIMITS.presenceMs,
    graceMs: written.grace ?? DEFAULT_LIMITS.graceMs,
    leaseMs: written.lease ?? DEFAULT_LIMITS.leaseMs,
    detachedWaitMs: written.wait ?? DEFAULT_LIMITS.detachedWaitMs,
    detachedLeaseMs: written.lease ?? DEFAULT_LIMITS.detachedLeaseMs,
    cards: written.cards ?? DEFAULT_LIMITS.cards,
    perMs: written.per ?? DEFAULT_LIMITS.perMs,
    cooldownMs: written.cooldown ?? DEFAULT_LIMITS.cooldownMs,
    open: written.open ?? DEFAULT_LIMITS.open,
    keepMs: written.keep,
    keepAuditMs: written.keepAudit,
    idleMs: turnNotices === true ? DEFAULT_LIMITS.idleMs : turnNotices === false ? undefined : turnNotices,
  };
}
