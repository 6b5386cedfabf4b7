import { isatty } from 'node:tty';
import type { ApprovalView, Asked, AskRequest, Identity, JsonObject } from '../../api/types.ts';
import { DURATION_HINT, parseDuration } from '../../base/duration.ts';
import { CountersignError, messageOf } from '../../base/errors.ts';
import { formatIdentity, parseIdentity } from '../../base/identity.ts';
import { LONGEST_LINE, MAX_CONSEQUENCES } from '../../base/limits.ts';
import type { Preview } from '../../base/preview.ts';
import { httpGate } from '../../client/http-gate.ts';
import { newId } from '../../client/ids.ts';
import type { Lease } from '../../client/lease.ts';
import { previewing } from '../../client/previewing.ts';
import { NotApprovedError } from '../../client/refusal.ts';
import { Transport } from '../../client/transport.ts';
import { askAndWait, waitUntilSettled } from '../../client/waiting.ts';
import { bindCommand, takeBoundLease } from '../../integrations/binding.ts';
import { nameInCheckout } from '../../integrations/checkout.ts';
import { exitCodeOf, runChild } from '../../integrations/child.ts';
import { commandWords } from '../../integrations/command-words.ts';
import { type Input, readInput, runsItsInput, withInput } from '../../integrations/input.ts';
import { onInterruption } from '../../integrations/interruption.ts';
import { type Bound, firstLook, type Subject } from '../../integrations/looks.ts';
import { checkoutOf } from '../../integrations/project.ts';
import { warnOnStderr } from '../../integrations/refusal-text.ts';
import { findTasks } from '../../integrations/tasks.ts';
import { type Findings, lookAtLine, type Vouched, vouch } from '../../integrations/vouch.ts';
import { sanitizeForCard } from '../../text/sanitize.ts';
import { parseArgPairs, quoteArgv } from '../arguments.ts';
import { EXIT } from '../exit-codes.ts';

const REPORT_WITHIN_MS = 10_000;

export interface RunOptions {
  reason?: string;
  unattended?: boolean;
  tool?: string;
  arg?: string[];
  by?: string[];
  callId?: string;
  detach?: boolean;
  maxWait?: string;
  replaces?: string;
}

/** `countersign run`: asks for a command, runs it once if approved, and resolves to the exit code. */
export async function run(argv: string[], options: RunOptions): Promise<number> {
  checkUsage(argv, options);
  // A reader of stderr that has gone must not kill us between the claim and the report.
  process.stderr.on('error', () => {});
  const input = runsItsInput(argv) && !isatty(0) ? await readInput(process.stdin, argv[0] ?? '') : undefined;
  // Rules cannot read so long a line, and so would ask about it even where they allow the program.
  if (input && input.text.length > LONGEST_LINE && !options.callId) {
    const refusal = new CountersignError('preview-needed', 'No rule allows the program with any input.');
    try {
      return await askAndRun(argv, { ...input, text: '', refusal, hasMore: () => true }, options);
    } catch (error) {
      if (error !== refusal) throw error;
    }
  }
  return askAndRun(argv, input, options);
}

async function askAndRun(argv: string[], input: Input | undefined, options: RunOptions): Promise<number> {
  const command = argv.length > 0 ? await describeCommand(argv, input?.text, options) : undefined;
  const request = requestFor(command, options);
  const subject = command && subjectOf(request);
  const plain = httpGate(new Transport());
  const gate = subject ? previewing(plain, () => previewOf(subject, input)) : plain;
  const interrupted = new AbortController();
  const { signal } = interrupted;
  const stopListening = onInterruption((name) => interrupted.abort(name));
  try {
    const waiting = { signal, onPending: (pending: ApprovalView) => printOnStderr(describeWait(pending)) };
    let approval: Asked = await (options.detach ? gate.ask(request) : askAndWait(gate, request, waiting));
    if (options.detach && approval.state === 'pending') {
      printOnStderr(`${describeWait(approval)} Run the same command again once it is answered.`);
      return EXIT.pending;
    }
    approval = await waitUntilSettled(gate, approval, waiting);
    // The rules judged it as a program whose input they cannot see. A person approved it with none.
    const passesInput = approval.source === 'rule' && input?.text === '';
    const binding: Bound['binding'] = command && {
      findChange: async () => (!passesInput && input?.hasMore() ? { kind: 'input' } : command.binding.findChange()),
    };
    const lease = await takeBoundLease(gate, approval, request, {
      binding,
      subject,
      signal,
      reportWithinMs: REPORT_WITHIN_MS,
    });
    const how = approval.source === 'grant' ? 'Allowed by a grant from' : 'Approved by';
    if (approval.by) printOnStderr(`${how} ${formatIdentity(approval.by)}.`);
    return await execute(argv, passesInput ? input.whole() : input?.text, lease);
  } catch (error) {
    const conflicts = error instanceof CountersignError && error.code === 'call-conflict';
    if (!conflicts && !(error instanceof NotApprovedError)) throw error;
    printOnStderr(conflicts ? describeConflict(command) : error.message);
    return signal.aborted ? exitCodeOf(signal.reason) : EXIT.notApproved;
  } finally {
    stopListening();
    input?.close();
  }
}

