import fc from 'fast-check';
import { expect, it } from 'vitest';
import { countLines, diffTexts, linesOf } from '../../src/text/diff.ts';
import { MASK } from '../../src/text/mask.ts';
import { maskPreview } from '../../src/text/mask-preview.ts';

it('makes a patch that turns the one text into the other', () => {
  const text = fc
    .array(fc.constantFrom('a\n', 'b\n', '-c\n', '@@\n', '\n'), { maxLength: 40 })
    .map((lines) => lines.join(''));
  const patches = (before, after) => {
    const old = linesOf(before);
    const made = [];
    let at = 0;
    for (const line of linesOf(`${diffTexts(before, after, { numbered: true })}`)) {
      if (line[0] === '@') while (at < Number(/-(\d+)/.exec(line)[1]) - 1) made.push(old[at++]);
      if (line[0] === ' ' || line[0] === '-') expect(old[at++]).toBe(line.slice(1));
      if (line[0] === ' ' || line[0] === '+') made.push(line.slice(1));
    }
    expect([...made, ...old.slice(at)]).toEqual(linesOf(after));
  };
  fc.assert(fc.property(text, text, patches), { seed: 1, numRuns: 300 });
});

it('shows a change of the final newline', () => {
  expect(diffTexts('a\n', 'a')).toBe('-a\n+a\n\\ No newline at end of file');
});

it('shows all of two long texts that share nothing', () => {
  const [a, b] = ['a', 'b'].map((word) => Array.from({ length: 5000 }, (_, index) => word + index).join('\n'));
  expect(countLines(diffTexts(a, b))).toEqual({ added: 5000, removed: 5000 });
});

it('never takes two masked lines for the same', () => {
  expect(diffTexts(`A=${MASK}`, `A=${MASK}`, { opaque: MASK })).toBe(`-A=${MASK}\n+A=${MASK}`);
});

it("masks every text of a preview, a patch's context included", () => {
  const secret = 'DB_PASSWORD=Tr0ub4dor3xQ';
  const masked = `DB_PASSWORD=${MASK}`;
  expect(
    maskPreview([
      { kind: 'file', path: 'a', change: 'edited', patch: `@@ -1 +1 @@\n ${secret}\n-${secret}` },
      { kind: 'unmerged', count: 1, names: [secret] },
      { kind: 'line', text: secret },
    ]),
  ).toMatchObject([{ patch: `@@ -1 +1 @@\n ${masked}\n-${masked}` }, { names: [masked] }, { text: masked }]);
});
