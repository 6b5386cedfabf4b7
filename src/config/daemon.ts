import { findPlatform, PLATFORM_VARIABLES } from '../adapters/platforms.ts';
import { DEFAULT_HOST, DEFAULT_PORT } from '../client/local.ts';
import { readVariables, type Surroundings, type Variables } from './environment.ts';
import { failAt, nearest, quote, suggest } from './mistakes.ts';
import { findOwnFiles } from './own-files.ts';
import { type Platforms, platformsIn, readPlatforms, readSecret, readUrl } from './platforms.ts';
import type { Settings, SettingsInput } from './settings.ts';
import { loadSettingsFile } from './settings-file.ts';
import { warningsOf } from './warnings.ts';
import { readWebhooks, type WebhookTarget } from './webhooks.ts';

interface AgentKey {
  agent: string;
  tenant: string;
  key: string;
}

export interface DaemonConfig {
  /** Checked, with `COUNTERSIGN_OWNERS` merged in. */
  settings: SettingsInput;
  configFile?: string;
  hasYaml: boolean;
  dataDir: string;
  /** The daemon's own files, for the policy. */
  protectedPaths: string[];
  /** To be logged at start and at each reload. */
  warnings: string[];
  databaseUrl?: string;
  host: string;
  port: number;
  url?: string;
  /** The key of the agent `default`. */
  apiKey?: string;
  /** The keys of the agents in the YAML. */
  agentKeys: AgentKey[];
  webhooks: WebhookTarget[];
  logLevel: string;
  platforms: Platforms;
}

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];
const OWN_VARIABLES = ['OWNERS', 'DATA_DIR', 'DATABASE_URL', 'HOST', 'PORT', 'URL', 'API_KEY', 'CONFIG', 'LOG_LEVEL'];
const VARIABLES = [...OWN_VARIABLES.map((name) => `COUNTERSIGN_${name}`), ...PLATFORM_VARIABLES];

/** Reads the environment, `.env` and the YAML. A mistake throws `bad-config`, with its place and its fix. */
export function loadDaemonConfig(surroundings: Surroundings): DaemonConfig {
  const variables = readVariables(surroundings);
  const { input, settings, configFile, hasYaml } = loadSettingsFile(surroundings.cwd, variables);
  checkNames(variables, settings);
  const apiKey = readSecret(variables, 'COUNTERSIGN_API_KEY');
  return {
    settings: input,
    configFile,
    hasYaml,
    ...findOwnFiles(surroundings, variables, configFile),
    warnings: [...warningsOf(settings), ...unreadTokens(variables), ...unsetKeys(variables, settings)],
    databaseUrl: readDatabaseUrl(variables),
    host: readHost(variables),
    port: readPort(variables),
    url: readUrl(variables, 'COUNTERSIGN_URL'),
    apiKey,
    agentKeys: readAgentKeys(variables, settings, apiKey),
    webhooks: readWebhooks(variables, settings),
    logLevel: readLogLevel(variables),
    platforms: readPlatforms(variables),
  };
}

/** The names of the variables that a daemon with these settings reads. */
export function variablesOf({ agents }: Settings | SettingsInput): string[] {
  const named = Object.values(agents ?? {}).flatMap(({ keyEnv, notify }) => [keyEnv, notify?.secretEnv ?? []].flat());
  return [...VARIABLES, ...named];
}

/** A misspelt variable would silently leave its setting at the default. */
function checkNames(variables: Variables, settings: Settings): void {
  const known = variablesOf(settings);
  const unset = VARIABLES.filter((name) => !variables.has(name));
  for (const name of variables.keys()) {
    // Outside our own prefix, a name that is merely near ours may be another program's.
    const ours = /^COUNTER|_BOT_|_APP_/i.test(name) && !known.includes(name);
    const meant = ours && nearest(name, unset);
    if (meant) failAt(name)(`is not a setting; did you mean ${meant}?`);
  }
}

/** `DISCORD_TOKEN` may be another program's, so it stops nothing. With no bot at all, it was probably meant for this one. */
export function unreadTokens(variables: Variables): string[] {
  if (platformsIn(variables).length > 0) return [];
  return [...variables.keys()].flatMap((name) => {
    const [, platform = ''] = /^([A-Z]+)_(?:API_)?TOKEN$/.exec(name) ?? [];
    const botToken = findPlatform(platform.toLowerCase())?.tokens.at(-1);
    return botToken ? `${name} is not read. If it is this daemon's bot, name it ${botToken.variable}.` : [];
  });
}

function readAgentKeys(variables: Variables, { agents }: Settings, apiKey: string | undefined): AgentKey[] {
  const holders = new Map<string | undefined, string>([[apiKey, 'default']]);
  return Object.entries(agents).flatMap(([agent, { keyEnv, tenant }]) => {
    const fail = failAt(`agents.${agent}.keyEnv`);
    const keys = keyEnv.flatMap((name) => readSecret(variables, name) ?? []);
    if (keys.length === 0) {
      const name = quote(keyEnv[0] ?? '');
      fail(`the variable ${name} is not set; set it to a long random key, in the environment or in .env`);
    }
    return keys.map((key) => {
      const holder = holders.get(key) ?? agent;
      if (holder !== agent) fail(`the agents ${holder} and ${agent} have the same key; give each its own`);
      holders.set(key, agent);
      return { agent, tenant, key };
    });
  });
}

/** An old key is taken away by unsetting it, so one of several may be missing. */
function unsetKeys(variables: Variables, { agents }: Settings): string[] {
  return Object.entries(agents).flatMap(([agent, { keyEnv }]) =>
    keyEnv.filter((name) => !variables.has(name)).map((name) => `${name} is not set, so it is no key of ${agent}.`),
  );
}

function readDatabaseUrl(variables: Variables): string | undefined {
  const url = variables.get('COUNTERSIGN_DATABASE_URL');
  if (url && !/^postgres(ql)?:\/\//i.test(url)) {
    failAt('COUNTERSIGN_DATABASE_URL')(
      'must start with postgres://; for SQLite, unset it and set COUNTERSIGN_DATA_DIR',
    );
  }
  return url;
}

function readHost(variables: Variables): string {
  const host = (variables.get('COUNTERSIGN_HOST') ?? DEFAULT_HOST).replace(/^\[(.*)\]$/, '$1');
  if (!/^[\w.-]+$/.test(host) && !URL.canParse(`http://[${host}]`)) {
    failAt('COUNTERSIGN_HOST')('write only a name or an address, such as 127.0.0.1; the port goes in COUNTERSIGN_PORT');
  }
  return host;
}

function readPort(variables: Variables): number {
  const port = variables.get('COUNTERSIGN_PORT') ?? String(DEFAULT_PORT);
  if (!/^\d+$/.test(port) || Number(port) > 65_535) {
    failAt('COUNTERSIGN_PORT')(`${quote(port)} is not a port; write a number from 0 to 65535`);
  }
  return Number(port);
}

function readLogLevel(variables: Variables): string {
  const level = variables.get('COUNTERSIGN_LOG_LEVEL')?.toLowerCase() ?? 'info';
  if (!LOG_LEVELS.includes(level)) {
    failAt('COUNTERSIGN_LOG_LEVEL')(`${quote(level)} is not a level; ${suggest(level, LOG_LEVELS)}`);
  }
  return level;
}
