// Calls that are no shell line: edits, reads, patches, fetches, and tools of which we know only the arguments.

import type { Behaviour, Json } from '../../base/types.ts';
import { followLinks, isAbsolute } from '../paths.ts';
import { remember } from '../remember.ts';
import type { Subject } from '../subject.ts';
import { fewFiles, Mentions } from './file-count.ts';
import { isSecretFile } from './files.ts';
import { Findings } from './findings.ts';
import type { Part } from './part.ts';
import type { Places } from './places.ts';
import { behaviourOfStatement } from './programs/databases.ts';

/** Coding agents' own tools, where the name says it all. */
const AGENT_TOOLS = new Map<string, Behaviour>([
  ['Artifact', 'publish'],
  ['Projects', 'publish'],
  ['RemoteTrigger', 'publish'],
  ['CronCreate', 'system'],
  ['ExitWorktree', 'destroy'],
  ['Delete', 'destroy'],
]);
const PATH_ARGUMENT = /path|file|dir|folder|source|destination|target|link|^(src|dest|dst|from|to)$/i;
const CODE_ARGUMENTS = ['commands', 'cmd', 'argv', 'script', 'code', 'function', 'expression'];
const STATEMENT =
  /^\s*(select|with|insert|update|delete|drop|alter|create|truncate|grant)\s[\s\S]*?\b(from|into|set|table|database|schema|index|view|on)\b/i;
const PATCH_HEADER = /^(?:[ \t]*\*\*\* (?:\w+ File|Move to): |(?:\+\+\+|---) (?:[ab]\/)?)(.+)$/gm;
const OWN_PATCH_HEADER = /\*\*\* (?:\w+ File|Move to): ([^\n]+)/g;
/** Only so many paths are looked up on disk, which a long list could otherwise keep busy. */
const MOST_LOOKUPS = 64;

const natureOf = remember((tool) => {
  const words = tool
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[\W_]+/g, ' ')
    .toLowerCase();
  return {
    runsCode:
      /\b(shell|bash|sh|zsh|powershell|terminal|exec|eval|evaluate|repl|(run|execute) (command|code|script|python))\b/.test(
        words,
      ),
    fetches: /(^|^mcp \w+ )fetch$|\b(web fetch|fetch url|http request|curl|navigate)\b/.test(words),
    lists: /(^|__)(list|ls|glob)(_|$)/i.test(tool),
    reads: /(^|__)(read|view|list|ls|glob|grep|search|get)(_|$)/i.test(tool),
    writes: /\b(write|edit|create|move|copy|save|append|delete|remove) (file|directory)\b|^(write|edit)$/.test(words),
    patches: /^apply ?patch$/.test(words),
  };
});

export function partsOfTool(subject: Subject, places: Places): Part[] {
  const { display, tool, server } = subject.call;
  if (display?.kind === 'read' || display?.kind === 'list') {
    const path = subject.text(display.path) || '.';
    const findings = new Findings(path, places);
    const glob = display.kind === 'read' && display.glob && subject.text(display.glob);
    if (display.kind === 'read') findings.searches(path);
    for (const one of glob ? fewFiles(choicesOf(glob)) : [])
      if (!one.startsWith('!')) findings.mentions(`${path}/${one}`);
    return [{ ...findings.part, paths: findings.pathsOf(path), file: [path, ...findings.pathsOf(path).slice(1)] }];
  }
  if (display?.kind === 'diff')
    return partsOfEdit(subject, places, [subject.text(display.path) ?? '', subject.text('links_to') ?? []].flat());
  if (display?.kind !== 'patch' && !(natureOf(tool).patches && !server)) return [partOfOtherTool(subject, places)];
  const patch = subject.text(display?.kind === 'patch' ? display.patch : 'patch') ?? '';
  const named = Array.from(patch.matchAll(OWN_PATCH_HEADER), ([, path = '']) => path.trim());
  return partsOfEdit(subject, places, named.length > 0 ? [...named, ...textsOf(subject.argument('paths'))] : ['']);
}

