// The built daemon, with an owner in its process who approves at once.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { startDaemon } from '../dist/cli/serve/daemon.js';
import { loadDaemonConfig } from '../dist/config/daemon.js';
import { createLogger } from '../dist/library/logger.js';
import { approveAll } from './approver.ts';
import { input } from './support.ts';

const { cwd, env } = input<{ cwd: string; env: Record<string, string> }>();
const daemon = await startDaemon(loadDaemonConfig({ cwd, env }), { log: createLogger('error'), print: () => {} });
if (daemon.service.bots().length === 0) await approveAll(daemon.service.engine.surfaces.register('bench'));
process.once('SIGTERM', () => daemon.stop().then(() => process.exit()));
const turns = monitorEventLoopDelay({ resolution: 2 });
process.on('message', () => {
  process.send?.(turns.max / 1e6);
  turns.reset();
  turns.enable();
});
process.send?.(daemon.url);
