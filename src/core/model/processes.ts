import type { Collection, Lock, Store } from './store-port.ts';

/** The processes that use this store. Each holds a lock for as long as it lives. */
export const PROCESSES: Collection<string> = { name: 'process' };

/** Resolves to undefined while that process lives. */
export function lockProcess(store: Pick<Store, 'lock'>, process: string): Promise<Lock | undefined> {
  return store.lock(`process-${process}`, { once: true });
}
