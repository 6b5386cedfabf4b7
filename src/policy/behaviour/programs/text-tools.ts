// Programs that print, search and reshape text.

import type { Command } from '../command.ts';
import type { Table } from '../table.ts';
import { ANYTHING, FILES, isKnown, NUMBER, TOKEN } from '../values.ts';
import { LOOKS, listsFiles } from './common.ts';

/** A search for these over a whole project prints lines of its `.env`, even if no door has looked. */
const SEEKS_SECRETS =
  /(?<![a-z])(KEY|SECRET|TOKEN|PASSWORD|DATABASE_URL)(?![a-z])|^(password|secret|api_?key)=?$|\bsk-|AKIA|ghp_|xox[bp]/;

// In sed, a bracket expression may hold the delimiter.
const SED_BRACKET = String.raw`\[\^?\]?(?:\[:\w+:\]|[^\]\[\n])*\]`;
const SED_ADDRESS = String.raw`(?:[\d${NUMBER}$~+]+|/(?:\\.|${SED_BRACKET}|[^/\\\[\n])*/I?)`;
const SED_SUBSTITUTE = String.raw`s([^\w\s\\\[])(?:\\.|${SED_BRACKET}|(?!\1)[^\\\[\n])*\1(?:\\[\s\S]|(?!\1)[^\\\n])*\1[gpiImM\d]*`;
/** One command that neither writes, reads nor runs anything. */
const SED_STEP = new RegExp(
  String.raw`[\s;]*(?:${SED_ADDRESS}(?: *, *${SED_ADDRESS})? *)?(?:! *)?(?:\{|[aic][ \\](?:\\[\s\S]|[^\\\n])*|(?:[pPdDqQnNhHgGxl=}]|[:btT] *\w*|${SED_SUBSTITUTE})(?= *(?:[;\n}]|$)))[\s;]*`,
  'gy',
);

/** The script of `sed`, `awk` or `jq`, or a search's pattern, is the first operand unless an option gives it. */
function split(command: Command, options: string): { scripts: string[]; files: string[] } {
  const isGiven = command.has(options);
  const [first = '', ...rest] = command.operands;
  return isGiven ? { scripts: command.values(options), files: command.operands } : { scripts: [first], files: rest };
}

/** Given no file, it passes on some of the lines that it gets. */
function filters(command: Command, files = command.operands): void {
  command.use('reads', files);
  if (files.length === 0 && command.shell.input.endsWith(FILES) && !command.has('-c -o -n')) {
    listsFiles(command, [command.shell.input]);
  }
}

function search(command: Command): void {
  const { program, findings } = command;
  const { scripts, files } = split(command, '-e --regexp -f --file --files');
  const isGrep = program.endsWith('grep');
  const descends = !isGrep || command.has('-r -R --recursive --dereference-recursive -d --directories');
  const globs = command.values('-g --glob --iglob --include').filter((glob) => !glob.startsWith('!'));
  if (command.has('--files')) listsFiles(command, files);
  else if (!descends || (!isGrep && files.length === 0 && command.shell.input !== ANYTHING)) filters(command, files);
  else command.use('searches', files.length > 0 ? files : ['.']);
  for (const glob of globs) for (const one of glob.split(/[{,}]/)) findings.mentions(one);
  if (command.has('-l --files-with-matches')) listsFiles(command, files);
  if (command.has('-l --files-with-matches --files')) return;
  const seesHidden = isGrep ? descends : command.has('-u --unrestricted --no-ignore --hidden');
  const isWhole = globs.length === 0 && files.every((file) => findings.pathsOf(file).includes(findings.places.project));
  if (seesHidden && isWhole && scripts.some((pattern) => SEEKS_SECRETS.test(pattern))) command.does('secret');
}

function sed(command: Command): void {
  const inPlace = command.options.find(({ name }) => /^(-i|-I|--in-place)$/.test(name));
  // BSD's -i takes a suffix, which is mostly empty.
  if (inPlace && command.operands[0] === '') command.operands.shift();
  const { scripts, files } = split(command, '-e --expression');
  const acting = scripts.find(
    (script) => script.includes(ANYTHING) || script.includes(FILES) || script.replace(SED_STEP, '') !== '',
  );
  if (acting !== undefined) {
    command.findings.surprise('code', 'option', acting);
    command.runsCode([acting]);
  }
  if (inPlace?.word.includes('/')) command.findings.giveUp(inPlace.word);
  command.use(inPlace ? 'writes' : 'reads', files);
}

function awk(command: Command): void {
  const { scripts, files } = split(command, '-f --file');
  const [program = ''] = scripts;
  const bare = program.replace(/"(?:\\.|[^"\\\n])*"/g, '""');
  // A quote inside a pattern or a comment starts no string, so with either we cannot tell strings from code.
  const statements =
    /[/#]/.test(bare) && /"/.test(program) ? [program] : bare.split(bare.includes('/') ? '\0' : /[;}]/);
  const redirects = statements.some((one) => one.includes('print') && /[>|]/.test(one.slice(one.indexOf('print'))));
  if (/ENVIRON/.test(program)) command.does('secret');
  if (
    redirects ||
    /system|getline|ARG[VC]|SYMTAB|@\w|\\\n/.test(program) ||
    program.includes(ANYTHING) ||
    program.includes(FILES)
  ) {
    command.findings.surprise('code', 'option', program);
    command.runsCode([program]);
  }
  command.use('reads', files);
}

