// Entries that several families share.

import type { Command } from '../command.ts';
import type { Spec } from '../table.ts';
import { runsScript } from '../unknown.ts';
import { ANYTHING, FILES } from '../values.ts';

/** It uses its operands' names, or takes no files at all. */
export const LOOKS: Spec = { does: 'read', operands: 'text' };
export const QUERIES: Spec = { does: 'query', operands: 'text' };
export const ADDS_PACKAGE: Spec = { does: 'system', why: 'dependency' };
/** Alone it installs what the project has declared; with a name it adds that. */
export const INSTALLS: Spec = { does: 'build', operands: 'system', why: 'dependency' };

/** It runs the command that follows its options. */
export function wrapper(options?: Spec['options']): Spec {
  return { options, stops: true, judge: (command) => command.runs(command.operands) };
}

/** The same in the project's environment, as `uv run` does. A rule may allow it whole. */
export function runner(options?: Spec['options']): Spec {
  return { options, stops: true, judge: (command) => command.runs(command.operands, true) };
}

/** It runs the code after one of the `inline` options, or a script, or else its input. */
export function interpreter(inline: string, options: Spec['options'] = {}, own?: (command: Command) => boolean): Spec {
  return {
    stops: true,
    options: { ...options, flag: `-v -V -version ${options.flag ?? ''}`, text: `${inline} ${options.text ?? ''}` },
    judge(command) {
      const [script = '-'] = command.operands;
      if (command.has(inline)) command.runsCode([...command.values(inline), ...command.operands]);
      else if (own?.(command)) return;
      else if (script !== '-' && !script.startsWith('/dev/'))
        runsScript(command.findings, [command.program], command.operands);
      else if (command.operands.length > 0 || !/^(-[vV]|-version)$/.test(command.words.slice(1).join(' ')))
        command.runsCode([]);
    },
  };
}

/** Says that it prints the names of files below these folders, unless its words suggest that one is a secret. */
export function listsFiles({ findings, shell, words }: Command, roots: string[]): void {
  const { places } = findings;
  const isSuspect = (word: string): boolean =>
    /env|secret|cred|token|rsa|\b(key|pem)\b/i.test(word.replace(/v?env\/|\.?venv/g, '')) ||
    findings.pathsOf(word).some((path) => places.isSecret(path));
  const paths = (roots.length > 0 ? roots : ['.']).flatMap((root) => findings.pathsOf(root));
  const isSafe =
    !words.slice(1).some(isSuspect) && !paths.some((path) => places.holdsSecrets(path) || places.isSecret(path));
  const outside = paths.find((path) => places.zoneOf(path) !== 'project');
  shell.prints =
    !isSafe || paths.some((path) => path.includes(ANYTHING)) ? ANYTHING : outside ? `${outside}/${FILES}` : FILES;
}

/** Which files it changes is not in the line, so no grant can cover it. */
export function appliesPatch({ findings }: Command): void {
  findings.add('edit');
  findings.add('unknown', 'opaque');
  findings.part.fixed = false;
}

/** For a program with no known subcommand: alone with one of these options, it only prints. */
export function unknownUnless(options: string): Spec['judge'] {
  return (command) => {
    if (command.has(options) && command.operands.length === 0) return;
    command.named(...command.operands.slice(0, 1));
    command.does('unknown');
  };
}
