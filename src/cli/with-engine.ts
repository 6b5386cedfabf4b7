import type { Engine } from '../core/engine.ts';
import { Service } from '../library/index.ts';
import { readStore } from '../store/index.ts';
import { findStore } from './find-store.ts';

/** The service is never started: a running daemon learns of a change from the audit. */
export async function withEngine<T>(step: (engine: Engine) => Promise<T>): Promise<T> {
  const location = findStore();
  // Opening would make a store where there is none. Reading says where it looked.
  await readStore(location, (reader) => reader.head());
  const service = await Service.open(location);
  return step(service.engine).finally(() => service.close());
}
