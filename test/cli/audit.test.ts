import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createFilter } from '../../src/cli/audit/filter.ts';
import { jsonLine, readableLine } from '../../src/cli/audit/lines.ts';
import type { AuditEntry, AuditFields } from '../../src/core/model/store-port.ts';
import { chainHash, verifyChain } from '../../src/store/audit-chain.ts';
import { freshSqlite, onEachDatabase, open, type Place } from '../store/databases.ts';
import { startCli, startDaemon } from '../support/daemon.ts';
import { tempDir } from '../support/temp.ts';

const AT = Date.UTC(2026, 0, 31, 9);
const ENTRY: AuditEntry = { seq: 7, at: AT, event: 'settled', approvalId: 'a1', agent: 'ci', tool: 'deploy' };

const audit = ({ env }: Place, ...args: string[]) => startCli(['audit', ...args], { env }).exited;
const parseLines = (text: string) => text.match(/.+/g)?.map((line) => JSON.parse(line)) ?? [];

/** Every third row is of the tool `deploy`. The store stays open, as a daemon's would. */
async function fill(place: Place, rows: number) {
  const store = await open(place);
  const fields = (seq: number): AuditFields => ({ at: AT + seq, event: 'requested', tool: seq % 3 ? 'ls' : 'deploy' });
  await store.write(async (tx) => {
    for (let seq = 1; seq <= rows; seq++) tx.audit(fields(seq));
  });
  return store;
}

describe('filters', () => {
  it.each([
    [{}, true],
    [{ agent: 'ci', tool: 'deploy', approval: 'a1', event: 'settled' }, true],
    [{ agent: 'ci', tool: 'dep' }, false],
    [{ actor: 'telegram:1' }, false],
    [{ since: '2026-01-31T09:00' }, true],
    [{ until: '2026-01-31T10:00+01:00' }, false],
    [{ since: '2026-01-31', until: '2026-02-01' }, true],
    [{ since: '2h' }, false],
    [{ until: '2h' }, true],
  ])('%j passes the entry: %s', (options, passes) => {
    expect(createFilter(options)(ENTRY)).toBe(passes);
  });

  it.each(['yesterday', '10', '2026-02-30', '2026-13-01', '31/01/2026', ''])('refuses the time %j', (since) => {
    expect(() => createFilter({ since })).toThrow(/--since cannot be .*such as 2h/);
  });

  it('suggests the event that was meant', () => {
    expect(() => createFilter({ event: 'setled' })).toThrow('did you mean settled?');
  });
});

it("keeps a tool's name from forging a field or a line, or driving the terminal", () => {
  const entry = { ...ENTRY, tool: 'x actor=slack:U1\n\x1b[2J\x9b\u202e\u2028\u{e0041}\ud800' };
  expect(readableLine(entry)).toBe(
    '     7  2026-01-31T09:00:00.000Z  settled        approval=a1 agent=ci ' +
      'tool="x actor=slack:U1\\n\\u001b[2J\\x9B⟨U+202E⟩⟨U+2028⟩⟨U+E0041⟩\\ud800"\n',
  );
  expect(jsonLine(entry)).toMatch(/^[ -~]+\n$/);
  expect(JSON.parse(jsonLine(entry))).toEqual(entry);
});

onEachDatabase((fresh) => {
  it('prints what a running daemon has written, and no argument', async () => {
    const place = await fresh();
    const daemon = await startDaemon({
      env: { ...place.env, COUNTERSIGN_API_KEY: 'the-key-of-the-default-agent' },
      settings: { rules: [{ tool: 'ls', action: 'allow' }] },
    });
    const { body } = await daemon.api('POST', '/v1/approvals', { tool: 'ls', args: { path: '/private' } });
    const [json, readable] = await Promise.all([audit(place, '--json', '--approval', body.id), audit(place)]);
    expect(parseLines(json.stdout)).toMatchObject([
      { seq: 1, event: 'requested', approvalId: body.id, tool: 'ls' },
      { seq: 2, event: 'settled', state: 'approved', source: 'rule' },
    ]);
    expect(readable).toMatchObject({ code: 0, stderr: '', stdout: expect.stringMatching(/settled .*state=approved/) });
    expect(json.stdout + readable.stdout).not.toContain('/private');
  });

  it('creates no store where there is none', async () => {
    const place = await fresh();
    for (const args of [[], ['verify']]) {
      expect(await audit(place, ...args)).toMatchObject({ code: 78, stderr: expect.stringContaining('no store') });
    }
    expect(existsSync(place.dataDir)).toBe(false);
  });

  it.each([
    [`update audit set entry = replace(entry, 'deploy', 'ls') where seq >= 3`, 3, 'altered'],
    [`update audit set hash = 'x' where seq = 5`, 5, 'altered'],
    ['delete from audit where seq in (2, 4)', 2, 'missing'],
    ['delete from audit where seq > 4', 5, 'missing'],
    ['delete from audit', 1, 'missing'],
    ['update head set audit_seq = 5, audit_hash = (select hash from audit where seq = 5)', 6, 'added'],
  ])('finds the first fault after: %s', async (sql, seq, fault) => {
    const place = await fresh();
    const store = await fill(place, 6);
    await place.sql(sql);
    expect(await verifyChain(store)).toEqual({ ok: false, seq, fault });
  });
});

