// The shell's own commands that change what later ones mean.

import type { Findings } from './findings.ts';
import { either, leaving, type Outcome, type State, withVariable } from './state.ts';
import { ANYTHING, FILES, hasGlob, isOption } from './values.ts';
import { isSecretName, judgeVariable } from './variables.ts';

type Builtin = (findings: Findings, args: string[], state: State, input: string) => Outcome;

const changeFolder: Builtin = (findings, args, state) => {
  const [target = '~', ...more] = args.filter((word) => !/^(-[LP]|--)$/.test(word));
  findings.enter(more.length > 0 || /^[-+]|^~[-+]/.test(target) || hasGlob(target) ? `/${ANYTHING}` : target);
  const ok = { ...state, folders: findings.folders };
  return { ok, any: either(ok, state), prints: ANYTHING };
};

const declare =
  (exported: boolean): Builtin =>
  (findings, args, state) => {
    let next = state;
    if (args.every(isOption)) findings.add('secret');
    for (const word of args) {
      const [, name, value] = /^(\w+)(?:=(.*))?$/s.exec(word) ?? [];
      if (name === undefined || value?.startsWith('(')) {
        if (isSecretName(args.at(-1) ?? '')) findings.add('secret');
        findings.giveUp(word);
        continue;
      }
      judgeVariable(findings, name, value ?? state.variables.get(name) ?? ANYTHING, exported);
      if (value !== undefined) next = withVariable(next, name, value);
    }
    return leaving(next);
  };

const forget =
  (value: (input: string, args: string[]) => string): Builtin =>
  (findings, args, state, input) => {
    let next = state;
    for (const name of args.filter((word) => word !== '-r')) {
      if (!/^[a-z_]\w*$/i.test(name)) findings.giveUp(name);
      else judgeVariable(findings, name, ANYTHING, false);
      next = withVariable(next, name, value(input, args));
    }
    return leaving(next);
  };

export const BUILTINS = new Map<string, Builtin>([
  ['cd', changeFolder],
  ['pushd', (findings, args, state, input) => changeFolder(findings, args.length > 0 ? args : ['-'], state, input)],
  ['popd', (findings, _, state, input) => changeFolder(findings, ['-'], state, input)],
  ['export', declare(true)],
  ['declare', declare(false)],
  ['typeset', declare(false)],
  ['local', declare(false)],
  ['readonly', declare(false)],
  ['unset', forget(() => ANYTHING)],
  [
    'read',
    forget((input, args) =>
      input.endsWith(FILES) && args.filter((word) => !isOption(word)).length === 1 ? input : ANYTHING,
    ),
  ],
]);
