import { commandWords } from '../../command-words.ts';

export const FAILED = 'The countersign hook failed';
const OUR_PROGRAM = /(^|[\\/])countersign(@[^\\/]*|\.(cmd|exe|ps1)|[\\/]dist[\\/]cli[\\/]bin\.cjs)?$/;

/**
 * Tells our hook lines from those of other tools, which may take the very same arguments. A line is ours if it starts
 * countersign by name, or starts the same program as a line that bears our message, or as the one being installed.
 */
export function recogniser(agent: string, lines: string[], installing = ''): (line: string) => boolean {
  const signed = [installing, ...lines.filter((line) => line.includes(FAILED))];
  const known = new Set(signed.map((line) => programOf(line, agent)?.join(' ')));
  return (line) => {
    const program = programOf(line, agent);
    return program !== undefined && (OUR_PROGRAM.test(program.at(-1) ?? '') || known.has(program.join(' ')));
  };
}

/** The words before `hook <agent>` in the line's first command that is no test. */
function programOf(line: string, agent: string): string[] | undefined {
  const words = commandWords(line.replaceAll(/\\(?=[\w.])/g, '/')).find(([name]) => name !== '[') ?? [];
  const end = words.findIndex((word, index) => word === 'hook' && words[index + 1] === agent);
  return end > 0 ? words.slice(0, end) : undefined;
}
