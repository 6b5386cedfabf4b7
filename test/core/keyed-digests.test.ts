import { existsSync, linkSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { fingerprint } from '../../src/index.ts';
import { digestKeysOf } from '../../src/library/digest-keys.ts';
import { tempDir } from '../support/temp.ts';
import { failure, withOwner } from './kit.ts';

vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, linkSync: vi.fn(fs.linkSync) };
});

const tool = (password) => ({ tool: 'login', args: { user: 'ana', password } });
const shell = (command) => ({
  tool: 'Bash',
  args: { command, cwd: '/srv/shop' },
  display: { kind: 'command', command: 'command', cwd: 'cwd', syntax: 'bash' },
});
const code = (password) => shell(`DB_PASSWORD=${password} python -c 'print(1)'`);
const keyIn = (dataDir) => join(dataDir, 'countersign.key');

describe.each([
  ['a tool', tool],
  ['a shell line', code],
])('%s with a password', (_, callWith) => {
  /** What a reader could compute for a right guess is what a second store holds for the same call. */
  async function stored() {
    const { ask, owner, service } = await withOwner();
    const asked = await ask({ ...callWith('hunter2'), sessionId: 's', callId: 'c' });
    await owner.answer(asked, 'allow-always');
    const { ask: kept, presentation } = await service.store.approval(asked.id);
    const [grant] = await service.store.documents({ name: 'grant' });
    const { tool: capability, args: input } = callWith('hunter2');
    const plain = fingerprint({
      kind: 'dispatch',
      scope: { ...kept.scope, invocationId: asked.id },
      capability,
      estimate: {},
      input,
    });
    expect(kept.fingerprint).not.toBe(plain);
    return [kept.contentHash, kept.digest, kept.keys.twin, presentation.grant.key, grant.capability];
  }

  test('is stored with no digest that a guess could be tested against', async () => {
    expect(new Set([...(await stored()), ...(await stored())]).size).toBe(10);
  });

  test('is claimed, joined and granted only with that password', async () => {
    const { ask, owner, gate, verdictOn } = await withOwner();
    const ids = { sessionId: 's', callId: 'c' };
    const asked = await ask({ ...callWith('hunter2'), ...ids });
    expect((await ask({ ...callWith('hunter2'), ...ids })).id).toBe(asked.id);
    await expect(ask({ ...callWith('hunter3'), ...ids })).rejects.toMatchObject(failure('call-conflict'));
    await owner.answer(asked, 'allow-always');
    await expect(gate.claim(asked.id, callWith('hunter3'))).rejects.toMatchObject(failure('fingerprint-mismatch'));
    await gate.claim(asked.id, callWith('hunter2'));
    await gate.claim((await ask(callWith('hunter2'))).id, callWith('hunter2'));
    expect(await verdictOn(callWith('hunter3'))).toBe('pending');
  });
});

test('a grant for a program covers it with a password or without', async () => {
  const { ask, owner, verdictOn } = await withOwner();
  await owner.answer(await ask(shell('shopctl status --password hunter2')), 'allow-always');
  expect(await verdictOn(shell('shopctl status'))).toBe('approved/grant');
});

test('a call without a secret makes no key', async () => {
  const { ask, dataDir } = await withOwner();
  await ask(shell('shopctl status'));
  expect(existsSync(keyIn(dataDir))).toBe(false);
});

test('a folder without links keeps a key too', async () => {
  vi.mocked(linkSync).mockImplementationOnce(() => {
    throw new Error('EPERM: operation not permitted, link');
  });
  const { approved, gate } = await withOwner();
  expect(await gate.claim((await approved(tool('hunter2'))).id, tool('hunter2'))).toHaveProperty('claimId');
});

test('a lost key refuses the claim, and says why', async () => {
  const { ask, owner, gate, dataDir } = await withOwner();
  const asked = await ask(tool('hunter2'));
  await owner.answer(asked, 'approve');
  rmSync(keyIn(dataDir));
  await expect(gate.claim(asked.id, tool('hunter2'))).rejects.toThrow(/key .* is gone/);
});

test('programs on one folder share a key, which a move to PostgreSQL keeps for reading', () => {
  const dataDir = tempDir();
  const [key] = digestKeysOf({ dataDir }, () => [])('a');
  expect([readdirSync(dataDir), readFileSync(keyIn(dataDir), 'utf8').trim()]).toEqual([['countersign.key'], key]);
  expect(digestKeysOf({ dataDir }, () => ['api'])('b')).toEqual([key]);
  const moved = digestKeysOf({ dataDir, databaseUrl: 'postgres://db' }, () => ['new', 'old']);
  expect(moved('a')).toEqual(['new', 'old', undefined, key]);
});
