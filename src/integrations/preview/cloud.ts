// Where kubectl, helm, terraform, aws and gcloud are pointed: by their options, then variables, then local files.

import { delimiter, join, resolve } from 'node:path';
import { parse as parseIni } from 'ini';
import { parse as parseYaml } from 'yaml';
import type { Destination, Preview } from '../../base/preview.ts';
import { homeDir } from '../../client/local.ts';
import type { Step } from './commands.ts';
import { giveUp, type Look, sealOf } from './look.ts';
import { optionsOf } from './options.ts';

interface KubeConfig {
  'current-context'?: string;
  contexts?: { name: string; context?: { namespace?: string } }[];
}

const REPOINTS =
  /^(kubectx|kubens|source|\.|eval) |^(kubectl|terraform|tofu|aws|gcloud|az) (.* )?(config|configure|workspace|update-kubeconfig|get-credentials)\b/;

function destinations(step: Step, found: Partial<Record<Destination['kind'], string>>): Preview {
  if (step.earlier.some((line) => REPOINTS.test(line))) giveUp();
  return (Object.entries(found) as [Destination['kind'], string?][]).flatMap(([kind, name]) =>
    name ? { kind, program: step.program, name: `${name}`, seal: sealOf(name) } : [],
  );
}

const inHome = (...path: string[]): string => join(homeDir(process.env), ...path);
const read = (step: Step, look: Look, file: string): string => look.text(resolve(step.cwd(), file)) ?? '';

/** `kubectl` and `helm`. */
export function kubernetes(step: Step, look: Look): Preview {
  const { has, value } = optionsOf(step.args(), ['context', 'kube-context', 'kubeconfig', 'n', 'namespace']);
  if (has('server', 'cluster', 'kube-apiserver') || step.words.includes('-s')) giveUp();
  const ofHelm = (name: string): string | undefined => (step.program === 'helm' ? step.variable(name) : undefined);
  const files = value('kubeconfig') ?? step.variable('KUBECONFIG') ?? inHome('.kube', 'config');
  const configs = files
    .split(delimiter)
    .map((file): KubeConfig => (file && parseYaml(read(step, look, file), { logLevel: 'error' })) || {});
  const current = configs.map((config) => config['current-context']).find(Boolean);
  const context = value('context', 'kube-context') ?? ofHelm('HELM_KUBECONTEXT') ?? current ?? giveUp();
  const own = configs.flatMap((config) => config.contexts ?? []).find(({ name }) => name === context);
  const namespace = value('n', 'namespace') ?? ofHelm('HELM_NAMESPACE') ?? own?.context?.namespace;
  return destinations(step, { context, namespace: has('A', 'all-namespaces') ? undefined : namespace });
}

export function terraform(step: Step, look: Look): Preview {
  const folder =
    step
      .args()
      .find((arg) => arg.startsWith('-chdir='))
      ?.slice('-chdir='.length) ?? '.';
  const file = resolve(step.cwd(), folder, step.variable('TF_DATA_DIR') ?? '.terraform', 'environment');
  return destinations(step, {
    workspace: step.variable('TF_WORKSPACE') ?? (read(step, look, file).trim() || 'default'),
  });
}

export function aws(step: Step, look: Look): Preview {
  const { value } = optionsOf(step.args(), ['profile', 'region']);
  // Keys in the environment win over every profile but one named in the command.
  if (!value('profile') && step.variable('AWS_ACCESS_KEY_ID')) giveUp();
  const profile = value('profile') ?? step.variable('AWS_PROFILE') ?? step.variable('AWS_DEFAULT_PROFILE') ?? 'default';
  const config = parseIni(read(step, look, step.variable('AWS_CONFIG_FILE') ?? inHome('.aws', 'config')));
  const own = config[`profile ${profile}`] ?? config[profile];
  const region = value('region') ?? step.variable('AWS_REGION') ?? step.variable('AWS_DEFAULT_REGION') ?? own?.region;
  return destinations(step, { profile, region });
}

export function gcloud(step: Step, look: Look): Preview {
  const { value } = optionsOf(step.args(), ['project', 'account', 'configuration']);
  const usual = process.platform === 'win32' ? join(process.env.APPDATA ?? '', 'gcloud') : inHome('.config', 'gcloud');
  const folder = step.variable('CLOUDSDK_CONFIG') ?? usual;
  const active = read(step, look, join(folder, 'active_config')).trim() || 'default';
  const name = value('configuration') ?? step.variable('CLOUDSDK_ACTIVE_CONFIG_NAME') ?? active;
  const { core } = parseIni(read(step, look, join(folder, 'configurations', `config_${name}`)));
  return destinations(step, {
    project: value('project') ?? step.variable('CLOUDSDK_CORE_PROJECT') ?? core?.project ?? giveUp(),
    account: value('account') ?? step.variable('CLOUDSDK_CORE_ACCOUNT') ?? core?.account,
  });
}
