// Code that reaches a program through its input is part of the call, so `run` reads it before it asks.

import { isUtf8 } from 'node:buffer';
import { basename } from 'node:path';
import type { Readable } from 'node:stream';
import { CountersignError } from '../base/errors.ts';
import { commandWords } from './command-words.ts';
import { INTERPRETER, SHELL, WRAPPER } from './scripts.ts';

const LARGEST_INPUT = 1024 * 1024;
const FIRST_BYTE_WITHIN_MS = 2000;
const NEXT_BYTE_WITHIN_MS = 10_000;
const DATABASE_CLIENT =
  /^(psql|mysql|mariadb|sqlite3?|duckdb|mongo(sh)?|(redis|valkey)-cli|sqlcmd|sqlplus|cqlsh|clickhouse(-client)?)$/;
/** These hand their input to a program on another machine, or in a container. */
const RELAY = /^(ssh|docker|podman|kubectl|su)$/;
const OWN_INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/0)$/;
const TAKES_A_VALUE = /^([-+][a-z]*o|-[OWXIr]|--(require|import|rcfile|input-type))$/;

/** Whether this command would take its input for code. */
export function runsItsInput(words: readonly string[]): boolean {
  const names = words.map((word) => basename(word, '.exe'));
  const isWrapped = WRAPPER.test(names[0] ?? '') || RELAY.test(names[0] ?? '');
  const at = (isWrapped ? names : names.slice(0, 1)).findIndex(
    (name) => (SHELL.test(name) && name !== '.') || INTERPRETER.test(name) || DATABASE_CLIENT.test(name),
  );
  if (at < 0) return names[0] === 'ssh' && sshRunsItsInput(words.slice(1));
  const [name = '', args] = [names[at], words.slice(at + 1)];
  // Even beside a statement of its own, a database client may read more from its input.
  if (DATABASE_CLIENT.test(name) || args.some((arg) => OWN_INPUT.test(arg))) return true;
  const first = args.findIndex((arg, index) => !/^[-+]/.test(arg) && !TAKES_A_VALUE.test(args[index - 1] ?? ''));
  const options = first < 0 ? args : args.slice(0, first);
  if (first < 0 || options.some((option) => (SHELL.test(name) ? /^-[a-z]*s/ : /^-i$/).test(option))) return true;
  return SHELL.test(name) && options.some((option) => /^-\w*c$/.test(option)) && lineRunsItsInput(args[first] ?? '');
}

function lineRunsItsInput(line: string): boolean {
  return commandWords(line).some(runsItsInput);
}

/** With no command, ssh starts a shell. */
function sshRunsItsInput(args: readonly string[]): boolean {
  const [, ...command] = args.filter(
    (arg, index) => !arg.startsWith('-') && !/^-[bcDEeFiJLlmOopRSWw]$/.test(args[index - 1] ?? ''),
  );
  return command.length === 0 || lineRunsItsInput(command.join(' '));
}

export interface Input {
  /** What rules and a card see: whole lines, or nothing. */
  text: string;
  /** Why no card can show the input, if none can. */
  refusal?: CountersignError;
  /** Whether there is input that `text` lacks, as when it came too late. */
  hasMore(): boolean;
  /** The input as it is, to its end. For a call that needs no card. */
  whole(): AsyncIterable<Buffer>;
  /** An open input would keep the process alive. */
  close(): void;
}

/** Reads to the end, or until no card can show it. An input that stays silent counts as empty, and is watched. */
export function readInput(stream: Readable, program: string): Promise<Input> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let isSettled = false;
    let timer = setTimeout(settle, FIRST_BYTE_WITHIN_MS, '');

    async function* whole(): AsyncIterable<Buffer> {
      stream.pause().off('data', take);
      yield* chunks;
      yield* stream;
    }

    function settle(text: string, refusal?: CountersignError): void {
      clearTimeout(timer);
      isSettled = true;
      resolve({ text, refusal, hasMore: () => text === '' && size > 0, whole, close: () => stream.destroy() });
    }

    function refuse(fault: string): void {
      const fix = 'Save it as a file, and name that file in the command.';
      settle(
        '',
        new CountersignError('bad-request', `The input of ${program} ${fault}, so no card can show it. ${fix}`),
      );
    }

    function take(chunk: Buffer): void {
      chunks.push(chunk);
      size += chunk.length;
      clearTimeout(timer);
      if (size > LARGEST_INPUT) refuse('is larger than the limit of 1 MiB');
      if (isSettled) stream.pause();
      else
        timer = setTimeout(
          refuse,
          NEXT_BYTE_WITHIN_MS,
          `did not end within ${NEXT_BYTE_WITHIN_MS / 1000} s of its last byte`,
        );
    }

    function finish(): void {
      const bytes = Buffer.concat(chunks);
      if (!isUtf8(bytes) || bytes.includes(0)) refuse('is not UTF-8 text');
      else settle(bytes.toString().replace(/[^\n]$/, '$&\n'));
    }

    stream
      .on('data', take)
      .on('end', finish)
      .on('error', () => refuse('cannot be read'));
  });
}

/** The command with its input as a here-document, which is how rules, grants and people read it. */
export function withInput(command: string, text: string): string {
  if (text === '') return command;
  const lines = new Set(text.split('\n'));
  let end = 'EOF';
  for (let count = 2; lines.has(end); count++) end = `EOF${count}`;
  return `${command} <<'${end}'\n${text}${end}`;
}
