import fc from 'fast-check';
import { expect, it } from 'vitest';
import { clipForCard, sanitizeForCard } from '../../src/text/sanitize.ts';

it.each([
  ['\x1B[2J\0\r\x7F\x9B', '\\x1B[2J\\x00\\x0D\\x7F\\x9B'],
  ['a\u202Eb\u200B\u00AD\u2028\u2029\u{E0041}', 'a⟨U+202E⟩b⟨U+200B⟩⟨U+00AD⟩⟨U+2028⟩⟨U+2029⟩⟨U+E0041⟩'],
  ['\uDC00\uD800', '⟨U+DC00⟩⟨U+D800⟩'],
  ['a\n\tb 你好 😀 ❤️ é', 'a\n\tb 你好 😀 ❤️ é'],
])('spells out only what could hide or reorder text: %j', (text, shown) => {
  expect(sanitizeForCard(text)).toBe(shown);
});

it('leaves a text within the limit in the head', () => {
  expect(clipForCard('😀😀\x1B', 3)).toEqual({ head: '😀😀\\x1B', omitted: 0, tail: '' });
});

it('keeps whole code points from both ends, and counts the rest', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '😀', '\uD800', '\uDC00', '\x1B', '\u202E'), minLength: 24 });
  fc.assert(
    fc.property(text, fc.nat(11), (original, limit) => {
      const points = [...original];
      expect(clipForCard(original, limit)).toEqual({
        head: sanitizeForCard(points.slice(0, Math.ceil(limit / 2)).join('')),
        omitted: points.length - limit,
        tail: sanitizeForCard(points.slice(points.length - Math.floor(limit / 2)).join('')),
      });
    }),
    { seed: 1 },
  );
});
