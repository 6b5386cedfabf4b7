import { resolve } from 'node:path';
import { isPlainObject } from '../../base/canonical.ts';
import { CountersignError } from '../../base/errors.ts';
import { formatChat, formatIdentity } from '../../base/identity.ts';
import type { Call, Display, JsonObject, Why } from '../../base/types.ts';
import { readVariables } from '../../config/environment.ts';
import { suggest } from '../../config/mistakes.ts';
import { findOwnFiles } from '../../config/own-files.ts';
import type { Settings } from '../../config/settings.ts';
import { loadSettingsFile } from '../../config/settings-file.ts';
import { warningsOf } from '../../config/warnings.ts';
import type { Escalation, Terms } from '../../core/model/format.ts';
import type { Policy, Verdict } from '../../core/model/policy-port.ts';
import { lookAtFiles, lookAtLine, lookAtSearch, vouch } from '../../integrations/vouch.ts';
import { behavioursOf, type Part } from '../../policy/behaviour/part.ts';
import { createPolicy, type Explanation } from '../../policy/index.ts';
import type { Obstacle } from '../../policy/obstacles.ts';
import { maskSecrets } from '../../text/mask.ts';
import { sanitizeForCard } from '../../text/sanitize.ts';
import { parseArgPairs, quoteArgv } from '../arguments.ts';
import { describeCoverage } from '../coverage.ts';
import { print } from '../output.ts';

export interface CheckOptions {
  tool?: string;
  arg?: string[];
  /** All the arguments, as a JSON object. */
  args?: string;
  agent?: string;
  server?: string;
  json?: boolean;
}

const OBSTACLES: Record<Obstacle, string> = {
  'protected-file': "it touches a coding agent's settings or countersign's own files",
  'sandbox-override': 'it overrides the sandbox',
  'not-bash': 'it is not declared as a line for bash; to try one, write it after --',
  'not-plain': 'the line holds more than plain commands, such as a variable or a substitution',
  'may-run-more': 'the line could run something that the rule does not name',
  secret: 'a command rule never covers a secret',
  'does-more': 'an option, a path or the body of its task does something that the rule does not spell out',
  'not-exact': 'a command does not start with exactly the words of the rule',
};

const WHYS: Record<Why, string> = {
  option: 'by an option',
  variable: 'by a variable',
  task: 'in the body of a task',
  outside: 'outside the project',
  'self-running': 'a file that runs by itself',
  protected: "a coding agent's settings or countersign's own files",
  dependency: 'a dependency',
  opaque: 'its text does not say what it does',
};

/** Coding agents' own tools, as their hooks describe them. */
const FILE_TOOLS = new Map<string, Display & { path: string }>([
  ['Read', { kind: 'read', path: 'file_path' }],
  ['Grep', { kind: 'read', path: 'path', glob: 'glob' }],
  ['Glob', { kind: 'list', path: 'path' }],
  ['Edit', { kind: 'diff', path: 'file_path' }],
  ['Write', { kind: 'diff', path: 'file_path' }],
]);

const TURNS: Record<Terms['askFrom'], string> = {
  approvers: 'one of them started the turn; any other is refused (see askFrom)',
  anyone: 'a person started the turn',
  unattended: 'always, unattended jobs included',
};

/** `countersign check`: prints what the rules say of a call or, given none, that the configuration is valid. */
export async function check(command: string[], options: CheckOptions): Promise<number> {
  const surroundings = { cwd: process.cwd(), env: process.env };
  const variables = readVariables(surroundings);
  const { settings, configFile } = loadSettingsFile(surroundings.cwd, variables);
  const policy = createPolicy(settings, findOwnFiles(surroundings, variables, configFile));
  const call = callOf(command, options, settings, surroundings.cwd);
  const { data, lines } = call
    ? describeVerdict(policy.decide(call), policy, policy.explain(call))
    : describeSettings(settings, policy, configFile);
  print(options.json ? JSON.stringify(data) : sanitizeForCard(lines.join('\n')));
  return 0;
}

interface Report {
  data: object;
  lines: string[];
}

function callOf(command: string[], options: CheckOptions, { agents }: Settings, cwd: string): Call | undefined {
  const { tool = 'shell', agent = 'default', server } = options;
  if (command.length === 0 && options.tool === undefined) {
    if (!options.arg?.length && !options.args && !options.agent && !server) return undefined;
    throw new CountersignError('bad-request', 'Name the call: a command after --, or a tool with --tool.');
  }
  const known = ['default', ...Object.keys(agents)];
  if (!known.includes(agent))
    throw new CountersignError('bad-request', `No agent is called ${agent}; ${suggest(agent, known)}`);
  const args = { ...parseArgs(options.args ?? '{}'), ...parseArgPairs(options.arg ?? []) };
  const scope = { tenant: agents[agent]?.tenant ?? 'default', user: 'default', agent, project: cwd };
  const call: Call = { scope, kind: 'dispatch', tool, server, args, effects: [], estimate: {} };
  const display = server ? undefined : FILE_TOOLS.get(tool);
  if (command.length === 0) return display ? asFileTool(call, display, cwd) : call;
  if (command[0]?.includes(' ') && command[1]?.startsWith('--')) {
    throw new CountersignError('bad-request', 'Put options before the line, as in: countersign check --json "ls -l"');
  }
  // One word is a whole line, as a coding agent sends it. Several are an argv, as for `run`.
  const line = command.length === 1 ? command.join('') : quoteArgv(command);
  // With the tasks and links that a hook would send, so that the verdict is the same.
  const seen = vouch(
    { args: { cwd, ...args, command: line }, display: { kind: 'command', command: 'command', cwd: 'cwd' } },
    () => lookAtLine(line, cwd),
  );
  return { ...call, args: seen.args, display: seen.display };
}

