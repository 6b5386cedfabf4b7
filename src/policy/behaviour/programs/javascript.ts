import { distrustRewritten, hasBody, judgeBodies, judgeBuild, judgeScript } from '../builds.ts';
import type { Command } from '../command.ts';
import type { Spec, Table } from '../table.ts';
import { runsScript } from '../unknown.ts';
import { ADDS_PACKAGE, INSTALLS, interpreter, LOOKS, unknownUnless } from './common.ts';

/** A script by the name that follows, or by this one. */
function script(fixedName?: string): Spec {
  return {
    judge(command) {
      const [name, ...args] = fixedName ? [fixedName, ...command.operands] : command.operands;
      if (name === undefined) return;
      if (command.program === 'bun' && /\/|\.[cm]?[jt]sx?$/.test(name))
        runsScript(command.findings, ['bun'], command.operands);
      else judgeScript(command, name, command.program === 'npm' ? args : wordsAfter(command, name));
    },
  };
}

function wordsAfter({ words, subcommands }: Command, name: string): string[] {
  const at = words.lastIndexOf(words.includes(name) ? name : (subcommands.at(-1) ?? ''));
  return words.slice(at + 1).filter((word) => word !== '--');
}

/** `pnpm lint` runs a script of that name, or else a tool. */
function scriptOrTool(command: Command, words = command.operands): void {
  const [name, ...args] = words;
  if (name === undefined) {
    if (command.program === 'yarn') install(command);
    else if (!command.has('-v')) command.does('unknown');
  } else if (command.program === 'bun' && /\/|\.[cm]?[jt]sx?$/.test(name)) runsScript(command.findings, ['bun'], words);
  else if (name === 'run' && args.length > 0) scriptOrTool(command, args);
  else if (/^(add|remove|up|upgrade)$/.test(name)) command.findings.add('system', 'dependency');
  else if (!hasBody(command, name) && command.isOfFamily(name)) command.runs(words, true);
  else {
    judgeScript(command, name, args);
    if (name === 'exec') command.mayRun(args, true);
  }
}

function install(command: Command): void {
  judgeBuild(command);
  distrustRewritten(command, 'install');
  if (!command.has('--ignore-scripts')) judgeBodies(command, ['preinstall', 'install', 'postinstall', 'prepare'], true);
}

/** `turbo run build lint`, `nx test web` and their like. */
function monorepoTasks(command: Command): void {
  const given = command.values('-t --target --targets').flatMap((list) => list.split(','));
  const names =
    command.program === 'nx' && given.length === 0 ? command.operands.slice(0, 1) : [...given, ...command.operands];
  if (names.length === 0) command.does('unknown');
  for (const name of names) judgeScript(command, name, []);
  command.named(...names);
}

function node(command: Command): boolean {
  for (const name of command.values('--run')) judgeScript(command, name, command.operands);
  if (command.has('--test -c --check')) judgeBuild(command);
  return command.has('--run --test -c --check');
}

function concurrently(command: Command): void {
  command.reaches(0);
  for (const line of command.operands) command.runsLine(line.replace(/^(npm|pnpm|yarn):/, '$1 run '));
}

const PACKAGE_RUNNER: Spec = {
  stops: true,
  options: { flag: '-y --yes --no --bun', system: '-p --package', line: '-c --call', code: '--shell-mode' },
  judge: (command) => command.runsPackage(command.operands, command.subcommands.length > 0),
};

