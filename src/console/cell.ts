import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that lives outside the components, and redraws those that use it. */
export class Cell<T> {
  #value: T;
  readonly #listeners = new Set<(value: T) => void>();

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set(value: T): void {
    this.#value = value;
    for (const listener of this.#listeners) listener(value);
  }

  listen(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

export function useCell<T>(cell: Cell<T>): T {
  const [, redraw] = useState(cell.value);
  useLayoutEffect(() => {
    redraw(cell.value);
    return cell.listen(redraw);
  }, [cell]);
  return cell.value;
}
