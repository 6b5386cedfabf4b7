import type { Range } from '../policy/arguments.ts';
import { prefixWords } from '../policy/prefix.ts';
import type { Rule } from '../policy/types.ts';
import type { Reader } from './directory.ts';
import { type Fail, quote } from './mistakes.ts';
import { misspelling, type Place, readings } from './patterns.ts';
import type { WrittenRule } from './schema.ts';

/** Which calls a rule is about. A part that could never match is refused. */
export function readMatch(rule: WrittenRule, reader: Reader): Rule['match'] {
  const read = (patterns: string[], place: Place, fail: Fail): string[] =>
    patterns.flatMap((pattern) => {
      const problem = misspelling(pattern, place);
      if (problem) fail(problem);
      return rule.action === 'allow' ? pattern : readings(pattern, place);
    });
  const [tool, agent, server] = (['tool', 'agent', 'server'] as const).map(
    (key) => rule[key] && read(rule[key], 'name', reader.at(key)),
  );

  const command = rule.command && read(rule.command, 'command', reader.at('command'));
  const line = command?.find((text) => !prefixWords(text));
  if (line) {
    const fix = 'write the first words of one command, with no pipe, redirection or variable assignment';
    reader.at('command')(`${quote(line)} could never match; ${fix}`);
  }

  const tests = Object.entries(rule.args ?? {}).map(([name, test]) => {
    const fail = reader.at('args', name);
    read([name], 'name', fail);
    return [name, Array.isArray(test) ? read(test, 'argument', fail) : checkRange(test, fail)];
  });
  return { tool, agent, server, command, does: rule.does, args: rule.args && Object.fromEntries(tests) };
}

function checkRange(range: Range, fail: Fail): Range {
  if (Object.values(range).every((bound) => bound === undefined)) fail('is empty; fill it in or remove it');
  const { gt = -Infinity, gte = -Infinity, lt = Infinity, lte = Infinity } = range;
  if (gt >= Math.min(lt, lte) || gte >= lt || gte > lte) {
    fail('no number is within these bounds; for those outside a range write two rules');
  }
  return range;
}