function jq(command: Command): void {
  const { words } = command;
  // `--arg name value` takes two words.
  const values = words.filter((_, index) => /^--arg(json)?$/.test(words[index - 2] ?? ''));
  const operands = [...command.operands];
  for (const value of values) if (operands.includes(value)) operands.splice(operands.indexOf(value), 1);
  const [filter = '', ...files] = operands;
  if (/(?<![.\w"$-])(str)?env\b(?!:)|\$ENV|\bload\w*\(|\b(import|include) *"/.test(filter)) command.does('secret');
  if (filter.includes(ANYTHING)) command.findings.giveUp(filter);
  // Given only a file, yq prints it.
  if (command.program === 'yq' && files.length === 0) command.findings.mentions(filter);
  command.use(command.has('-i --inplace --in-place') ? 'writes' : 'reads', files);
}

/** A second operand is a file to write. */
function writesSecond(command: Command): void {
  const [input, ...outputs] = command.operands;
  filters(command, input === undefined ? [] : [input]);
  const isSeveral = command.findings.part.globs?.includes(input ?? '') || !isKnown(input ?? '');
  for (const output of isSeveral ? command.operands : outputs) {
    command.findings.surprise('edit', 'option', output);
    command.findings.writes(output);
  }
}

export const TEXT_TOOLS: Table = {
  'cat|tac|nl|rev|od|hexdump|strings|fold|fmt|expand|unexpand|column|paste|join|comm|cmp|zcat|bzcat|xzcat|numfmt|tsort|pr':
    'read',
  'nm|objdump|readelf|otool|size|c++filt|identify|pdfinfo|ffprobe|zipinfo|cut': 'read',
  'cut|paste|column|join': { options: { text: '-d -f -c -s -t' } },
  'paste|cut': { options: { flag: '-s' } },
  column: { options: { flag: '-t' } },
  'tr|bc': LOOKS,
  wc: {
    ...LOOKS,
    options: { reads: '--files0-from' },
    judge: ({ shell, operands }) => Object.assign(shell, { prints: operands.length > 0 ? ANYTHING : NUMBER }),
  },
  date: {
    options: { system: '-s --set', text: '-d --date -r -v', reads: '-f --file' },
    judge(command) {
      if (command.operands.some((operand) => !operand.startsWith('+')) && !command.has('-j')) command.does('system');
      if (/^\+(%[YmdHMSFTs]|[_:T-](?=%))+$/.test(command.operands[0] ?? '') && command.operands[0]?.[1] === '%')
        command.shell.prints = command.operands[0] === '+%s' ? NUMBER : TOKEN;
    },
  },
  'head|tail': {
    options: { text: '--lines --bytes' },
    judge: (command) =>
      filters(
        command,
        command.operands.filter((word) => !/^[+\d]+$/.test(word)),
      ),
  },
  sort: {
    options: { text: '-k -t -S --key', writes: '-o --output -T', code: '--compress-program', reads: '--files0-from' },
    judge: filters,
  },
  'shuf|base64|base32|iconv': { does: 'read', options: { writes: '-o --output' } },
  uniq: { options: { text: '-f -s -w' }, judge: writesSecond },
  xxd: { options: { text: '-l -s -c -g' }, judge: writesSecond },
  'less|more|bat|batcat': {
    does: 'read',
    options: { writes: '-o -O --log-file', code: '--pager' },
    judge: (command) =>
      command.operands.some((word) => word.startsWith('+')) ? command.does('code') : filters(command),
  },
  'diff|colordiff': { does: 'read', operands: 'searches', options: { text: '-x --exclude -I -L --label' } },
  'grep|egrep|fgrep|zgrep|ggrep|rg': {
    options: {
      text: '-e --regexp -A -B -C -m --max-count --include --exclude --exclude-dir',
      reads: '-f --file',
      flag: '--files',
    },
    judge: search,
  },
  rg: {
    options: {
      text: '-g --glob --iglob -t --type -T --type-not -r --replace -M -j --max-depth --sort',
      code: '--pre --hostname-bin',
    },
  },
  'ag|ack': { options: { code: '--pager --output --ackrc' }, judge: search },
  'ast-grep': { options: { text: '-p --pattern -l --lang -r --rewrite', unknown: '-U --update-all -i --interactive' } },
  'ast-grep run|scan': { does: 'read', operands: 'searches' },
  'sed|gsed': { options: { text: '-e --expression', edit: '-i -I --in-place', code: '-f --file' }, judge: sed },
  'awk|gawk|mawk|nawk': {
    options: {
      text: '-F -v',
      code: '-f --file -e --source -i --include -l --load -E --exec -o -p -d -D -W --profile --pretty-print --dump-variables --debug',
    },
    judge: awk,
  },
  'jq|gojq|yq': { options: { text: '--arg --argjson --indent', code: '-f --from-file' }, judge: jq },
  yq: { options: { edit: '-i --inplace --in-place -s --split-exp', text: '-o -p' } },
  'yq e|eval|ea|eval-all': { options: { edit: '-i --inplace' }, judge: jq },
  xmllint: { does: 'read', options: { writes: '-o --output', text: '--xpath', code: '--shell' } },
  'vi|vim|nvim|ex|ed|nano|emacs': 'code',
};
