import { posix } from 'node:path';
import { digest } from '../../base/digest.ts';
import type { Behaviour, Coverage, Json } from '../../base/types.ts';
import type { Part } from '../behaviour/part.ts';
import { below } from '../paths.ts';
import type { Subject } from '../subject.ts';
import { type Binding, bindEdit, bindFetch, type PartBinding, projectOf } from './binding.ts';

/** Arguments of a shell tool that do not change what runs. */
const REMARKS =
  /^(description|justification|timeout(_ms)?|(run_in|is)_background|initial_wait|yield_time_ms|max_output_tokens|prefix_rule)$/;

type Scripts = [path: string, digest: Json][];

/** Exactly this line, with everything that it was sent with. */
export function bindLine(subject: Subject): Binding {
  const { tool, args } = subject.call;
  const coverage = exactly(subject, subject.commandText ?? '', subject.cwd, scriptsOf(subject));
  return {
    coverage,
    holdsValues: true,
    bound: [
      'line',
      tool,
      digest(
        Object.entries(args)
          .filter(([name]) => !REMARKS.test(name))
          .sort(byName),
      ),
    ],
  };
}

export function bindShellPart(subject: Subject, part: Part, does: Behaviour): PartBinding {
  const settings = settingsOf(subject);
  const { tool } = subject.call;
  if (settings === undefined && does === 'edit') return bindEdit(subject) ?? 'whole';
  if (settings === undefined && does === 'fetch') return bindFetch(part);

  const scripts = scriptsOf(subject).filter(([path]) => mayRun(subject, part, path));
  const isOrdinary = does !== 'edit' && does !== 'fetch' && !part.does.includes('code');
  // After `cd "$DIR"`, nobody can say where it runs.
  if (subject.base && part.words && !part.cwd) return undefined;
  if (part.name && isOrdinary && (!part.why || part.why === 'task')) {
    const project = placeOf(subject, part);
    const name = part.name.join(' ');
    const coverage: Coverage = {
      kind: 'program',
      name,
      project,
      scripts: scripts.map(([path]) => path),
      unsandboxed: subject.overridesSandbox,
    };
    // A script is known by its content: its path depends on the folder that the line starts in.
    return {
      coverage,
      holdsValues: settings !== undefined || !!part.recipe || scripts.length > 0,
      bound: [
        'program',
        tool,
        part.name,
        project,
        [...scripts.map(([, sum]) => sum), ...(part.recipe ? [digest(part.recipe)] : [])],
        settings,
      ],
    };
  }
  if (!standsAlone(subject, part)) return 'whole';
  const cwd = part.cwd ?? subject.cwd;
  return {
    coverage: exactly(subject, part.text, cwd, scripts),
    holdsValues: true,
    bound: ['part', tool, digest([part.text, part.words, cwd, scripts]), settings],
  };
}

function exactly(subject: Subject, command: string, cwd: string | undefined, scripts: Scripts): Coverage {
  return {
    kind: 'command',
    command,
    ...(cwd && { cwd }),
    scripts: scripts.map(([path]) => path),
    unsandboxed: subject.overridesSandbox,
  };
}

/** Whether its own text holds all that it runs: nothing is piped into it, and no input is given to a group around it. */
function standsAlone({ commandText = '' }: Subject, { span, text, why }: Part): boolean {
  if (!span || why) return false;
  const [before, after] = [commandText.slice(0, span[0]), commandText.slice(span[1])];
  return commandText.slice(...span) === text && !/[|<]/.test(before) && !after.includes('<');
}

/** The project or, for a command that runs outside it or has none, its folder. */
function placeOf(subject: Subject, { cwd = subject.base ?? subject.cwd }: Part): string | undefined {
  const root = subject.project ?? subject.base;
  return root && cwd && below(root, cwd) !== undefined ? projectOf(subject) : cwd;
}

/** A digest of what else the tool was given, such as a host, variables or a sandbox switch. Undefined: nothing. */
function settingsOf({ call: { args, display } }: Subject): string | undefined {
  const { kind, ...named } = display ?? {};
  const described = ['cwd', 'scripts', ...Object.values(named)];
  const settings = Object.entries(args).filter(
    ([name, value]) =>
      !described.includes(name) && !REMARKS.test(name) && ![null, false, 'use_default'].includes(value as string),
  );
  return settings.length > 0 ? digest(settings.sort(byName)) : undefined;
}

export function scriptsOf({ call: { args } }: Subject): Scripts {
  return typeof args.scripts === 'object' && args.scripts ? Object.entries(args.scripts).sort(byName) : [];
}

/** The door lists the scripts of the whole line. One that no command names could be run by any. */
function mayRun({ parts }: Subject, part: Part, path: string): boolean {
  const names = ({ text, words = [] }: Part): boolean =>
    [text, ...words].some((word) => word.includes(posix.basename(path)));
  return names(part) || !parts.some(names);
}

function byName([a]: [string, unknown], [b]: [string, unknown]): number {
  return a < b ? -1 : 1;
}
