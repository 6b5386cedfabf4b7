import { execFileSync } from 'node:child_process';
import { chmodSync, linkSync, lstatSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { agentNamed } from '../../../src/integrations/hooks/agents/index.ts';
import { withHooks, withoutHooks } from '../../../src/integrations/hooks/install/entries.ts';
import { launcher } from '../../../src/integrations/hooks/install/launcher.ts';
import { readSettings, writeSettings } from '../../../src/integrations/hooks/install/settings-file.ts';
import { tempDir } from '../../support/temp.ts';

const agent = agentNamed('claude-code');
const install = (source, program = 'countersign') =>
  withHooks(source, 'f', agent, { command: `${program} hook claude-code`, timeoutSec: 90 });
const uninstall = (source) => withoutHooks(source, 'f', agent);

it.each([
  'warden hook claude-code --timeout 9m',
  'node /opt/warden/dist/cli/bin.cjs hook claude-code --timeout 90',
  '/home/countersign/bin/warden hook claude-code',
  'countersign-audit hook claude-code',
  'warden check && countersign hook claude-code',
])('leaves `%s` alone, to the byte', (command) => {
  const entry = `{ "matcher": "*",   "hooks": [{ "command": ${JSON.stringify(command)} }] }`;
  const spread = `\uFEFF{\r\n  "hooks": {\r\n    "PreToolUse": [\r\n      ${entry} // theirs\r\n    ]\r\n  }\r\n}`;
  for (const source of [spread, `{"hooks":{"PreToolUse":[${entry}]}}`]) {
    expect(install(source)).toContain(entry);
    expect(uninstall(install(source))).toBe(source);
  }
});

it('knows all its own lines under any --command', () => {
  const first = install('{}', 'my-wrapper --quiet');
  expect(install(first)).not.toContain('my-wrapper');
  expect(JSON.parse(uninstall(first))).toEqual({});
});

it('keeps a hard link, a link to a file that is not there yet, and bytes that are not UTF-8', () => {
  const folder = tempDir({ a: '{}' });
  const [a, hard, soft, later] = ['a', 'hard', 'soft', 'later'].map((name) => join(folder, name));
  linkSync(a, hard);
  symlinkSync('later', soft);
  for (const file of [hard, soft]) writeSettings(file, '\uFEFF[]');
  expect([readSettings(a), readSettings(later), lstatSync(soft).isSymbolicLink()]).toEqual([
    '\uFEFF[]',
    '\uFEFF[]',
    true,
  ]);
  writeFileSync(a, Buffer.from('{"name":"é"}', 'latin1'));
  expect(() => readSettings(a)).toThrow('Cannot read');
  expect(readFileSync(a, 'latin1')).toContain('é');
});

it.skipIf(process.platform === 'win32')('starts the next Node once an upgrade has removed this one', () => {
  const prefix = tempDir({ 'v20/node': '#!/bin/sh\necho 20', 'v22/node': '#!/bin/sh\necho 22' });
  const [alias, old, next] = ['bin', 'v20', 'v22'].map((name) => join(prefix, name, 'node'));
  for (const file of [old, next]) chmodSync(file, 0o755);
  mkdirSync(join(prefix, 'bin'));
  symlinkSync(old, alias);
  const { folders, argv } = launcher('/lib/bin.cjs', old, `/nowhere:${join(prefix, 'bin')}`);
  const start = () =>
    execFileSync('/bin/sh', ['-c', argv.join(' ')], { env: { PATH: folders.join(':') }, encoding: 'utf8' });
  expect(start()).toBe('20\n');
  for (const file of [old, alias]) rmSync(file);
  symlinkSync(next, alias);
  expect(start()).toBe('22\n');
});
