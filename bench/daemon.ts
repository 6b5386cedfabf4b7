import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SETTINGS } from './approver.ts';
import { nextMessage, scratch, startScript, stop } from './support.ts';

export interface BenchDaemon {
  url: string;
  key: string;
  /** What a client needs to find it. */
  env: Record<string, string>;
  /** The longest turn of its event loop since this was last called. */
  longestTurnMs(): Promise<number>;
  stop(): Promise<void>;
}

/** The variables of a daemon in this folder, whose YAML it writes. */
export function daemonEnv(dir: string, settings: object = {}): Record<string, string> {
  writeFileSync(join(dir, 'countersign.yaml'), JSON.stringify({ ...SETTINGS, ...settings }));
  return { COUNTERSIGN_DATA_DIR: dir, COUNTERSIGN_PORT: '0', COUNTERSIGN_API_KEY: 'the-key-of-the-benchmark' };
}

export async function startDaemon({ dir = scratch(), settings = {}, env = {} } = {}): Promise<BenchDaemon> {
  const own = { ...daemonEnv(dir, settings), ...env };
  const child = startScript('daemon-process.ts', { cwd: dir, env: own });
  const url = await nextMessage<string>(child);
  const key = own.COUNTERSIGN_API_KEY ?? '';
  return {
    url,
    key,
    env: { COUNTERSIGN_URL: url, COUNTERSIGN_API_KEY: key, COUNTERSIGN_DATA_DIR: dir },
    longestTurnMs() {
      child.send('');
      return nextMessage(child);
    },
    stop: () => stop(child),
  };
}
