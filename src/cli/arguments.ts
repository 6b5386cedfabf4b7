import { CountersignError } from '../base/errors.ts';

const PLAIN_WORD = /^[\w@%+=:,./-]+$/;
// In first place, a shell would read these as an assignment or as its own syntax, not as a program.
const SPECIAL_FIRST_WORD =
  /=|^%|^(case|coproc|do|done|elif|else|esac|fi|for|function|if|in|select|then|time|until|while)$/;

/** The POSIX shell line that means exactly this argv, with quotes only where they are needed. */
export function quoteArgv(argv: readonly string[]): string {
  return argv
    .map((word, index) => {
      const plain = PLAIN_WORD.test(word) && !(index === 0 && SPECIAL_FIRST_WORD.test(word));
      return plain ? word : `'${word.replaceAll("'", "'\\''")}'`;
    })
    .join(' ');
}

/** The arguments given as `--arg name=value`. Values stay text. */
export function parseArgPairs(pairs: readonly string[]): Record<string, string> {
  const args = new Map<string, string>();
  for (const pair of pairs) {
    const at = pair.indexOf('=');
    if (at < 1) throw new CountersignError('bad-request', 'Write each --arg as name=value, such as --arg env=prod.');
    const name = pair.slice(0, at);
    if (args.has(name)) throw new CountersignError('bad-request', `--arg ${name} is given twice. Give it once.`);
    args.set(name, pair.slice(at + 1));
  }
  return Object.fromEntries(args);
}
