// What can be told of a program or task that no table knows, from its words alone.

import type { Behaviour } from '../../base/types.ts';
import type { Findings } from './findings.ts';
import { isOption, oneOf } from './values.ts';

const words = (list: string): RegExp => new RegExp(`^${oneOf(list)}$`);

const PUBLISHES = words('(re)?deploy(ment)?s? release publish(ing)? push upload ship promote rollout submit announce');
const DESTROYS = words(
  'reset drop wipe purge destroy nuke delete remove rm prune truncate teardown rollback flush erase fresh',
);
const EMPTIES_DATABASE = /^(flyway|db|database)[:_-]?clean$|(schema|structure):load$|seed:replant$/i;
const BUILDS =
  words(`tests? specs? unit e2e integration cov(erage)? bench(marks?)? lint(er)? vet clippy fmt format(ting)? prettier
  eslint tsc mypy ruff pytest rubocop checks? typecheck types verify validate analy[sz]e (re)?build compile assemble bundle package jar
  generate gen codegen typegen docs? clean ci all tidy fix style checkstyle spotless ktlint detekt dialyzer credo precommit classes help`);
/** Beside a word that builds, these say that more may happen. */
const REACHES_OUT =
  words(`db database data migrate migrations? seed docker compose k8s infra terraform aws cloud remote live staging
  install uninstall start serve server dev up down sync send git secrets? keys? certs? tokens? volumes? run exec flyway liquibase jib helm prisma`);
/** Subcommands that mean the same in nearly every tool that has them. */
const SURELY_PUBLISHES = words('deploy publish push upload');
const SURELY_DESTROYS = words('destroy delete terminate purge prune drop rm');
const PLAIN_WORD = /^[a-z][\w:-]*$/i;
const MOST_STARTS = 8;

/** What a task does, going by its name: `test:unit` builds, and `release:manual` publishes. */
export function behaviourOfTask(name: string): Behaviour {
  const pieces = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
  const builds = pieces.some((piece) => BUILDS.test(piece));
  // `assembleRelease` and `build:prod` name a kind of build.
  const makes = /(^|:)(build|assemble|compile|bundle|lint|test)(?![^:]*and)/i.test(name);
  const rest = pieces.filter((piece) => !(makes && piece === 'release' && pieces[0] !== piece));
  if (rest.some((piece) => PUBLISHES.test(piece))) return 'publish';
  if (rest.some((piece) => DESTROYS.test(piece)) || EMPTIES_DATABASE.test(name)) return 'destroy';
  const isOwnWork = (piece: string): boolean =>
    /^prod(uction)?$/.test(piece)
      ? pieces[0] === 'build'
      : !REACHES_OUT.test(piece) || /^(test|lint|build)[:_-](run|dev|server)$|^run[_-]tests?$/.test(name);
  return builds && rest.every(isOwnWork) ? 'build' : 'unknown';
}

/** The program, its subcommand, and any later word that sounds grave: `orders delete` is not `orders list`. */
export function nameOfUnknown(command: string[]): string[] {
  // The word after an option may be its value, so the subcommand could be the next one.
  const at = command.findIndex(
    (word, index) => index > 0 && !isOption(word) && !mayTakeValue(command[index - 1], index),
  );
  const head = at < 0 ? command : command.slice(0, at + 1);
  const last = head.findLastIndex((word, index) => index === 0 || PLAIN_WORD.test(word));
  const grave = command
    .slice(last + 1)
    .filter((word) => [PUBLISHES, DESTROYS].some((verbs) => verbs.test(word.replace(/^--/, ''))));
  return [...command.slice(0, last + 1), ...new Set(grave)];
}

/** One tap on `dokku deploy` must not let every later one through. */
export function judgeVerbs(findings: Findings, command: string[]): void {
  if (command.includes('--help')) return;
  for (const word of command
    .slice(1)
    .filter((one) => !isOption(one))
    .slice(0, 3)) {
    if (SURELY_PUBLISHES.test(word)) findings.add('publish', undefined, word);
    if (SURELY_DESTROYS.test(word)) findings.add('destroy', undefined, word);
  }
}

function mayTakeValue(previous: string | undefined, index: number): boolean {
  return index > 1 && isOption(previous) && !previous?.includes('=');
}

/** Where another command may start among these arguments: at one of the first operands, or after `--`. */
export function commandStarts(args: string[]): number[] {
  const starts: number[] = [];
  for (let index = 0; index < args.length && starts.length < MOST_STARTS; index++) {
    if (!isOption(args[index]) && !/^\w+=/.test(args[index] ?? '')) starts.push(index);
  }
  const end = args.indexOf('--') + 1;
  return end > 0 && end < args.length ? [...new Set([end, ...starts])] : starts;
}

/** A file of the project's or anyone's, run by itself or by an interpreter. */
export function runsScript(findings: Findings, interpreter: string[], [script = '', ...args]: string[]): void {
  const path = findings.pathsOf(script)[0] ?? script;
  const inProject = findings.places.inProject(path);
  const [, ...verbs] = nameOfUnknown([script, '.', ...args]);
  findings.part.name = [...interpreter, inProject === undefined ? path : `./${inProject}`, ...verbs];
  // A build task's own script is trusted as far as the tests that it would run.
  const isStep =
    findings.building &&
    findings.isInProject(script) &&
    nameOfUnknown(['', '.', ...script.split(/\W/), ...args]).length === 1;
  findings.add(isStep ? 'build' : 'unknown');
  // From two folders it is two scripts.
  if (findings.folders.length > 1 && !script.startsWith('/')) findings.part.name.push(...findings.folders.slice(1));
  for (const word of [script, ...args]) findings.mentions(word);
}
