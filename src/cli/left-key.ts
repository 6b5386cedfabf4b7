import { existsSync } from 'node:fs';
import { digestKeyFile } from '../library/digest-keys.ts';
import { print } from './output.ts';

/** A copy of the store must not hold the key, and yet needs it. */
export function tellOfLeftKey(dataDir: string): void {
  const file = digestKeyFile(dataDir);
  if (!existsSync(file)) return;
  print(
    `${file} is not in the copy. Put it in each data folder that uses the copy, or open calls that hold a secret cannot run.`,
  );
}
