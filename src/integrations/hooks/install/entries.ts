import { isDeepStrictEqual } from 'node:util';
import type { JSONPath } from 'jsonc-parser';
import { isPlainObject } from '../../../base/canonical.ts';
import type { Json, JsonObject } from '../../../base/types.ts';
import { fields, listOf, text } from '../payload.ts';
import type { Agent, Registration } from '../types.ts';
import { add, badSettings, parseSettings, remove } from './jsonc.ts';
import { FAILED, recogniser } from './ours.ts';

const REPORT_TIMEOUT_SEC = 10;
// Exit code 2 blocks the call everywhere, so a crash or a missing Node does too.
const OR_BLOCK = ` || { echo '${FAILED}, so the call did not run. Tell the user to run countersign doctor.' >&2; exit 2; }`;

/** One of our hooks in an agent's settings. */
export interface Entry {
  event: string;
  command: string;
  handler: JsonObject;
  /** The item of the event's list that holds it. */
  item: Json;
  /** What to remove to be rid of it, and of nothing else. */
  path: JSONPath;
}

export interface Plan {
  /** The shell line that runs `countersign hook <agent>`, without `--timeout`. */
  command: string;
  timeoutSec: number;
  /** Whether the agent's own prompt may answer too. */
  keyboard?: boolean;
  /** A shell test that passes only while such a prompt is open. Without it, the hook is started to find that out. */
  hasPrompts?: string;
}

type Finder = (settings: JsonObject) => Entry[];

export function findEntries(settings: JsonObject, agent: Agent): Entry[] {
  return finderFor(settings, agent)(settings);
}

/** What is ours is settled before the first edit, which may remove the line that showed it. */
function finderFor(original: JsonObject, agent: Agent, plan?: Plan): Finder {
  const isOurs = recogniser(
    agent.name,
    allEntries(original, agent).map(({ command }) => command),
    plan?.command,
  );
  return (settings) => allEntries(settings, agent).filter(({ command }) => isOurs(command));
}

function allEntries(settings: JsonObject, agent: Agent): Entry[] {
  return Object.entries(fields(settings.hooks)).flatMap(([event, items]) =>
    listOf(items).flatMap((item, index) => {
      const handlers = agent.settings.layout === 'flat' ? [item] : listOf(fields(item).hooks);
      return handlers.map(fields).map((handler, inner) => {
        const command = text(handler.command) ?? text(handler.bash) ?? text(handler.powershell) ?? '';
        const path = handlers.length === 1 ? ['hooks', event, index] : ['hooks', event, index, 'hooks', inner];
        return { event, command, handler, item, path };
      });
    }),
  );
}

/** The settings with our hooks in them, once each. */
export function withHooks(source: string, file: string, agent: Agent, plan: Plan): string {
  const settings = parseSettings(source, file);
  if (settings.hooks !== undefined && !isPlainObject(settings.hooks)) throw badSettings(file, 'has no object at hooks');
  const find = finderFor(settings, agent, plan);
  let result = source.trim() === '' ? '{}\n' : source;
  if (agent.settings.layout === 'flat' && settings.version === undefined) result = add(result, ['version'], 1);

  const { registrations } = agent.settings;
  for (const event of new Set(registrations.map((registration) => registration.event))) {
    const items = fields(settings.hooks)[event];
    if (items !== undefined && !Array.isArray(items)) throw badSettings(file, `has no list at hooks.${event}`);
    const wanted = registrations.filter((one) => one.event === event).map((one) => itemFor(agent, plan, one));
    const present = find(settings).filter((entry) => entry.event === event);
    // The parser's objects have no prototype.
    if (isDeepStrictEqual(structuredClone(present.map(({ item }) => item)), wanted)) continue;
    result = removeEntries(result, file, find, event);
    for (const item of wanted) result = add(result, ['hooks', event, -1], item);
    if (!findEntry(result, file, find, event)) throw namedTwice(file, event);
  }
  return result;
}

/** The settings without our hooks, or the lists that held nothing else. */
export function withoutHooks(source: string, file: string, agent: Agent): string {
  const find = finderFor(parseSettings(source, file), agent);
  let result = source;
  const hooksOf = (): JsonObject => fields(parseSettings(result, file).hooks);
  for (const event of new Set(find(parseSettings(source, file)).map((entry) => entry.event))) {
    result = removeEntries(result, file, find, event);
    if (listOf(hooksOf()[event]).length === 0) result = remove(result, ['hooks', event]);
  }
  // A flat file is not valid without its hooks.
  const isEmptied = result !== source && Object.keys(hooksOf()).length === 0 && agent.settings.layout === 'grouped';
  return isEmptied ? remove(result, ['hooks']) : result;
}

function removeEntries(source: string, file: string, find: Finder, event: string): string {
  const entry = findEntry(source, file, find, event);
  if (!entry) return source;
  const result = remove(source, entry.path);
  if (result === source) throw namedTwice(file, event);
  return removeEntries(result, file, find, event);
}

function findEntry(source: string, file: string, find: Finder, event: string): Entry | undefined {
  return find(parseSettings(source, file)).find((entry) => entry.event === event);
}

/** An edit goes to the first of two equal keys, while a reader takes the last. */
function namedTwice(file: string, event: string): Error {
  return badSettings(file, `names hooks or ${event} twice`);
}

function itemFor(agent: Agent, plan: Plan, registration: Registration): JsonObject {
  const matcher = (plan.keyboard && registration.keyboardMatcher) || registration.matcher;
  const handler = handlerFor(agent, plan, registration);
  return { ...(matcher && { matcher }), ...(agent.settings.layout === 'flat' ? handler : { hooks: [handler] }) };
}

function handlerFor({ settings }: Agent, plan: Plan, { blocks, waits, followsPrompts }: Registration): JsonObject {
  const { command, timeoutSec, keyboard, hasPrompts } = plan;
  if (!blocks && !waits) {
    const report = `${command} --timeout ${REPORT_TIMEOUT_SEC}`;
    // An agent counts input that nobody reads as a failure.
    const line = followsPrompts && hasPrompts ? `${hasPrompts} && ${report} || cat >/dev/null` : report;
    return settings.handler(line, REPORT_TIMEOUT_SEC);
  }
  const waiting = `${command}${keyboard ? ' --keyboard on' : ''} --timeout ${timeoutSec}`;
  if (waits) return settings.handler(waiting, timeoutSec);
  const guarded = `${waiting}${process.platform === 'win32' ? '' : OR_BLOCK}`;
  return { ...settings.handler(guarded, timeoutSec), ...settings.failClosed };
}
