import { parseArgs } from 'node:util';

export interface Options {
  operands: string[];
  /** The operands after `--`, if there is one. */
  afterDashes?: string[];
  /** Names are written without dashes: `has('f', 'force')`. */
  has(...names: string[]): boolean;
  /** Each value given under these names, in order. */
  values(...names: string[]): string[];
  value(...names: string[]): string | undefined;
}

/** Reads a command's arguments the common way. `valued` names the options that take the next word. */
export function optionsOf(args: string[], valued: string[] = []): Options {
  const options = Object.fromEntries(
    valued.map((name) => [name, { type: 'string' as const, ...(name.length === 1 && { short: name }) }]),
  );
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const given = (names: string[]): { value?: string }[] =>
    tokens.flatMap((token) => (token.kind === 'option' && names.includes(token.name) ? token : []));
  const values = (...names: string[]): string[] => given(names).flatMap(({ value }) => value?.replace(/^=/, '') ?? []);
  const dashes = tokens.find((token) => token.kind === 'option-terminator');
  return {
    operands: positionals,
    afterDashes: dashes && args.slice(dashes.index + 1),
    has: (...names) => given(names).length > 0,
    values,
    value: (...names) => values(...names).at(-1),
  };
}
