import { parse } from 'csv-parse/sync';
import { expect, it } from 'vitest';
import { csvFormat } from '../../src/cli/audit/csv.ts';
import { hand, OWNER, setUp, withOwner } from '../core/kit.ts';
import { startCli } from '../support/daemon.ts';

const SECRET = `ghp_${'aB3x'.repeat(9)}`;
const audit = (dataDir: string, ...args: string[]) =>
  startCli(['audit', ...args], { env: { COUNTERSIGN_DATA_DIR: dataDir } });

it('joins the masked facts, reason, note, requester and voters', async () => {
  const { ask, owner, dataDir } = await withOwner();
  const asked = await ask({ args: { token: SECRET, env: 'prod' }, reason: '=1+1', origin: hand(OWNER) });
  await owner.answer(asked, 'deny', { note: 'Not "now",\nplease' });
  const [json, csv, text] = await Promise.all(
    [['--json'], ['--csv'], []].map((format) => audit(dataDir, '--details', '--event', 'settled', ...format).exited),
  );
  const people = { requester: 'telegram:1001', note: 'Not "now",\nplease' };
  const details = { ...people, facts: { params: { env: 'prod' } }, reason: '=1+1', voters: ['telegram:1001'] };
  expect(JSON.parse(json.stdout)).toMatchObject(details);
  expect(parse(csv.stdout, { columns: true })).toMatchObject([
    { ...people, approvalId: asked.id, reason: "'=1+1", voters: 'telegram:1001' },
  ]);
  expect(text.stdout).toMatch(/^.* facts=.*prod.* voters=telegram:1001\n$/);
  expect(json.stdout + csv.stdout + text.stdout).not.toContain(SECRET);
});

it.each([
  ...['=A1', '+1', '-1', '@SUM(A1)', '\t=1', ' =1', '＝1', '007', '1/2', 'TRUE'].map((text) => [text, `'${text}`]),
  ['a;=A1', "a;'=A1"],
  ['a\n=A1;\n\n "@b', `a\n'=A1;\n\n' "@b`],
  ['Mar 3', "'Mar 3"],
  ['sept-2027', "'sept-2027"],
  ['make 3', 'make 3'],
  ['\r=1', "'\\x0D=1"],
  ['部署', '部署'],
])('keeps %j text in a spreadsheet', (reason, cell) => {
  const { header, lineOf } = csvFormat(true);
  const line = lineOf({ seq: 1, at: 0, event: 'requested', tool: reason, reason });
  expect(parse(header + line, { columns: true })).toMatchObject([{ tool: cell, reason: cell }]);
});

it('clips what a cell cannot hold', () => {
  const line = csvFormat(true).lineOf({ seq: 1, at: 0, event: 'requested', reason: '\u{e0041}'.repeat(9000) });
  expect(line.length).toBeLessThan(32_767);
});

it('follows new rows, among them a reload with a digest of its rules', async () => {
  const { service, ask, dataDir, idle } = await setUp();
  await ask({ tool: 'before' });
  const following = audit(dataDir, '--follow', '--json', '--after', '1');
  await expect.poll(following.stdout, { timeout: 30_000 }).toContain('settled');
  const rule = { tool: 'ls', action: 'allow' };
  for (const rules of [[rule], [{ action: 'allow', tool: 'ls' }], [{ ...rule, action: 'deny' }]])
    service.reload({ rules });
  expect(() => service.reload({ rules: [{ action: 'never' }] })).toThrow();
  await idle();
  const rows = () =>
    following
      .stdout()
      .match(/.+\n/g)
      .map((line) => JSON.parse(line));
  await expect.poll(() => rows().map(({ seq }) => seq), { timeout: 30_000 }).toEqual([2, 3, 4, 5]);
  const [, first, same, other] = rows();
  expect(first).toMatchObject({ event: 'reloaded', digest: expect.stringMatching(/^sha256:[\da-f]{64}$/) });
  expect([same.digest === first.digest, other.digest === first.digest]).toEqual([true, false]);
});
