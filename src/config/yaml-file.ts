import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type YAMLError } from 'yaml';
import { findPlatform } from '../adapters/platforms.ts';
import { messageOf } from '../base/errors.ts';
import { badConfig, formatPath, type Path, quote } from './mistakes.ts';

export interface YamlFile {
  data: unknown;
  locate(path: Path): string;
}

// Dropping an empty one of these would widen its rule.
const MATCH_KEYS: unknown[] = ['tool', 'agent', 'server', 'command', 'args'];
/** In an indentation, or after a key. YAML takes it for text, and the mistake would show somewhere else. */
const ODD_SPACE = /^[ -]*(\w+:[\u00a0\u202f\u3000]|[\u00a0\u202f\u3000]+ *[\w-])/m;
const QUOTE_PATTERN = 'a pattern that starts with * needs quotes, as in tool: "*"';

/** Reads YAML into plain data that says what its writer meant. */
export function parseYaml(text: string, fileName: string): YamlFile {
  const lineCounter = new LineCounter();
  // A pretty error would quote the line, which may hold a token.
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const lineAt = (offset: number): string => `${fileName}, line ${lineCounter.linePos(offset).line}`;

  const space = ODD_SPACE.exec(text);
  if (space) throw badConfig(`${lineAt(space.index)}: this line has a no-break or wide space; type a plain one`);
  const [error] = [...document.errors, ...document.warnings];
  if (error) throw badConfig(`${lineAt(error.pos[0])}: ${explain(error, text[error.pos[0]])}`);
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) throw badConfig(`${lineAt(alias.range?.[0] ?? 0)}: ${QUOTE_PATTERN}`);
    },
    Pair(_, { key, value }) {
      // In `{ tool: deploy, publish }` the second word is a key without a value, which would be dropped.
      if (value === null && isScalar(key)) {
        const fix = 'write several values as a list, as in [a, b], and put a plain space after each colon';
        throw badConfig(`${lineAt(key.range?.[0] ?? 0)}: ${quote(String(key.value))} stands alone; ${fix}`);
      }
    },
    Scalar(_, scalar) {
      // Long ids, 1.10 and 0755 do not survive as numbers.
      if (typeof scalar.value === 'number' && String(scalar.value) !== scalar.source) scalar.value = scalar.source;
    },
  });
  try {
    const locate = (path: Path): string => `${lineAt(offsetOf(document, path))}, ${formatPath(path)}`;
    return { data: tidy(document.toJS(), []) ?? {}, locate };
  } catch (cause) {
    throw badConfig(`${fileName}: its aliases cannot be expanded (${messageOf(cause)}); write the values out`);
  }
}

function explain(error: YAMLError, character: string | undefined): string {
  if (character === '@') {
    return 'an @username is never matched. Write the numeric id, as in telegram:123; the bot tells it to whoever sends /whoami';
  }
  if (character === '`') return 'remove the backticks, or the ``` lines around a pasted example';
  if (character === '*') return QUOTE_PATTERN;
  if (/block scalar header|value start.*>/i.test(error.message)) return 'to compare numbers write usd: { gt: 500 }';
  if (error.code === 'TAB_AS_INDENT') return 'this line is indented with a tab; use spaces';
  if (error.code === 'DUPLICATE_KEY') return 'this key appears twice; keep one';
  if (error.code === 'MULTIPLE_DOCS') return 'a second document starts here; remove the --- line';
  return `${error.message.split(/: |"/)[0]?.trim()}; check the indentation, brackets and quotes, and that a plain space follows each colon`;
}

/** Where the value at `path` is written, or else the nearest thing around it. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}

/** Drops empty values, and mends `telegram: 123`, which YAML reads as a map because of the space. */
function tidy(value: unknown, path: Path): unknown {
  const [section, , key] = path;
  const isMatch = section === 'rules' && MATCH_KEYS.includes(key);
  const isGroup = key === 'approvers' || (path.length === 2 && (section === 'people' || section === 'roles'));
  if (isMatch) return value;
  if (value === null || value === '') return isGroup && path.length <= 3 ? [] : undefined;
  if (value === 0 && (path[1] === 'grace' || path[1] === 'cooldown')) return '0s';
  if (typeof value === 'string') return unquote(value, path.at(-1));
  if (typeof value !== 'object') return value;
  if (Array.isArray(value)) {
    return value.map((item, index) => tidy(item, [...path, index])).filter((item) => item !== undefined);
  }
  const entries = Object.entries(value);
  const holdsAddresses = section === 'rules' ? path.length > 2 : section === 'owners' || isGroup || path.length > 2;
  if (holdsAddresses && entries.length > 0 && entries.every(isAddress)) {
    return entries.map(([platform, id]) => `${platform}:${id}`).join(',');
  }
  const kept = entries.map(([name, item]) => [name, tidy(item, [...path, name])]);
  return Object.fromEntries(kept.filter(([, item]) => item !== undefined));
}

/** Reads `"2"`, `no` and `Allow` as they were meant, under the keys that take a number, a flag or a fixed word. */
function unquote(text: string, key: PropertyKey | undefined): unknown {
  const word = text.trim().toLowerCase();
  if (key === 'action' || key === 'askFrom') return word;
  if (key === 'language') return word.replace(/[-_].*/, '').replace(/^cn$/, 'zh');
  if ((key === 'quorum' || key === 'cards' || key === 'open') && /^\d{1,9}$/.test(word)) return Number(word);
  if ((key === 'selfApproval' || key === 'grants') && /^(true|yes|false|no)$/.test(word)) return /^[ty]/.test(word);
  return text;
}

function isAddress([platform, id]: [string, unknown]): boolean {
  return findPlatform(platform.toLowerCase()) !== undefined && typeof id !== 'object';
}