export const JAVASCRIPT: Table = {
  'node|nodejs|tsx|ts-node|vite-node': interpreter(
    '-e --eval -p --print',
    {
      loads: '-r --require --import --loader',
      reads: '--env-file',
      text: '--run',
      flag: '--test -c --check --experimental-strip-types --experimental-vm-modules --enable-source-maps',
    },
    node,
  ),
  'npx|bunx|pnpx': PACKAGE_RUNNER,
  'npm|pnpm|yarn|bun exec|x|dlx': PACKAGE_RUNNER,

  'npm|pnpm|yarn|bun': {
    options: {
      folder: '--prefix --dir --cwd',
      text: '--filter --workspace --loglevel --reporter',
      flag: '--recursive --workspaces -ws --parallel --stream --if-present --workspace-root',
      system: '--global --location',
      loads: '--userconfig --globalconfig',
      unknown: '--registry',
      code: '--script-shell --node-options',
    },
    leading: { folder: '-C', text: '-F', flag: '-r -s -v', system: '-g' },
  },
  npm: { options: { text: '-w' }, judge: unknownUnless('-v') },
  pnpm: { leading: { flag: '-w' } },
  'pnpm|yarn|bun': { stops: true, judge: scriptOrTool },
  bun: { leading: { code: '-e --eval -p --print' } },
  'yarn workspace': { stops: true, judge: (command) => scriptOrTool(command, command.operands.slice(1)) },
  'npm|pnpm|yarn|bun run|run-script': script(),
  'npm|pnpm|yarn test|t': script('test'),
  'npm start': script('start'),
  'bun test|build': 'build',
  'npm|pnpm|yarn|bun install|i|ci': {
    options: { system: '-g' },
    judge: (command) =>
      command.operands.length > 0
        ? command.findings.add('system', 'dependency', command.operands[0])
        : install(command),
  },
  'npm|pnpm|yarn|bun add|remove|rm|uninstall|un|update|up|upgrade|link|global|create|init|pkg|set|patch': ADDS_PACKAGE,
  'npm|pnpm|yarn ls|list|ll|why|explain|root|prefix|bin|help|licenses|fund|query': {
    ...LOOKS,
    options: { flag: '-g --global' },
  },
  'npm pkg get': LOOKS,
  'bun pm ls': LOOKS,
  'npm|pnpm|yarn|bun view|info|show|search|outdated|whoami|ping': {
    does: 'query',
    judge: (command) => command.operands.some((word) => word.includes(':')) && command.does('unknown'),
  },
  'npm|pnpm|yarn|bun audit': { does: 'query', operands: 'system', why: 'dependency', options: { system: '--fix' } },
  'npm|pnpm|yarn pack|rebuild|dedupe': { ...INSTALLS, operands: 'unknown', why: undefined },
  'npm|pnpm|yarn config': 'system',
  'npm|pnpm|yarn config get|list|ls': {
    judge: (command) =>
      /^(registry|prefix|cache|store-dir)$/.test(command.operands.join(' ')) || command.does('secret'),
  },
  'npm|pnpm|yarn login|adduser|token|logout': 'secret',
  'npm|pnpm|yarn|bun|lerna|changeset|vsce|ovsx|jsr|deno publish|unpublish|deprecate|dist-tag|owner|access': 'publish',
  'yarn npm': 'publish',

  'turbo|nx|lerna|run-s|run-p|npm-run-all|gulp|grunt': {
    options: { text: '--filter -F --scope -t --target --targets --projects --concurrency --base' },
    judge: monorepoTasks,
  },
  'turbo|nx|lerna run|run-many|affected': { judge: monorepoTasks },
  concurrently: { options: { text: '-n --names -c --prefix-colors' }, judge: concurrently },
  'rimraf|del-cli': { does: 'read', judge: (command) => command.use('deletes', command.operands) },
  'kill-port|fkill': 'destroy',
  'expo install': ADDS_PACKAGE,
  'deno test|lint|fmt|check|bench|doc|coverage|info': 'build',
  'deno task': script(),
  'deno run': interpreter('--eval'),
  'deno eval': 'code',
  'deno add|install': ADDS_PACKAGE,

  'tsc|tsgo|vue-tsc|svelte-check|tsd|eslint|oxlint|oxfmt|prettier|biome|stylelint|standard|xo|knip|publint|attw|madge|depcheck|cspell':
    'build',
  'markdownlint|markdownlint-cli|markdownlint-cli2|commitlint|lint-staged|husky|patch-package|typedoc|size-limit|graphql-codegen|orval|openapi-typescript|htmlhint|html-validate|jsonlint|jscpd|ts-prune|depcruise|type-coverage|lit-analyzer':
    'build',
  'jest|vitest|mocha|ava|tap|uvu|jasmine|karma|esbuild|tsup|tsdown|unbuild|rollup|rolldown|webpack|swc|babel|postcss|tailwindcss|sass|tsc-alias':
    'build',
  'jest|vitest|mocha|playwright': { options: { text: '-t --testNamePattern -g --grep' } },
  'c8|nyc': { stops: true, options: { text: '-r --reporter' }, judge: (command) => command.runs(command.operands) },
  'vite|next|nuxt|nuxi|astro|ng|nest|remix|react-router|react-scripts|vue-cli-service|parcel|gatsby|docusaurus|vitepress|storybook|svelte-kit|tauri|wxt|electron-vite|rsbuild|rspack|expo|ember|stencil build|test|lint|check|typecheck|sync|prepare|typegen':
    'build',
  'playwright test': 'build',
  'playwright install|install-deps': ADDS_PACKAGE,
  'cypress run': 'build',
  'changeset status': 'build',
  'prisma|drizzle-kit generate|validate|format|check': 'build',
  'prisma migrate reset': 'destroy',
  'prisma migrate deploy': 'publish',
  'prisma db push|execute': 'destroy',
  'drizzle-kit push|drop': 'destroy',
  'knex|typeorm|sequelize migrate:rollback|migrate:down|schema:drop|migration:revert|db:drop|db:migrate:undo':
    'destroy',
};
