// Characters that pass for ASCII ones. Text that is plainly in another script has none.

export interface LookAlike {
  character: string;
  /** The ASCII character that it passes for. */
  passesFor: string;
  /** The word that holds it. */
  word: string;
}

const table = (pairs: string): Map<string, string> =>
  new Map(pairs.split(' ').map((pair) => [pair.slice(0, 1), pair.slice(1)]));

// Cyrillic, Greek, Armenian, then rare Latin letters.
const LETTERS = table(
  'аa сc ԁd еe һh іi јj кk ӏl оo рp ԛq гr ѕs ѵv ԝw хx уy АA ВB СC ЕE НH ІI ЈJ КK МM ОO РP ЅS ТT ХX УY Ӏl ' +
    'αa ϲc ιi ϳj κk οo ρp υu νv χx γy ΑA ΒB ΕE ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT ΧX ΥY ΖZ ' +
    'ցg հh ոn օo զq սu ɑa ɡg ɩi ǀl ᴄc ᴏo ꜱs ᴜu ᴠv ᴡw ᴢz',
);
/** Prose has no use for these. */
const RARE_MARKS = table(`ʺ" ˝" ˮ" ＂" 〃" ʹ' ＇' ꞌ' ˈ' ˋ\` ｀\` ∕/ ⁄/ ․. ǃ! ∣|`);
/** Prose uses these, but a shell does not take them for quotes or for the start of a comment. */
const PROSE_MARKS = table(`“" ”" „" ″" ‘' ’' ʼ' ′' ＃#`);

const NOT_ASCII = /[^\0-\x7F]/;
/** Chinese and Japanese put no blank beside a Latin word, so their letters end one. */
const WORD = /\\[nrt]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Lm}])\p{L}){1,64}/gu;
const QUOTED_OR_NOT = /\\[\s\S]|'[^']*'|"(?:[^"\\]|\\[\s\S])*"|[^'"\\]+/g;
const RARE_MARK = new RegExp(`[${[...RARE_MARKS.keys()].join('')}]`);
const PROSE = `[${[...PROSE_MARKS.keys()].join('')}]`;
/** It seems to shield an operator that comes after it, or it opens an argument in ASCII. */
const FALSE_QUOTE = new RegExp(`(?<![A-Za-z](?=.[a-z]))${PROSE}(?=[^\\n]{0,200}?[;|&>$\`])|(?<=[ =])${PROSE}(?=[!-~])`);

function asciiOf(letter: string): string | undefined {
  const plain = LETTERS.get(letter) ?? letter.normalize('NFKC');
  return /^[A-Za-z]$/.test(plain) && !'ªº'.includes(letter) ? plain : undefined;
}

/** The first letter that makes a word, or the name of a host, read as another. */
export function findFalseLetter(text: string): LookAlike | undefined {
  if (!NOT_ASCII.test(text)) return undefined;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (!NOT_ASCII.test(word)) continue;
    const foreign = [...word].filter((letter) => NOT_ASCII.test(letter));
    const [character = ''] = foreign;
    const passesFor = asciiOf(character);
    if (!passesFor || !foreign.every(asciiOf)) continue;
    const after = text.slice(index + word.length, index + word.length + 3);
    const isHost = /(?:\/\/|@|www\.)$/.test(text.slice(Math.max(0, index - 4), index)) && /^\.[a-z]{2}/.test(after);
    if (isHost || /[A-Za-z]/.test(word) || !LETTERS.has(character)) return { character, passesFor, word };
  }
  return undefined;
}

/** The first character of a shell line that looks like its syntax and is none. */
export function findFalseSyntax(line: string): LookAlike | undefined {
  if (!NOT_ASCII.test(line)) return undefined;
  const markAt = (at: number): LookAlike => {
    const character = line.charAt(at);
    const word = /^\S{1,24}/u.exec(line.slice(at, at + 48))?.[0] ?? character;
    return { character, passesFor: RARE_MARKS.get(character) ?? PROSE_MARKS.get(character) ?? '', word };
  };
  const rare = line.search(RARE_MARK);
  if (rare >= 0) return markAt(rare);
  for (const { 0: stretch, index } of withoutHereDocuments(line).matchAll(QUOTED_OR_NOT)) {
    const at = /^['"\\]/.test(stretch) ? -1 : stretch.search(FALSE_QUOTE);
    if (at >= 0) return markAt(index + at);
  }
  return undefined;
}

/** The line with blanks in place of each here-document's text, which is no shell syntax. */
export function withoutHereDocuments(line: string): string {
  let end: string | undefined;
  const rows = line.split('\n').map((row) => {
    const isText = end !== undefined;
    if (!isText) end = /(?<!<)<<-? ?["']?(\w+)/.exec(row)?.[1];
    else if (row.trim() === end) end = undefined;
    return isText ? ' '.repeat(row.length) : row;
  });
  return rows.join('\n');
}
