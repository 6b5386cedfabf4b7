// Programs that look at, make, move and delete files.

import { posix } from 'node:path';
import type { Command } from '../command.ts';
import type { Table } from '../table.ts';
import { ANYTHING, FILES, isKnown, TOKEN } from '../values.ts';
import { appliesPatch, LOOKS, listsFiles } from './common.ts';

const FIND_RUNS = /^-(exec|execdir|ok|okdir)$/;
const FIND_TESTS_WITH = /^-(i?(name|path|regex|wholename|lname)|printf|newer\w*)$/;

function find(command: Command): void {
  const { findings, shell } = command;
  const words = command.words.slice(1).filter((word, index) => index > 0 || !/^-[HLPE]$/.test(word));
  const end = words.findIndex((word) => /^[-(!]/.test(word));
  const roots = end < 0 ? words : words.slice(0, end);
  listsFiles(command, roots);
  const found = shell.prints;
  let printsNames = true;
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? '';
    const isGlob = findings.part.globs?.includes(word);
    printsNames &&= !/^-(f?printf|ls|exec.*)$/.test(word);
    if (word.startsWith(ANYTHING) || (isGlob && /^[-*?[]/.test(word) && !/\.\w+$/.test(word))) findings.giveUp(word);
    else if (FIND_TESTS_WITH.test(word) && !findings.part.globs?.includes(words[index + 1] ?? '')) index++;
    else if (word === '-delete') findings.surprise('destroy', 'option', word);
    else if (/^-(fls|fprint[0f]?)$/.test(word)) {
      findings.surprise('edit', 'option', word);
      findings.writes(words[++index] ?? '');
    } else if (FIND_RUNS.test(word)) {
      const stop = words.findIndex((one, at) => at > index && (one === ';' || (one === '+' && words[at - 1] === '{}')));
      const inner = words.slice(index + 1, stop < 0 ? undefined : stop);
      // What find hands on starts with its folder, so it cannot look like an option.
      const file = `./${found}`.replace(/^\.\/\//, '/');
      command.reaches(words.length - index - 2);
      command.runs(
        inner.map((one) => one.replaceAll('{}', file)),
        true,
      );
      findings.part.fixed = false;
      index += inner.length + 1;
    }
  }
  shell.prints = printsNames ? found : ANYTHING;
}

/** The last operand, or the folder of `-t`, takes the others. */
function transfers(command: Command): void {
  const { findings, operands, program } = command;
  const [folder] = command.values('-t --target-directory');
  const isAlone = program === 'ln' && operands.length === 1;
  const sources = folder !== undefined || isAlone ? operands : operands.slice(0, -1);
  const target = folder ?? (isAlone ? '.' : (operands.at(-1) ?? ANYTHING));
  if (program === 'rsync' && operands.some((operand) => /^[^/]*:/.test(operand))) {
    command.does('publish');
    return;
  }
  command.use('searches', sources);
  findings.writes(target);
  // The target may be a folder.
  if (!/\.\w+$/.test(posix.basename(target).slice(1)) || sources.length > 1) {
    for (const source of sources) if (isKnown(source)) findings.writes(`${target}/${posix.basename(source)}`);
  }
  if (program === 'mv') command.use('writes', sources);
  // Moving a file to where it is lost deletes it.
  if (program === 'mv' && !findings.isInProject(target) && sources.some((one) => findings.isInProject(one)))
    command.does('destroy');
  // Later words could reach anything through a link, under a name that looks harmless.
  if (program === 'ln' || command.has('-s -l --symbolic-link --link')) {
    command.does('edit');
    for (const source of sources) {
      findings.writes(source.startsWith('/') || source.startsWith('~') ? source : `${posix.dirname(target)}/${source}`);
      if (!findings.isInProject(target)) findings.add('system', 'outside', target);
    }
  }
}

function archives(command: Command): void {
  const [mode = ''] = command.words.slice(1);
  const isList = command.program === 'tar' ? /^(-?[zjJv]*t[zjJv]*f|--list)$/.test(mode) : /^-[lt]$/.test(mode);
  if (!isList) command.does('unknown');
  for (const operand of command.operands) command.findings[isList ? 'reads' : 'searches'](operand);
}

export const FILE_TOOLS: Table = {
  'stat|du|df|lsattr|getfacl|eza|exa|lsd|tokei|cloc|scc|mdls|namei': LOOKS,
  'cloc|scc': { options: { writes: '-o --out --output --report-file', code: '--extract-with' } },
  ls: {
    judge: (command) =>
      command.options.every(({ name }) => /^-[1dtr]$/.test(name)) ? listsFiles(command, command.operands) : undefined,
  },
  tree: { ...LOOKS, options: { text: '-I -P -L', writes: '-o', edit: '-R' } },
  file: { ...LOOKS, options: { edit: '-C --compile', reads: '-f --files-from' } },
  'md5|md5sum|sha1sum|sha256sum|sha512sum|shasum|b2sum|cksum': LOOKS,
  find: { wordOptions: true, judge: find },
  'fd|fdfind': {
    options: { text: '-e --extension -t --type -d --max-depth -E --exclude', unknown: '-x -X --exec --exec-batch' },
    judge(command) {
      const start = command.words.findIndex((word) => /^(-[xX]|--exec(-batch)?)$/.test(word));
      if (start > 0) command.runs([...command.words.slice(start + 1), FILES]);
      else listsFiles(command, command.operands.slice(1));
    },
  },
  mktemp: {
    options: { creates: '-p --tmpdir', text: '-t --suffix' },
    judge(command) {
      command.use('creates', command.operands);
      if (command.operands.length === 0 && !command.has('-p --tmpdir')) command.shell.prints = `/tmp/${TOKEN}`;
    },
  },

  'mkdir|touch': { does: 'read', operands: 'creates', options: { text: '-m --mode -d --date -t -r --reference' } },
  tee: { does: 'read', operands: 'writes' },
  'cp|mv|ln|install': { options: { text: '-t --target-directory -S --suffix -m --mode' }, judge: transfers },
  install: { options: { code: '--strip-program', system: '-o -g -d' } },
  rsync: {
    options: {
      text: '--exclude --include',
      line: '-e --rsh',
      destroy: '--delete --delete-after --delete-before --delete-excluded --remove-source-files',
      writes: '--log-file',
    },
    does: 'unknown',
    judge: transfers,
  },
  chmod: {
    judge(command) {
      const [mode = '', ...files] = command.operands;
      command.does(/s|^[2-7]\d{3}$/.test(mode) && !mode.includes('.') ? 'system' : 'edit');
      command.use('writes', command.options.some(({ name }) => /^-[rwx]$/.test(name)) ? command.operands : files);
    },
  },
  'gzip|gunzip|bzip2|bunzip2|xz|unxz|zstd|dos2unix': {
    judge: (command) =>
      command.use(
        command.has('-c --stdout -l -t') && command.program !== 'dos2unix' ? 'reads' : 'writes',
        command.operands,
      ),
    options: { writes: '-o', reads: '-S' },
  },
  'tar|unzip': {
    options: {
      code: '-I -F --use-compress-program --to-command --checkpoint-action --info-script --rsh-command',
      writes: '-C --directory -d --index-file',
      destroy: '--remove-files --delete',
    },
    judge: archives,
  },
  zip: { does: 'unknown', operands: 'searches' },
  patch: { judge: appliesPatch },

  'rm|rmdir|unlink|shred|trash|trash-put|srm': {
    does: 'read',
    judge: (command) => command.use('deletes', command.operands.length > 0 ? command.operands : [ANYTHING]),
  },
  'truncate|dd|wipefs': { does: 'destroy', operands: 'writes', options: { text: '-s --size' } },
  'chown|chgrp|chattr|setfacl|chflags|mknod|mkfifo': 'system',
};
