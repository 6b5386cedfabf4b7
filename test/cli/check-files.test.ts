import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { check } from '../../src/cli/commands/check.ts';
import { tempDir } from '../support/temp.ts';

it.each([
  ['Read', ['file_path=a.ts'], 'pass'],
  ['Read', ['file_path=notes'], 'ask'],
  ['Grep', ['pattern=tax'], 'pass'],
  ['Grep', ['pattern=stripe'], 'ask'],
])('check judges %s of %j as a hook does: %s', async (tool, arg, action) => {
  const cwd = tempDir({ 'countersign.yaml': 'rules: []', 'api/.env': 'STRIPE_ID=a' });
  symlinkSync('api/.env', join(cwd, 'notes'));
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(process, 'cwd').mockReturnValue(cwd);
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  await check([], { tool, arg, json: true });
  expect(JSON.parse(String(write.mock.calls[0][0])).action).toBe(action);
});