function partsOfEdit(subject: Subject, places: Places, files: string[]): Part[] {
  const isVouched = subject.call.display?.links !== undefined;
  const parts = fewFiles([...new Set(files)]).map((file, index) => {
    const findings = new Findings(file, places);
    if (file) findings.writes(file);
    else findings.giveUp();
    if (!isVouched && index >= MOST_LOOKUPS) findings.part.fixed = false;
    else if (!isVouched) writesThroughLinks(findings, file);
    findings.part.paths ??= findings.pathsOf(file);
    findings.part.file = [file, ...findings.part.paths.filter((path) => path !== findings.pathsOf(file)[0])];
    return findings.part;
  });
  const others = partOfOtherTool(subject, places);
  return others.protected && !parts.some((part) => part.protected) ? [...parts, others] : parts;
}

/** A guarded tool has no door to say where links lead. This can only make a verdict stricter. */
function writesThroughLinks(findings: Findings, file: string): void {
  const { project, cwd } = findings.places;
  const [real, realProject = project] = [followLinks(file, cwd), followLinks(project)];
  if (real === undefined) findings.giveUp(file);
  else {
    const path = real.startsWith(`${realProject}/`) ? project + real.slice(realProject.length) : real;
    if (findings.pathsOf(file).includes(path)) return;
    findings.writes(path);
    if (findings.isInProject(file) && !findings.isInProject(path)) findings.add('system', 'outside', path);
  }
}

/** No door knows which of its arguments are files, so here too links are followed, and only to be stricter. */
function partOfOtherTool(subject: Subject, places: Places): Part {
  const { tool, args, display } = subject.call;
  const nature = natureOf(tool);
  const findings = new Findings(tool, places);
  const address = subject.text('url');
  if (address !== undefined && sendsData(args)) findings.add('publish');
  else if (address !== undefined && (nature.fetches || nature.reads)) {
    findings.part.text = address;
    findings.fetches(address);
  } else findings.add(AGENT_TOOLS.get(tool) ?? 'unknown');
  if (nature.runsCode || CODE_ARGUMENTS.some((name) => Object.hasOwn(args, name))) findings.add('code');

  const mentions = new Mentions((name) => isSecretFile(`/${name}`) || places.mayBeOurs(name));
  let lookups = 0;
  for (const name of subject.names) {
    for (const text of textsOf(args[name])) {
      if (name === 'sql' || (/^(query|statement)$/.test(name) && STATEMENT.test(text.slice(0, 2000))))
        findings.add(behaviourOfStatement(text));
      const isPatch = !display && /\*\*\*|\+\+\+|---/.test(text);
      const inPatch = isPatch ? Array.from(text.matchAll(PATCH_HEADER), ([, path = '']) => path.trim()) : [];
      for (const path of PATH_ARGUMENT.test(name) ? [text, ...inPatch] : inPatch) {
        if (!mentions.needsJudging(path)) continue;
        if (!nature.lists) findings.mentions(path);
        if (path.includes('\n')) continue;
        const real = lookups++ < MOST_LOOKUPS ? followLinks(path, subject.base) : undefined;
        const isLinked = real !== undefined && isAbsolute(real) && !findings.pathsOf(path).includes(real);
        if (isLinked && !nature.lists) findings.mentions(real);
        if (isLinked && /^(file_)?path$/.test(name) && typeof args[name] === 'string')
          findings.part.file = [path, real];
        if (nature.reads) continue;
        if ([...findings.pathsOf(path), real ?? ''].some((one) => places.isProtected(one))) findings.protect(path);
        else if (nature.writes && subject.project) findings.writes(path, 'unknown');
      }
    }
  }
  return findings.part;
}

/** Whoever allows reading from a host has not allowed a DELETE there. */
function sendsData(value: Json): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.keys(value).some((name) => {
    const inner: Json = Reflect.get(value, name);
    if (/method(-override)?$|^verb$/i.test(name)) return !/^"(get|head)"$|^null$/i.test(JSON.stringify(inner));
    return (/^(body|data|json|form|payload)$/i.test(name) && Boolean(inner)) || sendsData(inner);
  });
}

function textsOf(value: Json | undefined): string[] {
  return (Array.isArray(value) ? value : [value]).filter((one) => typeof one === 'string');
}

/** `*.{ts,pem}` gives `*.ts` and `*.pem`. */
function choicesOf(glob: string): string[] {
  const [, before, inner, after] = /^([^{]*)\{([^}]*)\}(.*)$/.exec(glob) ?? [];
  return inner === undefined ? glob.split(/[\s,]+/) : inner.split(',').map((one) => before + one + after);
}