/** With the links and credentials that a hook would find, so that the verdict is the same. */
function asFileTool(call: Call, display: Display & { path: string }, cwd: string): Call {
  const { [display.path]: path = display.path === 'path' ? cwd : undefined, pattern, glob } = call.args;
  if (typeof path !== 'string') return call;
  const seen = vouch({ args: { ...call.args, [display.path]: path }, display }, () => ({
    ...lookAtFiles([path], cwd, cwd),
    ...(call.tool === 'Grep' &&
      typeof pattern === 'string' &&
      lookAtSearch(resolve(cwd, path), pattern, glob?.toString())),
  }));
  return { ...call, args: seen.args, display: seen.display };
}

function parseArgs(json: string): JsonObject {
  try {
    const args = JSON.parse(json);
    if (isPlainObject(args)) return args as JsonObject;
  } catch {
    // Reported below, as any other text that is no object.
  }
  throw new CountersignError('bad-request', `--args takes a JSON object, such as --args '{"env":"prod"}'.`);
}

function describeSettings(settings: Settings, policy: Policy, configFile: string | undefined): Report {
  const owners = policy.owners().map(formatIdentity);
  const warnings = warningsOf(settings);
  const lines = [
    configFile ? `${configFile} is valid.` : 'There is no countersign.yaml here, so every call asks the owners.',
    row('Rules', String(settings.rules.length)),
    row('Owners', owners.join(', ') || 'none in the configuration. `countersign owners` lists those who paired'),
    ...warnings.map((warning) => row('Warning', warning)),
  ];
  return { data: { valid: true, configFile, rules: settings.rules.length, owners, warnings }, lines };
}

function describeVerdict(verdict: Verdict, policy: Policy, { parts, obstacle }: Explanation): Report {
  const does = behavioursOf(parts);
  const doings = [...new Set(parts.map(describePart))].map((line, index) =>
    index > 0 ? row('', line).replace(':', ' ') : row('Does', line),
  );
  const heading = (rule = 'none'): string[] => [row('Verdict', verdict.action), row('Rule', rule), ...doings];
  if (verdict.action === 'ask' && verdict.onlyLooks) {
    const lines = [
      row('Verdict', "pass: no card, and the agent's own permissions decide"),
      row('Rule', 'none'),
      ...doings,
    ];
    return { data: { action: 'pass', does }, lines };
  }
  if (verdict.action !== 'ask') {
    const reason = verdict.action === 'deny' && verdict.reason ? [row('Reason', verdict.reason)] : [];
    const budgets = ((verdict.action === 'allow' && verdict.charges) || []).map(({ amount, budget }) =>
      row('Budget', `takes ${amount} of ${budget.max} ${budget.sum ?? 'calls'}; past that, the next rule decides`),
    );
    return { data: { ...verdict, does }, lines: [...heading(verdict.rule), ...reason, ...budgets] };
  }
  const { terms, grant } = verdict;
  const { rule, quorum, selfApproval, askFrom, chat, escalate } = terms;
  const approvers = policy.approversOf(terms, []).map(formatIdentity);
  const lines = [
    ...heading(rule),
    ...(obstacle ? [row('Because', OBSTACLES[obstacle])] : []),
    row('Asks', describeApprovers(terms, approvers)),
    row('Where', describePlace(terms)),
    ...(escalate ?? []).map((step) => row('Then', describeEscalation(step))),
    ...(terms.approvers === 'participants' ? [] : [row('When', TURNS[askFrom])]),
    row('Grant', grant ? describeCoverage(grant.coverage) : 'not offered'),
  ];
  const data = {
    action: 'ask',
    rule,
    does,
    obstacle,
    approvers,
    quorum,
    selfApproval,
    askFrom,
    chat,
    escalate,
    grant: grant?.coverage,
  };
  return { data, lines };
}

function describePart({ does, text, why, detail }: Part): string {
  const note = why ? ` (${[WHYS[why], detail].filter(Boolean).join(': ')})` : '';
  return maskSecrets(`${does.join(', ')}: ${text.split('\n', 1)[0]}${note}`);
}

function describeApprovers({ approvers, quorum, selfApproval }: Terms, identities: string[]): string {
  const names = [approvers].flat().join(', ');
  const listed = identities.join(', ') || names;
  const who =
    approvers === 'participants' ? "the turn's participants" : names === listed ? names : `${names} (${listed})`;
  return `${quorum > 1 ? `${quorum} of ` : ''}${who}${selfApproval ? '' : ', but not whoever asked'}`;
}

function describePlace({ approvers, chat }: Terms): string {
  if (approvers === 'owners') return 'in their DMs';
  return chat ? formatChat(chat) : "in the request's chat";
}

function describeEscalation({ afterMs, to, chat }: Escalation): string {
  const minutes = Number((afterMs / 60_000).toFixed(2));
  return `after ${minutes} min, also ${to.join(', ')}, in ${chat ? formatChat(chat) : 'their DMs'}`;
}

function row(label: string, value: string): string {
  return `${`${label}:`.padEnd(9)}${value}`;
}
