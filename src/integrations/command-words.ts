const PIECE =
  /'([^']*)'?|"((?:[^"\\]+|\\[\s\S])*)"?|\\([\s\S])|([;&|\n()`])|(\d?>[>&|]*)|([\s<])|([^'"\\;&|()`<>\s]+)/g;
const SUBSTITUTION = /\$\(([^()]*)\)|`([^`]*)`/g;

/**
 * The words of each command of a shell line, roughly. This only finds files to bind, and never decides what is allowed:
 * the daemon does that with a real parser, which takes longer to load than a hook may run.
 */
export function commandWords(line: string, options: { withOutputs?: boolean } = {}): string[][] {
  const commands: string[][] = [[]];
  const substituted: string[] = [];
  let word: string | undefined;
  let isOutputFile = false;
  for (const [, single, double, escaped, separator, redirection, gap, plain] of `${line}\n`.matchAll(PIECE)) {
    if (escaped === '\n') continue;
    if (double) for (const [, modern, old] of double.matchAll(SUBSTITUTION)) substituted.push(modern ?? old ?? '');
    if (!separator && !redirection && !gap) {
      word = (word ?? '') + (single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? plain);
      continue;
    }
    if (word !== undefined && (!isOutputFile || options.withOutputs)) commands.at(-1)?.push(word);
    isOutputFile = Boolean(redirection) || (isOutputFile && word === undefined && !separator);
    word = undefined;
    if (separator) commands.push([]);
  }
  return commands
    .filter((words) => words.length > 0)
    .concat(substituted.flatMap((inner) => commandWords(inner, options)));
}
