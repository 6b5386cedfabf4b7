import { digest } from '../base/digest.ts';
import type { Coverage } from '../base/types.ts';
import type { GrantOffer } from '../core/model/format.ts';
import { below, followLinks, resolvePath } from './paths.ts';
import { remember } from './remember.ts';
import type { Subject } from './subject.ts';

interface Binding {
  coverage: Coverage;
  /** What the grant binds besides that. */
  more?: string;
}

/** Arguments of a shell tool that do not change what runs. */
const REMARKS = new Set(['description', 'justification', 'timeout', 'timeout_ms']);
const CODE_ARGUMENTS = ['command', 'commands', 'cmd', 'argv', 'script', 'code', 'patch'];
const CODE_TOOL =
  /\b(shell|bash|sh|zsh|powershell|terminal|exec|eval|repl|(run|execute) (command|code|script|python)|apply patch)\b/;
const ADDRESS_ARGUMENTS = ['url', 'urls', 'uri'];
const FETCH_TOOL = /^fetch$|\b(web fetch|fetch url|http request|curl)\b/;
/** A "project" that holds a person's start-up files and keys. */
const TOO_WIDE = /^([A-Z]:)?(\/|\/root|\/(home|Users)(\/[^/]+)?)\/?$/;

const MOST_LOOKUPS = 64;
const PATCH_TOOL = /^apply_?patch$/i;
const PATCHED_FILE = /\*\*\* (?:\w+ File|Move to): ([^\n]+)/g;

const keyOf = remember(digest);
const natureOf = remember((tool) => {
  const words = wordsOf(tool);
  return { runsCode: CODE_TOOL.test(words), fetches: FETCH_TOOL.test(words) };
});

/** What a grant from this call's card would cover, if a safe one exists. `rules` identifies the rules that ask. */
export function offerGrant(subject: Subject, rules: string[]): GrantOffer | undefined {
  const binding = bind(subject);
  if (!binding || subject.isProtected) return undefined;
  const { kind, server } = subject.call;
  const { coverage, more } = binding;
  return { key: keyOf(JSON.stringify([rules, kind, server, coverage, more])), coverage };
}

function bind(subject: Subject): Binding | undefined {
  const { display, tool, server, args } = subject.call;
  if (display?.kind === 'command') return bindCommand(subject);
  if (subject.overridesSandbox) return undefined;
  if (display?.kind === 'diff') return bindEdit(subject, [subject.text(display.path)]);
  if (PATCH_TOOL.test(tool)) return bindPatch(subject);

  const has = (name: string): boolean => Object.hasOwn(args, name);
  const { runsCode, fetches } = natureOf(tool);
  if (runsCode || CODE_ARGUMENTS.some(has)) return undefined;
  if (fetches || ADDRESS_ARGUMENTS.some(has)) {
    return ADDRESS_ARGUMENTS.filter(has).length === 1 ? bindFetch(subject) : undefined;
  }
  return { coverage: server ? { kind: 'tool', tool, server } : { kind: 'tool', tool } };
}

function bindCommand(subject: Subject): Binding | undefined {
  const { commandText: command, cwd, call } = subject;
  if (!command || !subject.isBash || !subject.parts.every(({ fixed, globs }) => fixed && !globs?.length))
    return undefined;
  const { scripts } = call.args;
  const coverage: Coverage = {
    kind: 'command',
    command,
    ...(cwd && { cwd }),
    scripts: typeof scripts === 'object' && scripts ? Object.keys(scripts).sort() : [],
    unsandboxed: subject.overridesSandbox,
  };
  const args = Object.fromEntries(Object.entries(call.args).filter(([name]) => !REMARKS.has(name)));
  return { coverage, more: digest([call.tool, args]) };
}

/** A hook lists in `paths` where each file of the patch really is. The patch's own headers must pass as well. */
function bindPatch(subject: Subject): Binding | undefined {
  const paths = subject.argument('paths');
  const named = Array.from(subject.text('patch')?.matchAll(PATCHED_FILE) ?? [], ([, path]) => path?.trim());
  if (subject.call.server || !Array.isArray(paths) || paths.length === 0 || paths.length !== named.length)
    return undefined;
  const all = [...new Set([...paths, ...named])];
  return all.length <= MOST_LOOKUPS ? bindEdit(subject, all) : undefined;
}

function bindEdit({ project, base }: Subject, paths: unknown[]): Binding | undefined {
  if (!project || TOO_WIDE.test(project)) return undefined;
  const realProject = followLinks(project);
  const isInside = (path: unknown): boolean =>
    typeof path === 'string' &&
    isProjectFile(project, resolvePath(path, base)) &&
    isProjectFile(realProject, followLinks(path, base));
  return paths.every((path) => path && isInside(path)) ? { coverage: { kind: 'edit', project } } : undefined;
}

function isProjectFile(project: string | undefined, path: string | undefined): boolean {
  const inside = project && path && below(project, path);
  // Windows ignores dots and spaces at the end of a name.
  return Boolean(inside && !/(^|\/)\.git[. ]*(\/|$)/i.test(inside));
}

function bindFetch(subject: Subject): Binding | undefined {
  const address = subject.text('url');
  // Whoever allows reading from a host has not allowed a DELETE there.
  if (!/^"(get|head)"$/i.test(JSON.stringify(subject.argument('method') ?? 'GET'))) return undefined;
  // URL parsers disagree on where the host is once there is a backslash, a space or a user name.
  if (!address || !/^https?:\/\/[^\s\\/?#@]+([/?#]|$)/i.test(address) || !URL.canParse(address)) return undefined;
  return { coverage: { kind: 'fetch', host: new URL(address).host }, more: subject.call.tool };
}

/** `mcp__x__runCommand` gives `mcp x run command`. */
function wordsOf(tool: string): string {
  return tool
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[\W_]+/g, ' ')
    .toLowerCase();
}
