import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { type DaemonOptions, startDaemon } from '../../src/cli/serve/daemon.ts';
import { loadDaemonConfig } from '../../src/config/daemon.ts';
import { KEYS, memoryLog, OWNER } from '../support/service.ts';
import { tempDir } from '../support/temp.ts';

export const shell = (command: string, extra = {}) => ({
  tool: 'shell',
  args: { command, cwd: '/srv/shop' },
  display: { kind: 'command' as const, command: 'command', cwd: 'cwd' },
  ...extra,
});

interface Setup extends Partial<DaemonOptions> {
  env?: Record<string, string>;
  settings?: object;
}

/** The whole daemon in this process. It stops when the test ends. */
export async function startHere({ env, settings, ...options }: Setup = {}) {
  const cwd = tempDir();
  const dataDir = join(cwd, 'data');
  const configWith = (given = {}) => {
    writeFileSync(join(cwd, 'countersign.yaml'), stringify({ owners: ['telegram:1001'], ...given }));
    const own = { COUNTERSIGN_DATA_DIR: dataDir, COUNTERSIGN_PORT: '0', COUNTERSIGN_API_KEY: KEYS.default };
    return loadDaemonConfig({ cwd, env: { HOME: cwd, ...own, ...env } });
  };
  const log = memoryLog();
  const printed: string[] = [];
  let config = configWith(settings);
  const daemon = await startDaemon(config, {
    readConfig: () => config,
    log,
    print: (text) => printed.push(text),
    ...options,
  });
  onTestFinished(() => daemon.stop());
  const { service, url } = daemon;
  const gate = service.gate({ agent: 'default', tenant: 'default' });

  async function post(name: string, body: unknown, session = '', signal?: AbortSignal) {
    const headers = { authorization: `Bearer ${session}` };
    const response = await fetch(`${url}/console/api/${name}`, {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
      signal,
    });
    return { status: response.status, body: await response.json() };
  }

  const linkFor = async (who = OWNER) => (await service.consoleLink?.(who)) as string;
  const spend = (link: string) => post('sign-in', { link: new URL(link).hash.slice(1) });

  /** What a signed-in page can do, without a browser. */
  async function visit(link?: string) {
    const { session } = (await spend(link ?? (await linkFor()))).body;
    const call = async (name: string, body = {}) => (await post(name, body, session)).body;
    return {
      session,
      call,
      card: async (id: string) => (await call('card', { id })).card,
      show: (page = 'one') => call('watch', { page, seen: -1 }),
      hide: (page = 'one') => call('leave', { page }),
      answer: ({ id, contentHash }: { id: string; contentHash: string }, decision = 'approve', extra = {}) =>
        call('answer', { approvalId: id, contentHash, decision, ...extra }),
    };
  }

  return {
    ...daemon,
    dataDir,
    log,
    printed,
    gate,
    post,
    linkFor,
    spend,
    visit,
    ask: async (request: Parameters<typeof gate.ask>[0] = shell('npm publish')) => (await gate.ask(request)).asked,
    settled: (id: string) => gate.get(id, { waitMs: 60_000 }),
    audit: () => service.store.auditAfter(0, 10_000),
    configure(next: object) {
      config = configWith(next);
      daemon.reload();
    },
  };
}
