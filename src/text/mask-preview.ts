import type { Preview } from '../base/preview.ts';
import { maskSecrets } from './mask.ts';

const OUR_OWN_WORDS = new Set(['kind', 'change']);

/** A copy with the secrets masked in each text that came from a file, a repository or a caller. */
export function maskPreview(preview: Preview): Preview {
  return JSON.parse(JSON.stringify(preview), (key, value: unknown) => {
    if (typeof value !== 'string' || OUR_OWN_WORDS.has(key) || key === 'seal') return value;
    return key === 'patch' ? maskPatch(value) : maskSecrets(value);
  });
}

/** The signs are taken off first: with one in front, a line of a key or an assignment would not be recognised. */
function maskPatch(patch: string): string {
  const lines = patch.split('\n');
  const masked = maskSecrets(lines.map((line) => line.slice(1)).join('\n')).split('\n');
  if (masked.length !== lines.length) return maskSecrets(patch);
  return lines.map((line, index) => line.slice(0, 1) + masked[index]).join('\n');
}
