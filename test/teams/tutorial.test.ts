import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { PLATFORMS, peopleOf } from '../e2e/kit.ts';
import { BIN, startDaemon } from '../support/daemon.ts';
import { tempDir } from '../support/temp.ts';

const PAGE = readFileSync(new URL('../../docs/tutorial.md', import.meta.url), 'utf8');
const BO_KEY = 'a-made-up-key-for-bo';

it.each(PLATFORMS)('the tutorial works as written on %s', { timeout: 120_000 }, async (_, startFake) => {
  const fake = await startFake();
  const { ana, bo, cy, di, idOf, chatOf, card, ended, press } = peopleOf(fake);
  const ids = { U0ANA: idOf(ana), U0BO: idOf(bo), U0CY: idOf(cy), U0DI: idOf(di), C0DEPLOY: chatOf(fake.group) };
  const page = PAGE.replace(/slack:(\w+)/g, (_, id) => `"${ids[id]}"`);
  const steps = [...page.matchAll(/```yaml\n(.*?)```\s*```sh\n(.*?)```/gs)];
  expect(steps).toHaveLength(3);
  const [home, cwd] = [tempDir(), tempDir()];
  writeFileSync(join(cwd, 'deploy'), '#!/bin/sh\necho deployed\n', { mode: 0o755 });
  writeFileSync(join(cwd, 'countersign'), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`, { mode: 0o755 });

  async function step(answer: () => Promise<void>) {
    const [, yaml, line] = steps.shift();
    const daemon = await startDaemon({ cwd: home, env: { ...fake.env, BO_KEY }, settings: parse(yaml) });
    const env = { ...daemon.clientEnv, BO_KEY, HOME: cwd, PATH: `${cwd}:${process.env.PATH}` };
    const [{ stdout }] = await Promise.all([promisify(execFile)('sh', ['-c', line], { cwd, env }), answer()]);
    expect(stdout).toBe('deployed\n');
    await daemon.stop();
  }

  await step(async () => press(ana, await card('./deploy'), 'Approve'));

  await step(async () => {
    const shown = await card('Asked by bo');
    expect((await fake.tap(bo, shown, 'Approve')).reply).toMatch(/not allowed/);
    press(ana, shown, 'Approve');
    await fake.until(() => shown.text.includes('1 of 2 approvals'));
    press(cy, shown, 'Approve');
  });

  await step(async () => {
    const first = await card('Asked by bo');
    press(ana, first, 'Approve');
    await fake.until(() => first.text.includes('1 of 2 approvals'));
    for (const who of [ana, cy]) await fake.command(who, fake.group, 'away', '1h');
    const second = await card('escalated');
    expect(second.text).toContain('1 of 2 approvals');
    press(di, second, 'Approve');
    for (const shown of [first, second]) await ended(shown, idOf(di));
  });
  expect(fake.violations).toEqual([]);
});
