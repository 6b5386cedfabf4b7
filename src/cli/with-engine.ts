import type { Engine } from '../core/engine.ts';
import { Service } from '../library/index.ts';
import { findStore } from './audit/find-store.ts';

/** The service is never started: a running daemon learns of a change from the audit. */
export async function withEngine<T>(step: (engine: Engine) => Promise<T>): Promise<T> {
  const service = await Service.open(findStore());
  return step(service.engine).finally(() => service.close());
}

/** Prints a command's result, and gives its exit code. */
export function say(text: string): number {
  process.stdout.write(`${text}\n`);
  return 0;
}