it('limits the output to the newest matches, across pages', async () => {
  const place = await freshSqlite();
  await fill(place, 6000);
  const seqs = async (...args: string[]) =>
    parseLines((await audit(place, '--json', ...args)).stdout).map(({ seq }) => seq);
  const deploys = Array.from({ length: 2000 }, (_, index) => 3 * index + 3);
  expect(await seqs('--tool', 'deploy', '--limit', '900')).toEqual(deploys.slice(-900));
  expect(await seqs('--tool', 'deploy', '--limit', '9999')).toEqual(deploys);
  expect(await seqs('--after', '5998')).toEqual([5999, 6000]);
  expect(await audit(place, '--limit', '-1')).toMatchObject({ code: 64, stdout: '' });
});

it('takes a closed pipe for no error', async () => {
  const place = await freshSqlite();
  await fill(place, 30_000);
  const { child, exited } = startCli(['audit'], { env: place.env });
  await once(child.stdout ?? child, 'data');
  child.stdout?.destroy();
  expect(await exited).toMatchObject({ code: 0, stderr: '' });
});

it('finds the store through .env, and needs none of the keys that the configuration names', async () => {
  const place = await freshSqlite();
  await (await fill(place, 1)).close();
  const cwd = tempDir();
  writeFileSync(join(cwd, '.env'), `COUNTERSIGN_DATA_DIR=${place.dataDir}\nSLACK_BOT_TOKEN=half-configured`);
  writeFileSync(join(cwd, 'countersign.yaml'), 'agents: { ci: { keyEnv: UNSET_KEY } }');
  expect(await startCli(['audit'], { cwd }).exited).toMatchObject({ code: 0, stdout: expect.stringMatching(/=ls\n$/) });
});

it('prints a head that later shows a chain rebuilt whole, or cut short', async () => {
  const place = await freshSqlite();
  const store = await fill(place, 6000);
  const { auditHash } = await store.head();
  const head = `6000:${auditHash}`;
  expect(await audit(place, 'verify')).toMatchObject({ code: 0, stdout: expect.stringContaining(`\n${head}\n`) });
  expect((await audit(place, 'verify', '--head', head)).code).toBe(0);
  expect((await audit(place, 'verify', '--head', auditHash)).code).toBe(64);

  const [{ hash }] = await store.auditRows(5998, 1);
  const forged = chainHash(hash, 6000, '{}');
  await place.sql(`update audit set entry = '{}', hash = '${forged}' where seq = 6000`);
  await place.sql(`update head set audit_hash = '${forged}'`);
  expect(await verifyChain(store)).toMatchObject({ ok: true });
  const rebuilt = await audit(place, 'verify', '--head', head);
  expect(rebuilt).toMatchObject({ code: 1, stdout: expect.stringContaining('row 6000 differs') });

  await place.sql('delete from audit where seq = 6000');
  await place.sql(`update head set audit_seq = 5999, audit_hash = '${hash}'`);
  const cut = await audit(place, 'verify', '--head', head);
  expect(cut).toMatchObject({ code: 1, stdout: expect.stringContaining('row 6000 is missing') });
});

it('names a row that is no longer JSON', async () => {
  const place = await freshSqlite();
  await fill(place, 3);
  await place.sql("update audit set entry = '{' where seq = 2");
  expect(await audit(place)).toMatchObject({ code: 70, stderr: expect.stringMatching(/Row 2 .*audit verify/) });
});
