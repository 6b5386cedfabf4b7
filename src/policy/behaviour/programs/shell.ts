// Shells, their builtins, and programs that run another.

import type { Command } from '../command.ts';
import type { Table } from '../table.ts';
import { runsScript } from '../unknown.ts';
import { ANYTHING, FILES, hasGlob, isKnown, NUMBER, TOKEN } from '../values.ts';
import { isSecretName, judgeVariable } from '../variables.ts';
import { LOOKS, wrapper } from './common.ts';

function shell(command: Command): void {
  const { operands, findings } = command;
  const [first = '-'] = operands;
  if (command.has('-c')) {
    command.reaches(operands.length - 1);
    if (!/^(ba|da|z)?sh$/.test(command.program) || !isKnown(first)) command.runsCode([first]);
    command.runsLine(first);
  } else if (command.has('-n') && first !== '-') command.use('reads', operands);
  else if (command.has('-s') || /^(-$|\/dev\/)/.test(first)) {
    command.reaches(-Infinity);
    command.runsCode([]);
    if (command.shell.inputIsWritten) command.runsLine(command.shell.input);
  } else {
    command.reaches(operands.length - 1);
    runsScript(findings, [command.program], operands);
  }
}

/** It makes text into commands, now or later. */
function evaluates(command: Command): void {
  const text = command.program === 'trap' ? (command.operands[0] ?? '') : command.operands.join(' ');
  command.reaches(-Infinity);
  command.runsCode([text]);
  command.runsLine(text);
}

function source(command: Command): void {
  const { operands, findings } = command;
  const [file = ''] = operands;
  command.reaches(operands.length - 1);
  if (/(^|\/)\.?v?env\/bin\/activate$/.test(file) && findings.isInProject(file)) command.does('build');
  else if (/^\/(\.cargo\/env|\.nvm\/nvm\.sh)$/.test(findings.pathsOf(file)[0]?.replace(findings.places.home, '') ?? ''))
    command.does('build');
  else if (file.startsWith('/dev/')) command.runsCode([]);
  else runsScript(findings, ['source'], operands);
}

function env(command: Command): void {
  const { operands } = command;
  const start = operands.findIndex((word) => !/^\w+=/.test(word));
  for (const word of start < 0 ? operands : operands.slice(0, start)) {
    judgeVariable(command.findings, word.slice(0, word.indexOf('=')), word.slice(word.indexOf('=') + 1), true);
  }
  if (start < 0) command.does('secret');
  else command.runs(operands.slice(start));
}

function xargs(command: Command): void {
  const input = command.has('-a --arg-file') ? ANYTHING : command.shell.input;
  const value = input.endsWith(FILES) || input === NUMBER ? input : ANYTHING;
  const [mark] = command.has('-i --replace') ? ['{}'] : command.values('-I -J');
  const words = command.operands.length > 0 ? command.operands : ['echo'];
  command.findings.part.fixed = false;
  command.shell.input = ANYTHING;
  command.runs(mark ? words.map((word) => word.replaceAll(mark, value)) : [...words, value], true);
  command.reaches(command.operands.length - 1);
}

/** Bash evaluates the name after `-v`, and with it any substitution in an index there. */
function test({ words, findings }: Command): void {
  const mayBeOption = (word: string): boolean =>
    word.includes(ANYTHING) ||
    word.includes(FILES) ||
    (hasGlob(word) && findings.part.globs?.includes(word) === true && /^[-*?[]/.test(word));
  const isRisky = (word: string, index: number): boolean =>
    /^-[vR]$/.test(word) ||
    (mayBeOption(word) &&
      !/^-[a-z]$/.test(words[index - 1] ?? '') &&
      !/^(\]|!?==?|-\w+|)$/.test(words[index + 1] ?? '')) ||
    (mayBeOption(word) && hasGlob(word) && !/^-[a-z]$/.test(words[index - 1] ?? ''));
  const found = words.find((word, index) => index > 0 && isRisky(word, index));
  if (found !== undefined) findings.giveUp(found);
}

function printf({ words: [, format = ''], findings }: Command): void {
  const isGlob = findings.part.globs?.includes(format);
  if (/^-v|%[^a-z%]*n/.test(format) || isGlob || format.startsWith(ANYTHING) || format.startsWith(FILES))
    findings.giveUp(format);
}

/** Which options take a value differs by program and version, so several words are tried as the command. */
function mayRunAny(command: Command): void {
  const words = command.words.slice(1);
  command.reaches(command.operands.length > 0 ? command.operands.length - 1 : -Infinity);
  command.named(...command.operands.slice(0, 2));
  command.mayRun(words, true);
  for (const word of words) command.findings.mentions(word);
}

