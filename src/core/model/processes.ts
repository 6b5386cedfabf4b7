import type { Collection, Lock, Reader, Store } from './store-port.ts';

/** The processes that use this store. Each holds a lock for as long as it lives. */
export const PROCESSES: Collection<string> = { name: 'process' };

/** Resolves to undefined while that process lives. */
export function lockProcess(store: Pick<Store, 'lock'>, process: string): Promise<Lock | undefined> {
  return store.lock(`process-${process}`, { once: true });
}

export async function anyProcessRuns(reader: Reader, locks: Pick<Store, 'lock'>): Promise<boolean> {
  for (const process of await reader.documents(PROCESSES)) {
    const lock = await lockProcess(locks, process);
    if (!lock) return true;
    await lock.release();
  }
  return false;
}
