import { setFlagsFromString } from 'node:v8';

/** `countersign serve`: runs the daemon until it is told to stop. */
export async function serve({ pairing }: { pairing: boolean }): Promise<number> {
  // Loading modules looks like heavy work to V8, which would grow its young heap by 15 MB that an idle daemon never uses.
  setFlagsFromString('--semi-space-growth-factor=1');
  const { runDaemon } = await import('../serve/process.ts');
  return runDaemon(pairing, () => setFlagsFromString('--semi-space-growth-factor=2'));
}
