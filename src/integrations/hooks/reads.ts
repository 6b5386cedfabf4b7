import { join } from 'node:path';
import { CountersignError } from '../../base/errors.ts';
import { text } from './payload.ts';
import type { Reader, Tools, ToolUse } from './types.ts';

/** A tool that shows the content of files. */
export function reads(...paths: string[]): Reader {
  return { kind: 'read', paths };
}

/** A tool that shows matching lines of the files that fit a glob. */
export function searches(paths: string[], glob: string): Reader {
  return { kind: 'read', paths, glob };
}

/** A tool that shows only names. */
export function lists(...paths: string[]): Reader {
  return { kind: 'list', paths };
}

/** What a table of tools says of one. */
export function natureOf(tools: Tools, tool: string): Pick<ToolUse, 'kind' | 'reader'> {
  const nature = Object.hasOwn(tools, tool) ? tools[tool] : undefined;
  return typeof nature === 'object' ? { reader: nature } : { kind: nature };
}

/** The matchers for these tools and further patterns. How a read ended is not worth a process, so it is not reported. */
export function matchersFor(tools: Tools, ...patterns: string[]): { guarded: string; reported: string } {
  const anyOf = (names: string[]): string => `^(${[...names, ...patterns].join('|')})$`;
  const names = Object.keys(tools);
  return { guarded: anyOf(names), reported: anyOf(names.filter((name) => typeof tools[name] !== 'object')) };
}

/** A read of several places is judged place by place. One that names none is of the working folder. */
export function oneUsePerPlace(use: ToolUse): ToolUse[] {
  const { reader, input } = use;
  if (!reader) return [use];
  const places = reader.paths.flatMap((name) =>
    [input[name]].flat().flatMap((path) => (text(path) ? [{ name, path: String(path) }] : [])),
  );
  if (places.length === 0) places.push({ name: reader.paths[0] ?? 'path', path: use.cwd });
  return places.map(({ name, path }) => {
    const [, folder = '', glob] = (reader.takesGlobs && /^((?:[^*?[{/]*\/)*)(.*[*?[{].*)$/s.exec(path)) || [];
    const place = glob === undefined ? { [name]: path } : { [name]: join(folder, '.'), glob };
    return {
      ...use,
      input: { ...input, ...place },
      reader: { ...reader, paths: [name], ...(glob && { glob: 'glob' }) },
    };
  });
}

/** The daemon's answer to a read that touches no secret, and that no rule asks about or denies. */
export function isLeftToAgent(error: unknown): boolean {
  return error instanceof CountersignError && error.code === 'no-opinion';
}
