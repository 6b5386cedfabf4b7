import { dirname, resolve } from 'node:path';
import { linesOf, type Recipes, UNTOLD, withNeeds } from './recipes.ts';

const VARIABLE = /^(?:export\s+)?([\w-]+)\s*:=\s*(.*)/;
const HEAD = /^@?([\w-]+)((?:"[^"]*"|'[^']*'|[^:"'])*):(?!=)([^#]*)/;
const PARAMETER = /([\w-]+)(?:=("[^"]*"|'[^']*'|\S+))?/g;
const MOST_FILES = 32;

export function readJustfile(file: string): Recipes {
  const files = new Set([file]);
  const values = new Map<string, string>();
  const recipes = new Map<string, { parameters: string; needs: string[]; lines: string[] }>();
  /** Backticks in a variable run whatever the recipe. */
  const always: string[] = [];
  for (const one of files) {
    let lines: string[] = [];
    for (const line of linesOf(one)) {
      const [, imported] = /^import\??\s+['"](.*)['"]/.exec(line) ?? [];
      const [, alias, meant = ''] = /^alias\s+([\w-]+)\s*:=\s*([\w-]+)/.exec(line) ?? [];
      const [, variable, value = ''] = VARIABLE.exec(line) ?? [];
      const [, name, parameters = '', needs = ''] = HEAD.exec(line) ?? [];
      if (/^\s/.test(line)) lines.push(line.trim());
      else if (imported && files.size < MOST_FILES) files.add(resolve(dirname(one), imported));
      else if (alias) recipes.set(alias, { parameters, needs: [meant], lines: [] });
      else if (variable) {
        values.set(variable, textOf(value));
        for (const [, command = ''] of value.matchAll(/`([^`]+)`/g)) always.push(command);
      } else if (name) {
        // A recipe may be written once for each system.
        lines = recipes.get(name)?.lines ?? [];
        recipes.set(name, { parameters, needs: needs.match(/[\w-]+/g) ?? [], lines });
      }
    }
  }

  function read(task: string): { needs: string[]; lines: string[] } {
    const { parameters = '', needs = [], lines: written = [] } = recipes.get(task) ?? {};
    const own = new Map(Array.from(parameters.matchAll(PARAMETER), ([, name, value = '""']) => [name, textOf(value)]));
    const lines = written.map((line) =>
      line.replace(/\{\{([^{}]*)\}\}/g, (_, name) => own.get(name.trim()) ?? values.get(name.trim()) ?? UNTOLD),
    );
    const [first = ''] = lines;
    if (!first.startsWith('#!')) return { needs, lines: lines.map((line) => line.replace(/^[@-]+/, '')) };
    return { needs, lines: [/\b(ba|z)?sh\b/.test(first) ? lines.slice(1).join('\n') : UNTOLD] };
  }
  const [first = ''] = [...recipes].flatMap(([name, { lines, needs }]) =>
    lines.length + needs.length > 0 ? name : [],
  );
  return (task = first) => [...always, ...withNeeds(task, read)];
}

function textOf(expression: string): string {
  return /^(["'])([^"']*)\1\s*(#.*)?$/.exec(expression)?.[2] ?? UNTOLD;
}
