const FILE_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/;
const ONE_FILE = /^\*\*\* (?:Add|Update) File: (.+)$/;
const IN_A_LINE = /^(?:cd ([\w./][\w./-]*) && )?apply_?patch <<(['"]?)(\w+)\2\n(\*\*\* Begin Patch\n.*)\n\3$/s;

/** The patch of a shell line that does nothing but hand it, unexpanded, to `apply_patch`. */
export function patchInLine(line: string): { patch: string; folder: string } | undefined {
  const [, folder = '.', quote, end = '', patch] = IN_A_LINE.exec(line.trim()) ?? [];
  if (patch === undefined || patch.split('\n').includes(end) || (!quote && /[$`\\]/.test(patch))) return undefined;
  return { patch, folder };
}

/** Every file that an `apply_patch` text touches. */
export function patchedFiles(patch: string): string[] {
  return patch.split('\n').flatMap((line) => FILE_HEADER.exec(line.trim())?.[1] ?? []);
}

/** The two sides of a patch that adds or updates one file. Any other patch gives undefined, and is shown as it is. */
export function singleFileEdit(patch: string): { path: string; removed: string; added: string } | undefined {
  const [begin, header = '', ...body] = patch.trim().split('\n');
  const path = ONE_FILE.exec(header.trim())?.[1];
  if (begin !== '*** Begin Patch' || body.pop() !== '*** End Patch' || path === undefined) return undefined;
  if (body[0] === '@@') body.shift();
  if (body.some((line) => !/^([ +-]|@@|$)/.test(line) || line.trim().startsWith('***'))) return undefined;
  const without = (sign: string): string =>
    body
      .filter((line) => !line.startsWith(sign))
      .map((line) => (line.startsWith('@@') ? line : line.slice(1)))
      .join('\n');
  return { path, removed: without('+'), added: without('-') };
}
