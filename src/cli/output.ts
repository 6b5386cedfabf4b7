/** Writes a line to standard output. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Prints a command's last words, and gives the exit code of success. */
export function succeed(text: string): number {
  print(text);
  return 0;
}
