// Works out what a call does, such as read, write or delete, so that rules can judge it by that. It runs nothing.

import { isObject } from '../../base/canonical.ts';
import type { Json } from '../../base/types.ts';
import { isAbsolute, resolvePath } from '../paths.ts';
import type { Subject } from '../subject.ts';
import { checkPathLength, fewFiles, TooManyFiles } from './file-count.ts';
import { partsOfLine } from './line.ts';
import { behavioursOf, type Part, unreadPart } from './part.ts';
import { Places } from './places.ts';
import { partsOfTool } from './tools.ts';
import type { Tasks } from './walk.ts';

/** What a call does, part by part. `ownPaths` are our own files and folders, in lower case. */
export function partsOf(subject: Subject, ownPaths: string[]): Part[] {
  try {
    return readParts(subject, ownPaths);
  } catch (error) {
    if (error instanceof TooManyFiles) return [unreadPart(subject.commandText ?? subject.call.tool)];
    throw error;
  }
}

function readParts(subject: Subject, ownPaths: string[]): Part[] {
  const { display } = subject.call;
  checkPathLength(subject.cwd);
  const home = display?.home && subject.text(display.home);
  const links = entriesOf(subject, display?.links).flatMap(([from, to]) =>
    typeof to === 'string' ? [[resolvePath(from, subject.base), resolvePath(to, subject.base)] as const] : [],
  );
  const places = new Places({
    project: subject.project,
    cwd: subject.base,
    home: home && isAbsolute(home) ? resolvePath(home) : undefined,
    links: new Map(links),
    found: fewFiles([(display?.found && subject.argument(display.found)) || []].flat()).map((path) =>
      resolvePath(String(path)),
    ),
    ownPaths,
  });
  const { commandText } = subject;
  if (commandText === undefined || (display && display.kind !== 'command')) return partsOfTool(subject, places);

  const tasks: Tasks = new Map();
  for (const [folder, scripts] of entriesOf(subject, display?.tasks)) {
    for (const name of places.namesOf(folder, places.cwd)) if (isObject(scripts)) tasks.set(name, scripts);
  }
  const parts = partsOfLine(commandText, places, tasks);
  if (subject.isBash && !subject.passesVariables) return parts;
  // It only seems to be a line for bash, or it comes with variables of its own.
  const beside = display ? [] : partsOfTool(subject, places).filter((part) => part.protected);
  for (const part of parts) {
    part.does = behavioursOf([part, { ...part, does: ['unknown'] }]);
    Object.assign(part, { plain: part.plain && !subject.passesVariables, fixed: false });
  }
  return [...parts, ...beside];
}

function entriesOf(subject: Subject, name: string | undefined): [string, Json][] {
  const value = name === undefined ? undefined : subject.argument(name);
  return isObject(value) ? fewFiles(Object.keys(value)).map((key) => [key, value[key] as Json]) : [];
}
