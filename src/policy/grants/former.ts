// Grants stored in format 1 hold only a digest of what they bind, so they are found by making that digest again.
// They cover what they always did, except that a wide one no longer covers code or anything risky.

import { digest } from '../../base/digest.ts';
import { type Coverage, vouchedArguments } from '../../base/types.ts';
import { isGrave } from '../behaviour/part.ts';
import { behaviourOfTask } from '../behaviour/unknown.ts';
import { remember } from '../remember.ts';
import type { Subject } from '../subject.ts';
import { isRisky, offerKeyOf, projectOf } from './binding.ts';
import { scriptsOf } from './commands.ts';
import { wholeTool } from './tools.ts';

type Bound = [coverage: Coverage, more: string | undefined];

const REMARKS = ['description', 'justification', 'timeout', 'timeout_ms'];
const CODE_ARGUMENTS = ['command', 'commands', 'cmd', 'argv', 'script', 'code', 'patch', 'args'];
const ADDRESS_ARGUMENTS = ['url', 'urls', 'uri'];

const behaviourOfTool = remember((tool) => behaviourOfTask(tool.replace(/^mcp__.+?__/, '')));

export function formerGrant(subject: Subject, rules: string[]): { key: string; effects: string[] } | undefined {
  const { display, hints, effects } = subject.call;
  const bound = display?.kind === 'command' ? exactLine(subject) : wide(subject);
  // These grants were given when a hint that a server left out was no warning.
  const isAssumed = (effect: string): boolean =>
    (effect === 'destructive' && !hints?.destructive) || (effect === 'open-world' && !hints?.openWorld);
  return (
    bound && {
      key: offerKeyOf(subject, rules, ...bound),
      effects: hints ? effects.filter((one) => !isAssumed(one)) : effects,
    }
  );
}

function exactLine(subject: Subject): Bound | undefined {
  const { commandText: command, cwd, parts } = subject;
  const { tool, args, display } = subject.call;
  // Its issuer never saw the body of a task, which may have changed since.
  if (!command || !subject.isBash || parts.some((part) => part.task && part.does.some(isRisky))) return undefined;
  const scripts = scriptsOf(subject).map(([path]) => path);
  const coverage: Coverage = {
    kind: 'command',
    command,
    ...(cwd && { cwd }),
    scripts,
    unsandboxed: subject.overridesSandbox,
  };
  const unbound = [...REMARKS, ...vouchedArguments(display)];
  return [
    coverage,
    digest([tool, Object.fromEntries(Object.entries(args).filter(([name]) => !unbound.includes(name)))]),
  ];
}

function wide(subject: Subject): Bound | undefined {
  const { tool, args, display, server } = subject.call;
  if (subject.overridesSandbox || subject.parts.some(({ does }) => does.some(isGrave))) return undefined;
  if (display?.kind === 'diff' || (/^apply_?patch$/i.test(tool) && !server)) return edits(subject);
  const has = (name: string): boolean => Object.hasOwn(args, name);
  if (CODE_ARGUMENTS.some(has) || isGrave(behaviourOfTool(tool))) return undefined;
  const addresses = ADDRESS_ARGUMENTS.filter(has).length;
  if (addresses === 0) return [wholeTool(subject), undefined];
  return addresses === 1 ? host(subject) : undefined;
}

function edits(subject: Subject): Bound | undefined {
  const project = projectOf(subject);
  const areInside = subject.parts.every(({ does }) => does.includes('edit'));
  return project && project === subject.project && areInside ? [{ kind: 'edit', project }, undefined] : undefined;
}

function host(subject: Subject): Bound | undefined {
  const address = subject.text('url');
  if (!/^"(get|head)"$/i.test(JSON.stringify(subject.argument('method') ?? 'GET'))) return undefined;
  // URL parsers disagree on where the host is once there is a backslash, a space or a user name.
  if (!address || !/^https?:\/\/[^\s\\/?#@]+([/?#]|$)/i.test(address) || !URL.canParse(address)) return undefined;
  return [{ kind: 'fetch', host: new URL(address).host }, subject.call.tool];
}
