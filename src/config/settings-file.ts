import { resolve } from 'node:path';
import { PLATFORM_NAMES } from '../adapters/platforms.ts';
import { readText, type Variables } from './environment.ts';
import { userFolder, yamlIn } from './locations.ts';
import { badConfig, formatPath, type Path } from './mistakes.ts';
import { parseSettings, type Settings, type SettingsInput } from './settings.ts';
import { parseYaml, type YamlFile } from './yaml-file.ts';

export interface SettingsFile {
  /** As written, with `COUNTERSIGN_OWNERS` merged in. */
  input: SettingsInput;
  settings: Settings;
  configFile?: string;
  /** Whether a YAML says anything. */
  hasYaml: boolean;
}

const NO_FILE: YamlFile = { data: {}, locate: formatPath };

/** Reads and checks the daemon's YAML, if it has one. It needs no token and no key. */
export function loadSettingsFile(cwd: string, variables: Variables): SettingsFile {
  const name = yamlOf(cwd, variables);
  const file = name ? readYaml(cwd, name) : NO_FILE;
  const extraOwners = variables.get('COUNTERSIGN_OWNERS');
  const written = file.data as SettingsInput;
  const owners = [written.owners ?? []].flat();
  const isMap = typeof written === 'object' && !Array.isArray(written);
  const input = extraOwners && isMap ? { ...written, owners: [...owners, ...splitOwners(extraOwners)] } : written;
  const locate = (path: Path): string =>
    path[0] === 'owners' && Number(path[1]) >= owners.length ? 'COUNTERSIGN_OWNERS' : file.locate(path);
  const settings = parseSettings(input, { locate, platforms: [...PLATFORM_NAMES, 'terminal'] });
  return { input, settings, configFile: name && resolve(cwd, name), hasYaml: Object.keys(written).length > 0 };
}

function splitOwners(list: string): string[] {
  return list
    .replace(/^\[|\]$/g, '')
    .split(',')
    .map((owner) => owner.trim())
    .filter(Boolean);
}

/** The YAML that holds here, if any, as a path from the working folder. */
export function yamlOf(cwd: string, variables: Variables): string | undefined {
  const folder = userFolder(Object.fromEntries(variables));
  const local = variables.get('COUNTERSIGN_CONFIG') ?? yamlIn(cwd);
  const users = local ? undefined : yamlIn(folder);
  return users ? resolve(folder, users) : local;
}

function readYaml(cwd: string, name: string): YamlFile {
  const path = resolve(cwd, name);
  const text = readText(path);
  if (text === undefined)
    throw badConfig(`COUNTERSIGN_CONFIG: there is no file ${path}; correct the path, or unset it`);
  return parseYaml(text, name);
}
