// What is wrong with the stored data itself. Trying again does not mend it.

export const RESTORE = 'Restore a backup.';

/** The rows that a process has found unreadable. Each is left out of what it reads, so that it stops no other. */
export class BadRows {
  readonly #names = new Set<string>();
  onFound?: (problem: string) => void;

  get problem(): string | undefined {
    const [first] = this.#names;
    if (first === undefined) return undefined;
    const more = this.#names.size > 1 ? ` and ${this.#names.size - 1} more` : '';
    return `The store is damaged: ${first}${more} cannot be read. ${RESTORE}`;
  }

  /** The rows that can be decoded. */
  decode<Row, T>(rows: Row[], decode: (row: Row) => T, nameOf: (row: Row) => string): T[] {
    const decoded: T[] = [];
    for (const row of rows) {
      try {
        decoded.push(decode(row));
      } catch {
        this.#add(nameOf(row));
      }
    }
    return decoded;
  }

  #add(name: string): void {
    if (this.#names.has(name)) return;
    this.#names.add(name);
    this.onFound?.(`The store is damaged: ${name} cannot be read, and is left out. ${RESTORE}`);
  }
}