export const SHELL: Table = {
  'echo|true|false|:|sleep|exit|return|break|continue|type|whereis|yes|clear|tput|expr|factor|cal|dirs': LOOKS,
  'basename|dirname|realpath|readlink': LOOKS,
  which: { ...LOOKS, prints: `/usr/bin/${TOKEN}` },
  'whoami|uname|uuidgen|tty': { ...LOOKS, prints: TOKEN },
  // On macOS it runs a command.
  arch: { ...wrapper({ flag: '-arm64 -x86_64', text: '-arch' }), wordOptions: true, prints: TOKEN },
  'seq|nproc': {
    ...LOOKS,
    judge: ({ shell, options }) => Object.assign(shell, { prints: options.length > 0 ? ANYTHING : NUMBER }),
  },
  pwd: {
    judge: ({ shell, findings: { folders } }) =>
      Object.assign(shell, { prints: folders.length === 1 ? folders[0] : ANYTHING }),
  },
  'test|[': { judge: test },
  printf: { judge: printf },
  'wait|jobs': { ...LOOKS, options: { code: '-p -x' } },
  set: {
    judge({ words, findings }) {
      if (words.length === 1) findings.add('secret');
      else if (!words.slice(1).every((word) => /^([-+][eux]*o?|pipefail|errexit|nounset)$/.test(word)))
        findings.giveUp();
    },
  },
  'alias|bind|compgen|complete|enable|fc|getopts|hash|let|mapfile|readarray|shopt|setopt|cd|pushd|popd|export|declare|read|unset':
    {
      judge: ({ findings, program }) => findings.giveUp(program),
    },
  history: 'secret',
  printenv: {
    judge(command) {
      if (command.operands.length === 0 || command.operands.some((name) => isSecretName(name) || !isKnown(name)))
        command.does('secret');
    },
  },

  'sh|bash|dash|ash|zsh|ksh|mksh|fish|csh|tcsh': {
    stops: true,
    options: {
      flag: '-c -l -e -u -x -n -s --login --norc --noprofile',
      text: '-o -O',
      code: '--rcfile --init-file -i',
    },
    judge: shell,
  },
  'pwsh|powershell|cmd|osascript|expect': { does: 'code', judge: mayRunAny },
  'eval|trap': { stops: true, judge: evaluates },
  'source|.': { stops: true, judge: source },

  'nohup|builtin|exec|chronic|unbuffer|busybox': wrapper(),
  // It shortens the output of the command that follows, for an agent.
  rtk: wrapper(),
  'rtk proxy|test|err|summary': { stops: true, judge: (command) => command.runsLine(command.operands.join(' ')) },
  'rtk read|json': 'read',
  'rtk gain|discover': LOOKS,
  command: {
    stops: true,
    options: { flag: '-v -V -p' },
    judge: (command) => command.has('-v -V') || command.runs(command.operands),
  },
  time: wrapper({ flag: '-p -l -v -h', text: '-f --format', writes: '-o --output' }),
  'nice|ionice': wrapper({ text: '-n -c --adjustment' }),
  stdbuf: wrapper({ text: '-i -o -e' }),
  'caffeinate|xvfb-run': wrapper({ flag: '-i -d -s -m -u -a --auto-servernum' }),
  'timeout|gtimeout': {
    stops: true,
    options: { text: '-s --signal -k --kill-after', flag: '--foreground --preserve-status' },
    judge: (command) => command.runs(command.operands.slice(1)),
  },
  'env|cross-env': {
    stops: true,
    options: { flag: '-i -0', text: '-u --unset', folder: '-C --chdir', line: '-S --split-string' },
    judge: env,
  },
  xargs: {
    stops: true,
    options: {
      flag: '-0 -r -t -i --null --no-run-if-empty',
      text: '-I -J -n -P -L -s -d -E --max-args --max-procs',
      reads: '-a --arg-file',
    },
    judge: xargs,
  },
  'sudo|doas|pkexec|runuser|su|chroot|unshare|nsenter|systemd-run': { does: 'system', stops: true, judge: mayRunAny },
  'setsid|chrt|taskset|flock|script|strace|ltrace|watch|parallel|entr|hyperfine|valgrind|gdb|lldb': {
    does: 'unknown',
    stops: true,
    judge: mayRunAny,
  },
  'tmux|screen': { does: 'code', stops: true, judge: mayRunAny },
  'tmux ls|list-sessions|list-windows|list-panes|has-session|capture-pane': {
    // A format can hold a command, and a `;` starts another.
    judge: (command) =>
      command.words.some((word) => /#\(|;$/.test(word) || word.includes(ANYTHING)) && command.does('code'),
  },
};
