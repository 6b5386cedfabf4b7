import { afterEach, describe, expect, it, vi } from 'vitest';
import { check } from '../../src/cli/commands/check.ts';
import { tempDir } from '../support/temp.ts';

const CONFIG = `
owners: [telegram:1]
roles: { ops: [slack:U1, slack:U2] }
agents: { ci: { keyEnv: UNSET_KEY } }
rules:
  - { command: [git status, echo], action: allow }
  - { name: no-wipe, command: rm -rf, action: deny, reason: Not here. }
  - { name: prod, tool: deploy, agent: ci, args: { env: "prod*" }, action: ask, approvers: ops, quorum: 2, chat: "slack:C1" }
`;

afterEach(() => vi.restoreAllMocks());

async function printed(command, options = {}, config = CONFIG) {
  vi.spyOn(process, 'cwd').mockReturnValue(tempDir({ 'countersign.yaml': config }));
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  expect(await check(command, options)).toBe(0);
  return String(write.mock.lastCall?.[0]);
}

describe('countersign check', () => {
  it('validates the configuration without any token or key', async () => {
    expect(await printed([])).toMatch(/countersign.yaml is valid.\nRules: +3\nOwners: +telegram:1\n/);
    await expect(printed([], {}, 'ruls: []')).rejects.toMatchObject({ code: 'bad-config' });
  });

  it('reads several words as an argv, and one as a line', async () => {
    expect(await printed(['echo', 'a; rm -rf x'])).toBe(
      "Verdict: allow\nRule:    rule 1\nDoes:    read: echo 'a; rm -rf x'\n",
    );
    expect(await printed(['echo a; rm -rf x'])).toBe(
      'Verdict: deny\nRule:    no-wipe\nDoes:    read: echo a\n         destroy: rm -rf x\nReason:  Not here.\n',
    );
  });

  it('says why an allow rule did not hold, who is asked and what a grant covers', async () => {
    expect(await printed(['git status $PWD > x'])).toMatch(
      /Because: .*a variable.*\nAsks: +owners \(telegram:1\)\n.*\n.*\nGrant: +`?git status.*edits in/,
    );
  });

  it('checks a tool with arguments, for an agent', async () => {
    expect(await printed([], { tool: 'deploy', arg: ['env=prod'], agent: 'ci' })).toBe(
      'Verdict: ask\nRule:    prod\nDoes:    unknown: deploy\nAsks:    2 of ops (slack:U1, slack:U2)\nWhere:   slack:C1\nWhen:    one of them started the turn; any other is refused (see askFrom)\nGrant:   not offered\n',
    );
  });

  it('does not take an option after a line for part of the command', async () => {
    await expect(printed(['git status', '--json'])).rejects.toThrow('Put options before the line');
  });

  it('prints JSON', async () => {
    const report = JSON.parse(await printed([], { tool: 'get', args: '{"url":"https://example.com/a"}', json: true }));
    expect(report).toMatchObject({
      action: 'ask',
      does: ['fetch'],
      approvers: ['telegram:1'],
      grant: { kind: 'fetch', host: 'example.com' },
    });
  });

  it.each([{ tool: 'a', args: '[]' }, { tool: 'a', args: '{' }, { tool: 'a', agent: 'cd' }, { arg: ['a=1'] }])(
    'refuses the usage %j',
    async (options) => await expect(printed([], options)).rejects.toMatchObject({ code: 'bad-request' }),
  );
});
