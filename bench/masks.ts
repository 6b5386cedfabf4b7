// How often masking hides too little or too much, on real files: npm run bench -- masks [FOLDER…]
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { findSecrets, maskSecrets } from '../src/text/mask.ts';

const FOLDERS = ['node_modules', '/usr/bin', '/usr/sbin', '/usr/lib/python3', '/usr/share', '/etc/init.d'];
const SOURCE = /\.(?:[cm]?js|ts|py|sh|pl|pm|rb|php|sql|ya?ml|toml|json|ini|conf|md)$/;
const FILES_PER_FOLDER = 3000;
const LARGEST_FILE = 100_000;

/** Each is planted with `§` replaced by a secret. Lines after the first go to another place in the file. */
const PLANTS = [
  ['DB_PASSWORD=§', 'mysql -p"$DB_PASSWORD"'],
  ['export API_KEY="§" && curl -H "X-Key: $API_KEY" example.com'],
  ["const clientSecret = '§';", 'connect(clientSecret);'],
  ['password = "§"', 'subprocess.run(["login", password])'],
  ['  "access_token": "§",'],
  ['  admin_password: §'],
  ["define( 'DB_PASSWORD', '§' );"],
  ["alter user app with password '§';"],
  ['DATABASE_URL=postgres://app:§@db/shop'],
  ['deploy --token § --force'],
];

const digestOf = (text: string): Buffer => createHash('sha256').update(text).digest();

/** One that a program would make, and two that a person would. */
function secretsFor(seed: Buffer): string[] {
  return [`k${seed.toString('base64url').slice(0, 31)}`, `Tr0ub$4dor${seed[0]}`, `sunflower${seed[1]}`];
}

function* filesIn(folder: string): Generator<[path: string, text: string]> {
  if (!statSync(folder, { throwIfNoEntry: false })) return;
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && (SOURCE.test(entry.name) || !entry.name.includes('.')))
    .map((entry) => join(entry.parentPath, entry.name))
    .map((path) => [digestOf(path).toString('hex'), path] as const)
    .sort();
  let left = FILES_PER_FOLDER;
  for (const [, path] of paths) {
    if (statSync(path).size > LARGEST_FILE) continue;
    const text = readFileSync(path, 'utf8');
    if (!SOURCE.test(path) && !text.startsWith('#!')) continue;
    yield [path, text];
    if (--left === 0) return;
  }
}

export function run(folders: string[]): void {
  const count = { files: 0, masked: 0, planted: 0, leaked: 0 };
  for (const folder of folders.length > 0 ? folders : FOLDERS) {
    for (const [path, text] of filesIn(folder)) {
      count.files++;
      const [first] = findSecrets(text);
      if (first) {
        count.masked++;
        console.log(
          `masked  ${path}: ${JSON.stringify(text.slice(Math.max(0, first[0] - 40), first[1]).slice(0, 90))}`,
        );
      }
      const seed = digestOf(path);
      for (const [index, secret] of secretsFor(seed).entries()) {
        const plant = PLANTS[seed.readUInt16BE(index * 2) % PLANTS.length] ?? [];
        const lines = text.split('\n');
        for (const [part, line] of plant.entries()) {
          lines.splice(
            seed.readUInt32BE(8 + index * 8 + part * 4) % (lines.length + 1),
            0,
            line.split('§').join(secret),
          );
        }
        count.planted++;
        const shown = maskSecrets(lines.join('\n'));
        const tail = secret.slice(-6);
        if (shown.split(tail).length <= text.split(tail).length) continue;
        count.leaked++;
        console.log(`leaked  ${path}: ${plant[0]} with ${secret}`);
      }
    }
  }
  const share = ((100 * count.masked) / count.files).toFixed(2);
  console.log(`Untouched files with a mask: ${count.masked} of ${count.files} (${share}%)`);
  console.log(`Planted secrets that leaked: ${count.leaked} of ${count.planted}`);
}
