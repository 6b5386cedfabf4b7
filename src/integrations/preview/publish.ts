import { join, resolve } from 'node:path';
import { parse } from 'ini';
import type { Preview } from '../../base/preview.ts';
import { homeDir } from '../../client/local.ts';
import type { Step } from './commands.ts';
import { folderWith, giveUp, type Look, sealOf } from './look.ts';
import { packageOf, packageOptions, packageTask, tasksOf } from './tasks.ts';

const PUBLIC_REGISTRY = 'https://registry.npmjs.org/';
const LIFECYCLE = ['prepublishOnly', 'prepack', 'prepare', 'postpack', 'publish', 'postpublish'];

/** npm, pnpm, yarn and bun. */
export function packageManager(step: Step, look: Look): Preview {
  const { operands, has, value } = packageOptions(step);
  if (operands[0] !== 'publish') return packageTask(step, look);
  if (has('dry-run')) return [];
  if (step.earlier.some((line) => /^(npm|pnpm|yarn|bun) (version|config|set|pkg)\b/.test(line))) giveUp();
  const { folder, manifest } = packageOf(step, look, operands[1]);
  const { name = giveUp(), version = giveUp(), publishConfig } = manifest;

  const userFile =
    value('userconfig') ?? step.variable('npm_config_userconfig') ?? step.variable('NPM_CONFIG_USERCONFIG');
  const files = [
    join(folderWith('package.json', step.cwd()) ?? folder, '.npmrc'),
    userFile ?? join(homeDir(process.env), '.npmrc'),
  ];
  // Yarn has files of its own, which are not read here.
  const fromFile = (file: string, key: string): string | undefined =>
    step.program === 'yarn' ? undefined : parse(look.text(resolve(step.cwd(), file)) ?? '')[key];
  const setting = (key: string): string | undefined =>
    value(key) ??
    publishConfig?.[key] ??
    step.variable(`npm_config_${key}`) ??
    step.variable(`NPM_CONFIG_${key.toUpperCase()}`) ??
    files.map((file) => fromFile(file, key)).find(Boolean);
  // A scope's registry wins, wherever it is set.
  const ofScope = name.startsWith('@') ? setting(`${name.split('/')[0]}:registry`) : undefined;
  const registry = ofScope ?? setting('registry') ?? (step.program === 'yarn' ? giveUp() : PUBLIC_REGISTRY);
  if (registry.includes('$')) giveUp();
  const tasks = has('ignore-scripts') ? [] : tasksOf(manifest, LIFECYCLE);
  return [
    { kind: 'publish', name: `${name}`, version: `${version}`, registry, seal: sealOf(name, version, registry) },
    ...tasks,
  ];
}
