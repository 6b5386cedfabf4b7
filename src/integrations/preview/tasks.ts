// What a task or a script holds.

import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import type { Consequence, Preview } from '../../base/preview.ts';
import { maskSecrets } from '../../text/mask.ts';
import { pathWithin } from '../binding.ts';
import { holdsCredentials } from '../credentials.ts';
import { findScripts } from '../scripts.ts';
import type { Step } from './commands.ts';
import { folderWith, giveUp, type Look, lstatOf, sealOf } from './look.ts';
import { type Options, optionsOf } from './options.ts';

const FIRST_LINES = 8;
const LONGEST_TEXT = 4000;
const FOLDER_OPTIONS = ['prefix', 'C', 'dir', 'cwd'];
const NPM_SHORTHANDS = new Map(
  Object.entries({ t: 'test', test: 'test', start: 'start', stop: 'stop', restart: 'restart' }),
);

export interface Manifest {
  name?: string;
  version?: string;
  scripts?: Record<string, unknown>;
  publishConfig?: Record<string, string>;
}

export function packageOptions(step: Step): Options {
  return optionsOf(step.words, [
    ...FOLDER_OPTIONS,
    'workspace',
    'filter',
    'F',
    'registry',
    'userconfig',
    'tag',
    'access',
    'otp',
  ]);
}

/** The package that a package manager would act on. Which ones a workspace's filter picks is not worked out. */
export function packageOf(step: Step, look: Look, below = '.'): { folder: string; manifest: Manifest } {
  const { has, value } = packageOptions(step);
  if (has('w', 'workspace', 'workspaces', 'ws', 'filter', 'F', 'r', 'recursive')) giveUp();
  const named = [value(...FOLDER_OPTIONS) ?? '.', below];
  const start = named.reduce((from, word) => (/[$~*`]/.test(word) ? giveUp() : look.target(word, from)), step.cwd());
  const folder = (lstatOf(start)?.isDirectory() && folderWith('package.json', start)) || giveUp();
  return { folder, manifest: JSON.parse(look.text(join(folder, 'package.json')) ?? '') };
}

export function tasksOf({ scripts }: Manifest, names: string[]): Preview {
  return names.flatMap((name) => (typeof scripts?.[name] === 'string' ? task(name, scripts[name]) : []));
}

/** `npm run`, and the same of yarn, pnpm and bun, which also take a task's name alone. */
export function packageTask(step: Step, look: Look): Preview {
  const [first = '', second] = packageOptions(step).operands;
  const isNamed = first === 'run' || first === 'run-script';
  const name = isNamed ? second : step.program === 'npm' ? NPM_SHORTHANDS.get(first) : first;
  if (!name || (!isNamed && /^(i|install|add|remove|exec|dlx|x)$/.test(name))) return [];
  const { manifest } = packageOf(step, look);
  return tasksOf(manifest, [`pre${name}`, name, `post${name}`]);
}

/** `make` and `just`: the target's own lines, as they are written. */
export function recipe(step: Step, look: Look): Preview {
  const { operands, value } = optionsOf(step.args(), ['C', 'directory', 'f', 'file', 'justfile']);
  const folder = look.target(value('C', 'directory') ?? '.', step.cwd());
  const usual =
    step.program === 'make' ? ['GNUmakefile', 'makefile', 'Makefile'] : ['justfile', 'Justfile', '.justfile'];
  const file = value('f', 'file', 'justfile') ?? usual.find((name) => lstatOf(join(folder, name))) ?? giveUp();
  const rules = (look.text(look.target(file, folder)) ?? giveUp()).replaceAll('\r', '').split(/\n(?=[^\s#])/);
  const headOf = (rule: string): string[] => /^@?([^:=#\n]+):(?!=)/.exec(rule)?.[1]?.trim().split(/\s+/) ?? [];
  const named = operands.filter((word) => !/=|^\d+$/.test(word)).slice(0, step.program === 'just' ? 1 : undefined);
  const targets =
    named.length > 0
      ? named
      : rules
          .flatMap(headOf)
          .filter((name) => !/^\.|%/.test(name))
          .slice(0, 1);
  return targets.map((target) => {
    const own = rules.filter((rule) => headOf(rule).includes(target));
    return task(target, own.map((rule) => rule.replace(/\n#.*/g, '').trimEnd()).join('\n') || giveUp());
  });
}

/** The first lines of each script that a command runs. The request itself binds their content. */
export function scripts(step: Step, look: Look): Preview {
  return findScripts([step.argv], step.cwd()).flatMap((file): Preview => {
    const bytes = holdsCredentials(file) ? undefined : look.bytes(file, LONGEST_TEXT + 1);
    if (!bytes || bytes.includes(0) || holdsCredentials(look.target(file, '/'))) return [];
    const whole = (isUtf8(bytes) || bytes.length > LONGEST_TEXT ? bytes.toString() : giveUp()).replaceAll('\r\n', '\n');
    const text = withinBounds(whole).split('\n').slice(0, FIRST_LINES).join('\n').trimEnd();
    const more = text.length < whole.trimEnd().length || undefined;
    return [{ kind: 'script', name: pathWithin(step.cwd(), file) ?? file, text, more }];
  });
}

function task(name: string, body: string): Consequence {
  const text = withinBounds(body);
  return { kind: 'task', name, text, more: text !== body || undefined, seal: sealOf(maskSecrets(body)) };
}

/** Cut between words, since half a secret would not be recognised as one. */
function withinBounds(text: string): string {
  return Buffer.byteLength(text) <= LONGEST_TEXT ? text : text.slice(0, LONGEST_TEXT).replace(/\S*$/, '');
}
