// The command line: every command and its options. Each is in commands/, and is loaded only when it runs.
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { messageOf } from '../base/errors.ts';
import { EXIT, exitCodeFor } from './exit-codes.ts';

const AGENT = 'claude-code, codex, gemini, cursor or copilot';

const OVERVIEW = `
Start here:
  countersign init                 set up, once
  countersign serve                leave this running
  countersign run -- echo hello    in another terminal; then tap Approve

Exit codes:
  ${EXIT.fault}   a check found a fault    ${EXIT.pending}  still pending
  ${EXIT.usage}  bad usage                ${EXIT.notApproved}  not approved
  ${EXIT.unreachable}  daemon unreachable       ${EXIT.config}  bad configuration
  ${EXIT.software}  an unexpected failure
  Once its command is approved, run exits with that command's code, or with
  ${EXIT.cannotStart} if it cannot be started, or ${EXIT.notFound} if it is not found.`;

type Finish = (exitCode: number) => void;

function examples(...lines: string[]): string {
  return `\nFor example:\n  ${lines.join('\n  ')}`;
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Each command's code is loaded only when it runs. */
export function buildProgram(finish: Finish): Command {
  const { version, description } = createRequire(import.meta.url)('../../package.json');
  const program = new Command('countersign')
    .description(description)
    .version(version)
    .exitOverride()
    .enablePositionalOptions()
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .showHelpAfterError('Add --help to see what it takes.')
    .addHelpText('after', OVERVIEW);

  addSetUp(program.commandsGroup('Set up:'), finish);
  addDoors(program.commandsGroup('Ask before something runs:'), finish);
  addChecks(program.commandsGroup('Look into it:'), finish);
  return program.helpCommand(true);
}

function addSetUp(program: Command, finish: Finish): void {
  program
    .command('init')
    .description('connect a bot, pair with it, and get a test card')
    .option('--platform <name>', 'telegram, slack or discord; repeatable', collect)
    .option('--owner <person>', 'such as telegram:123, in place of pairing; repeatable', collect)
    .option('--no-test', 'send no test card')
    .option('--no-input', 'never ask, even on a terminal')
    .option('--force', 'replace values that .env already has')
    .option('--timeout <duration>', 'how long to wait for pairing, and for the tap (default: 10m)')
    .addHelpText(
      'after',
      examples('countersign init', 'TELEGRAM_BOT_TOKEN=… countersign init --owner telegram:123 --no-test'),
    )
    .action(async (options) => finish(await (await import('./commands/init.ts')).init(options)));

  program
    .command('serve')
    .description('run the daemon')
    .option('--no-pairing', 'print no pairing code, as where stdout goes to a log')
    .addHelpText(
      'after',
      '\nIt reads the environment, and .env and countersign.yaml: those in this folder, else those in\nyour configuration folder, such as ~/.config/countersign.',
    )
    .action(async (options) => finish(await (await import('./commands/serve.ts')).serve(options)));

  const service = program.command('service').description('run the daemon at login, as this user');
  service
    .command('install')
    .description('install the service and start it, or restart it')
    .action(async () => finish(await (await import('./commands/service.ts')).serviceInstall()));
  service
    .command('uninstall')
    .description('stop and remove the service; settings and the store stay')
    .action(async () => finish(await (await import('./commands/service.ts')).serviceUninstall()));
  service
    .command('status', { isDefault: true })
    .description('say whether it is installed and running (the default)')
    .action(async () => finish(await (await import('./commands/service.ts')).serviceStatus()));

  const owners = program.command('owners').description('list, add or remove the people who approve');
  owners
    .command('list', { isDefault: true })
    .description('list the owners, and where each comes from (the default)')
    .option('--json', 'print JSON')
    .action(async (options) => finish(await (await import('./commands/owners.ts')).listOwners(options)));
  owners
    .command('add')
    .description('add an owner; it asks you to confirm')
    .argument('[person]', 'such as telegram:123; without one, a pairing code is printed')
    .action(async (person) => finish(await (await import('./commands/owners.ts')).ownersAdd(person)));
  owners
    .command('remove')
    .description('remove an owner who was paired or added')
    .argument('<person>', 'such as telegram:123')
    .action(async (person) => finish(await (await import('./commands/owners.ts')).ownersRemove(person)));

  const grants = program
    .command('grants')
    .description('list or revoke what "Allow 1 hour" and "Always allow" let through')
    .option('--json', 'print JSON')
    .option('--all', 'revoke every grant')
    .action(async (options) => finish(await (await import('./commands/grants.ts')).listGrants(options)));
  grants
    .command('revoke')
    .description('revoke one grant, or all')
    .argument('[id]', 'from the list')
    .option('--all', 'every grant')
    .action(async (id, _, command) => {
      const { all = false } = command.optsWithGlobals();
      finish(await (await import('./commands/grants.ts')).revokeGrants(id, all));
    });
}

function addDoors(program: Command, finish: Finish): void {
  program
    .command('run')
    .description('ask for a command, then run exactly that, once')
    .addHelpText('after', examples('countersign run --reason "release 1.4" -- npm publish'))
    .argument('[command...]', 'the command, after --')
    .option('--reason <text>', 'why, for the card')
    .option('--unattended', 'no person started this job')
    .option('--tool <name>', 'ask as this tool (default: shell)')
    .option('--arg <key=value>', 'an argument to show and bind; repeatable', collect)
    .option('--by <person>', 'who started this, such as slack:U012AB; repeatable', collect)
    .option('--call-id <id>', 'the same id joins the same approval, and never runs twice')
    .option('--replaces <key>', 'cancel your open request with the same key')
    .option('--detach', 'exit 75 while the card waits')
    .option('--max-wait <duration>', 'give up sooner than the rule would')
    .passThroughOptions()
    .action(async (argv, options) => finish(await (await import('./commands/run.ts')).run(argv, options)));

  program
    .command('ask')
    .description('ask the owners a question, and print the answer')
    .addHelpText('after', examples('countersign ask "Which region?" --option eu --option us'))
    .addHelpText('after', `\nWith no answer, it exits ${EXIT.notApproved}.`)
    .argument('<question>', 'the question, in quotes')
    .option('--option <text>', 'an answer to tap; up to 10', collect)
    .option('--multiple', 'several options may be chosen; each is printed on a line')
    .option('--max-wait <duration>', 'give up sooner than the daemon would')
    .option('--json', 'print JSON')
    .action(async (question, options) => finish(await (await import('./commands/ask.ts')).ask(question, options)));

  const hook = program
    .command('hook')
    .description("answer a coding agent's hook, or install it")
    .addHelpText('after', examples('countersign hook install claude-code --rules'))
    .argument('<agent>', AGENT)
    .option('--timeout <seconds>', 'how long the agent lets the hook run');
  withDaemonOptions(hook).action(async (agent, options) => (await import('./commands/hook.ts')).hook(agent, options));
  withDaemonOptions(withSettingsOptions(hook.command('install').description("add the hook to the agent's settings")))
    .option('--wait <duration>', 'the longest that a card may wait (default: 1h)')
    .option('--phone-only', "hold a call that asks, and show no prompt in the agent's terminal")
    .option('--rules [file]', 'also write the starter rules')
    .option('--command <words>', 'how the agent starts countersign')
    .action(async (agent, options) =>
      finish(await (await import('./commands/hook-install.ts')).hookInstall(agent, options)),
    );
  withSettingsOptions(hook.command('uninstall').description("remove the hook from the agent's settings")).action(
    async (agent, options) => finish(await (await import('./commands/hook-install.ts')).hookUninstall(agent, options)),
  );

  program
    .command('mcp')
    .summary('guard the tools of an MCP server')
    .addHelpText('after', examples('countersign mcp -- node server.js'))
    .description("serve MCP on stdio in front of another server, and guard its tools' calls")
    .argument('[command...]', 'the stdio server, after --')
    .option('--url <url>', 'a Streamable HTTP server, in place of a command')
    .option('--header <header>', '"Name: value" for that server; repeatable', collect)
    .option('--name <name>', 'what cards and grants call the server')
    .option('--ask', 'also serve the tool ask_user; with no server, only that')
    .option('--hold <duration>', 'how long a call is held before the client is told to call again (default: 45s)')
    .passThroughOptions()
    .action(async (argv, options) => finish(await (await import('./commands/mcp.ts')).mcp(argv, options)));
}

function addChecks(program: Command, finish: Finish): void {
  program
    .command('doctor')
    .description('check the whole set-up, and say how to mend it')
    .option('--json', 'print JSON')
    .action(async (options) => finish(await (await import('./commands/doctor.ts')).doctor(options)));

  program
    .command('check')
    .summary('show what the rules say of a call')
    .description('show what the rules say of a call; with none, check the configuration')
    .addHelpText('after', examples('countersign check -- git push', 'countersign check --tool deploy --arg env=prod'))
    .argument('[command...]', 'a command, after --')
    .option('--tool <name>', 'the tool (default: shell)')
    .option('--arg <key=value>', 'an argument; repeatable', collect)
    .option('--args <json>', 'the arguments, as a JSON object')
    .option('--agent <name>', 'the agent that asks')
    .option('--server <name>', 'the MCP server that the tool belongs to')
    .option('--json', 'print JSON')
    .action(async (argv, options) => finish(await (await import('./commands/check.ts')).check(argv, options)));

  program
    .command('replay')
    .summary('judge your recorded agent work, and suggest rules')
    .description("judge transcripts of Claude Code and Codex under today's rules, running nothing, and suggest rules")
    .argument('[path...]', "transcripts, or folders of them (default: the agents' own folders)")
    .option('--json', 'print JSON')
    .action(async (paths, options) => finish(await (await import('./commands/replay.ts')).replay(paths, options)));

  const audit = program
    .command('audit')
    .description('print the audit, oldest first')
    .option('--since <time>', 'a duration ago, such as 2h, or a date, such as 2027-01-31 or 2027-01-31T09:00Z')
    .option('--until <time>', 'written like --since')
    .option('--agent <name>', "only this agent's")
    .option('--tool <name>', "only this tool's")
    .option('--approval <id>', "only this approval's")
    .option('--event <name>', 'only this event')
    .option('--actor <person>', 'only what this person did')
    .option('--limit <n>', 'only the newest n matches')
    .option('--after <seq>', 'only rows after this one')
    .option('--json', 'print one JSON object a line')
    .option('--csv', 'print CSV for a spreadsheet')
    .option('--details', "add each request's masked facts, reason, note, requester and voters")
    .option('--follow', 'go on printing new rows')
    .action(async (options) => finish(await (await import('./commands/audit.ts')).audit(options)));
  audit
    .command('verify')
    .description("check the audit's hash chain; exit 1 on a fault")
    .option('--head <seq:hash>', 'a head that an earlier check printed')
    .action(async (options) => finish(await (await import('./commands/audit.ts')).auditVerify(options)));

  program
    .command('backup')
    .description('copy the SQLite store, even while the daemon runs')
    .argument('<file>', 'a new file')
    .action(async (file) => finish(await (await import('./commands/backup.ts')).backup(file)));

  program
    .command('migrate')
    .description('copy the stopped SQLite store into an empty PostgreSQL database')
    .requiredOption('--to <url>', 'postgres://user:password@host:5432/database')
    .action(async (options) => finish(await (await import('./commands/migrate.ts')).migrate(options)));
}

function withDaemonOptions(command: Command): Command {
  return command
    .option('--url <url>', "the daemon's address")
    .option('--data-dir <folder>', "the daemon's data folder, which holds its key")
    .option('--key-file <file>', "a file that holds this agent's key");
}

function withSettingsOptions(command: Command): Command {
  return command
    .argument('<agent>', AGENT)
    .option('--project [folder]', "one project's settings, in place of the user's")
    .option('--dry-run', 'show the change and write nothing');
}

function report(error: unknown): number {
  // Commander has already said what was wrong.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  process.stderr.write(`countersign: ${messageOf(error)}\n`);
  return exitCodeFor(error);
}

export async function main(argv: string[]): Promise<void> {
  let exitCode = 0;
  try {
    await buildProgram((code) => {
      exitCode = code;
    }).parseAsync(argv);
  } catch (error) {
    exitCode = report(error);
  }
  // An SDK may leave a timer or a socket behind, so the process is ended here, once its output has gone out.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  process.exit(exitCode);
}
