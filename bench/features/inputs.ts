// Inputs that others wrote: the files of our dependencies.

import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratch } from '../support.ts';

const PACKAGES = fileURLToPath(new URL('../../node_modules', import.meta.url));

function filesNamed(name: string): string[] {
  const files = readdirSync(PACKAGES).map((folder) => join(PACKAGES, folder, name));
  return files.filter(existsSync).map((file) => readFileSync(file, 'utf8'));
}

const READMES = filesNamed('README.md').join('\n');
const SCRIPTS = filesNamed('package.json').flatMap((json) => Object.values<string>(JSON.parse(json).scripts ?? {}));
let serial = 0;

/** Prose with code in it, different each time. */
export function prose(length: number): string {
  const start = (++serial * 7919) % (READMES.length - length);
  return `${serial} ${READMES.slice(start, start + length)}`.slice(0, length).toWellFormed();
}

/** A shell line. It is only ever judged. */
export function script(n: number): string {
  return SCRIPTS[n % SCRIPTS.length] || 'true';
}

/** A transcript of Claude Code with this many commands. */
export function transcript(calls: number): string {
  const file = join(scratch(), 'session.jsonl');
  const rows = Array.from({ length: calls }, (_, n) => [
    {
      type: 'assistant',
      cwd: '/srv/app',
      message: { content: [{ type: 'tool_use', id: `${n}`, name: 'Bash', input: { command: script(n) } }] },
    },
    { type: 'user', message: { content: [{ type: 'tool_result', content: prose(2000) }] } },
  ]);
  writeFileSync(
    file,
    rows
      .flat()
      .map((row) => JSON.stringify(row))
      .join('\n'),
  );
  return file;
}

/** A new folder with this many files. */
export function folderOf(files: number): string {
  const folder = scratch();
  for (let n = 0; n < files; n++) writeFileSync(join(folder, `${n}.md`), prose(100));
  return folder;
}
