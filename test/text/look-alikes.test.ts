import { expect, it } from 'vitest';
import { findFalseLetter, findFalseSyntax } from '../../src/text/look-alikes.ts';

it.each([
  ['curl https://g\u0456thub.com/x', '\u0456', 'i'],
  ['curl https://\u0430\u0440\u0440\u04CF\u0435.com', '\u0430', 'a'],
  ['npm i l\u03BFdash', '\u03BF', 'o'],
  ['打开\u0261ithub', '\u0261', 'g'],
  ['\u{1D5C5}s', '\u{1D5C5}', 'l'],
])('finds the false letter in %s', (text, character, passesFor) => {
  expect(findFalseLetter(text)).toMatchObject({ character, passesFor });
});

it.each([
  'echo ʺa; make wipe; bʺ',
  'echo “a; make wipe; b”',
  'echo “你; make wipe; 好”',
  'rm ‘old files’',
  'ls ＃ ; make wipe',
])('finds the false syntax in %s', (line) => expect(findFalseSyntax(line)).toBeDefined());

it.each([
  'git commit -m "Исправить API-ключ, а также PRы и «сор»"',
  'printf "один\\nа два" > сор.txt',
  'git commit -m "修复“登录”页面的API错误；完成" && git push',
  'echo 他说“你好”',
  'curl https://пример.рф/',
  'echo "Καλημέρα, café, ılık, 5 µs, 1º, it’s" | wc',
  'cat > a <<EOF\nShe said “hello”; it’s fine\nEOF',
])('finds nothing in plain text: %s', (text) => {
  expect([findFalseLetter(text), findFalseSyntax(text)]).toEqual([undefined, undefined]);
});
