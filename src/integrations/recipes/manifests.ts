// Tasks that are listed in the manifests of Composer, Deno and Python's project tools.

import { readIfFile } from '../project.ts';
import { linesOf, type Recipes, UNTOLD, withNeeds } from './recipes.ts';

const TOML_TEXT = /"""([\s\S]*?)"""|'''([\s\S]*?)'''|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'/g;
const TASK_TABLE = /^\[(?!project\.|tool\.poetry\.)(?:[^\]]*\.)?(?:tasks|scripts)(?:\."?([^\]"]+)"?)?\]/;
/** Fields of a task that hold no command. */
const REMARK = /\b(help|description|cwd|env_?file)\s*=\s*("[^"]*"|'[^']*')|\b(env|args)\s*=\s*(\{[^}]*\}|\[[^\]]*\])/g;

export function readComposer(file: string): Recipes {
  const scripts = tableIn(file, 'scripts');
  return (task = '') =>
    withNeeds(task, (name) => {
      // `Class::method` is the project's own code, and `@name` another script.
      const steps = textsOf(scripts?.[name] ?? []).filter((step) => !/^[\w\\]+::\w+$|^@putenv /.test(step));
      const isScript = (step: string): boolean => /^@(?!php |composer )/.test(step);
      return {
        needs: steps.filter(isScript).map((step) => step.slice(1).split(' ')[0] ?? ''),
        lines: scripts ? steps.filter((step) => !isScript(step)).map((step) => step.replace(/^@/, '')) : [UNTOLD],
      };
    });
}

export function readDeno(file: string): Recipes {
  const tasks = tableIn(file, 'tasks');
  return (task = '') =>
    withNeeds(task, (name) => {
      const entry = tasks ? (tasks[name] ?? []) : UNTOLD;
      const { command = entry, dependencies = [] } = Object(entry);
      return { needs: textsOf(dependencies), lines: textsOf(command) };
    });
}

/** Poe, PDM, Hatch, Pixi, Rye and Pipenv. Each text of a task is a command, or the name of another task. */
export function readToml(file: string): Recipes {
  const tasks = new Map<string, string>();
  let table: RegExpExecArray | null = null;
  let task: string | undefined;
  for (const line of linesOf(file)) {
    if (line.startsWith('[')) table = TASK_TABLE.exec(line);
    if (!table || /^(\[|\s*#)/.test(line)) continue;
    const [key = '', name] = /^"?([\w:-]+)"?(?=[\w.]*\s*=)/.exec(line) ?? [];
    task = table[1] ?? name ?? task;
    if (task) tasks.set(task, `${tasks.get(task) ?? ''}\n${table[1] ? line : line.slice(key.length)}`);
  }
  return (first = '') =>
    withNeeds(first, (name) => {
      const found = (tasks.get(name) ?? '').replace(REMARK, '').matchAll(TOML_TEXT);
      const texts = Array.from(found, (match) => match.slice(1).join('').replaceAll('\\"', '"'));
      const isTask = (text: string): boolean => text !== name && tasks.has(text);
      return { needs: texts.filter(isTask), lines: texts.filter((text) => !isTask(text)) };
    });
}

/** Undefined if the file cannot be read. */
function tableIn(file: string, name: string): Record<string, unknown> | undefined {
  const text = readIfFile(file).replace(/("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\/|,(?=\s*[}\]])/g, '$1');
  try {
    return Object(JSON.parse(text)[name]);
  } catch {
    return undefined;
  }
}

function textsOf(value: unknown): string[] {
  return [value].flat().filter((one) => typeof one === 'string');
}