function checkUsage(argv: string[], { tool, detach, callId, maxWait }: RunOptions): void {
  if (argv.length === 0 ? tool === undefined : argv[0] === '') {
    throw new CountersignError('bad-request', 'Name a command after --, such as: countersign run -- npm publish');
  }
  if (maxWait !== undefined && parseDuration(maxWait) === undefined) {
    throw new CountersignError('bad-request', `For --max-wait, ${DURATION_HINT}.`);
  }
  if (detach && !callId) {
    throw new CountersignError('bad-request', '--detach needs --call-id, by which the next run finds this request.');
  }
}

async function describeCommand(argv: string[], input = '', { callId }: RunOptions): Promise<Vouched> {
  const binding = await bindCommand([argv, ...commandWords(input)], process.cwd());
  const { cwd, scripts } = binding;
  const command = withInput(quoteArgv(argv), input);
  const portable = callId && nameInCheckout(cwd, process.env);
  const args = { command, cwd: portable || cwd, ...(scripts && { scripts }) };
  // The next runner must ask for the same call, and has other full paths.
  const look = (): Findings => (portable ? { tasks: findTasks(command, cwd) } : lookAtLine(command, cwd));
  return vouch({ args, display: { kind: 'command', command: 'command', cwd: 'cwd' } }, look, binding);
}

function subjectOf({ tool, args, display }: AskRequest): Subject {
  const cwd = process.cwd();
  return { tool, args, display, cwd, project: checkoutOf(cwd).root };
}

async function previewOf(subject: Subject, input: Input | undefined): Promise<Preview> {
  if (input?.refusal) throw input.refusal;
  const preview = await firstLook(subject);
  return input?.text === '' && preview.length < MAX_CONSEQUENCES ? [...preview, { kind: 'no-input' }] : preview;
}

function requestFor(command: Vouched | undefined, options: RunOptions): AskRequest {
  const { tool = 'shell', reason, maxWait, callId, detach, unattended, by = [] } = options;
  const args: JsonObject = parseArgPairs(options.arg ?? []);
  const taken = ['command', 'cwd', 'scripts', ...Object.keys(command?.args ?? {})].find((name) => name in args);
  if (taken) throw new CountersignError('bad-request', `--arg ${taken} is set by run itself. Choose another name.`);
  const statesOrigin = unattended || by.length > 0;
  return {
    tool,
    args: { ...args, ...command?.args },
    display: command?.display,
    origin: statesOrigin
      ? { kind: unattended ? 'autonomous' : 'hand', participants: by.map(parseRequester) }
      : undefined,
    reason,
    maxWait,
    replaces: options.replaces,
    callId: callId ?? newId(),
    attached: !detach,
    detached: detach,
    claim: { claimId: newId(), whenApproved: !detach },
  };
}

function parseRequester(text: string): Identity {
  const who = parseIdentity(text);
  // A name would match nobody, and so let its bearer approve their own call.
  if (who && !/^@|\s/.test(who.userId)) return who;
  throw new CountersignError(
    'bad-request',
    'Write --by as platform:id, such as slack:U012AB. The bot’s whoami tells it.',
  );
}

async function execute(
  argv: string[],
  input: string | AsyncIterable<Buffer> | undefined,
  lease: Lease,
): Promise<number> {
  let code = 0;
  try {
    if (argv.length > 0) code = await runChild(argv, input);
  } catch (error) {
    await lease.abandon();
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    printOnStderr(isMissing ? `${argv[0]}: command not found.` : `Cannot start ${argv[0]} (${messageOf(error)}).`);
    return isMissing ? EXIT.notFound : EXIT.cannotStart;
  }
  const heard = await lease.finish(argv.length === 0 ? 'handed-off' : code === 0 ? 'succeeded' : 'failed');
  if (!heard) printOnStderr('The command ran, but the daemon could not be told how it ended.');
  return code;
}

function describeWait({ tool, facts, expiresAt }: ApprovalView): string {
  const what = `Waiting for approval of \`${facts.command?.split('\n', 1)[0] ?? tool}\``;
  if (expiresAt === undefined) return `${what}, behind another card.`;
  return `${what} until ${new Date(expiresAt).toLocaleString('sv-SE', { timeZoneName: 'short' })}.`;
}

function describeConflict(command: Vouched | undefined): string {
  const { scripts, tasks } = command?.args ?? {};
  const files = [...Object.keys(scripts ?? {}), ...(tasks ? ['package.json'] : [])];
  const parts = ['the tool', 'an --arg', 'the command or its input', 'the folder', ...files];
  return `This --call-id was asked for another call, so nothing ran. One of these differs: ${parts.join(', ')}.`;
}

function printOnStderr(text: string): void {
  warnOnStderr(sanitizeForCard(text));
}
