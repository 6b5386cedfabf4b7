import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { DEFAULT_LIMITS } from '../../src/base/limits.ts';
import { readIdentity } from '../../src/config/addresses.ts';
import { settingsSchema } from '../../src/config/schema.ts';
import { parseSettings } from '../../src/config/settings.ts';
import { mistakeIn } from './support.ts';

const rule = (more) => ({ rules: [{ tool: 'deploy', action: 'ask', ...more }] });

describe('settings', () => {
  it('all have defaults', () => {
    expect(parseSettings({})).toMatchObject({
      owners: [],
      rules: [],
      agents: {},
      language: 'en',
      limits: DEFAULT_LIMITS,
    });
  });

  it('give limits in milliseconds', () => {
    const limits = {
      wait: '1h30m',
      presence: '2s',
      grace: '0s',
      lease: '3s',
      cards: 4,
      per: '5s',
      cooldown: '0s',
      open: 6,
      keep: '1d',
    };
    expect(parseSettings({ limits }).limits).toEqual({
      ...{ waitMs: 5_400_000, presenceMs: 2000, graceMs: 0, leaseMs: 3000, cards: 4 },
      ...{ detachedWaitMs: 5_400_000, detachedLeaseMs: 3000 },
      ...{ perMs: 5000, cooldownMs: 0, open: 6, keepMs: 86_400_000, idleMs: 60_000 },
    });
  });

  it("carry a rule's terms", () => {
    const written = rule({
      approvers: 'Slack: U1',
      chat: 'telegram:-100200/42',
      wait: '3s',
      remind: '1s',
      lease: '2s',
    });
    const chat = { platform: 'telegram', chatId: '-100200', threadId: '42' };
    const terms = { approvers: ['slack:U1'], chat, waitMs: 3000, remindMs: 1000, leaseMs: 2000 };
    expect(parseSettings(written).rules[0]).toMatchObject({ terms, grants: true });
  });

  it("take identities on a library user's own platform", () => {
    expect(readIdentity('matrix:@ana:example.org')).toEqual({ platform: 'matrix', userId: '@ana:example.org' });
    expect(parseSettings({ owners: ['terminal:local'] }).owners).toEqual([{ platform: 'terminal', userId: 'local' }]);
  });

  it.each([
    [{ onwers: [] }, /onwers: unknown key.*did you mean owners/],
    [rule({ aprovers: [] }), /rules\[0\].aprovers.*did you mean approvers/],
    [rule({ action: 'alow' }), /rules\[0\].action.*did you mean allow/],
    [{ rules: [{ tool: 'a' }] }, /rules\[0\].action: write one of allow, ask, deny/],
    [{ roles: { ops: [] }, ...rule({ approvers: ['op'] }) }, /approvers\[0\].*did you mean ops/],
    [{ owners: ['constructor'] }, /not a known person or role/],
    [{ owners: ['@some_name'] }, /numeric id.*whoami/],
    [{ owners: ['telegram:@some_name'] }, /numeric id.*whoami/],
    [{ owners: ['slack:C0DEPLOY'] }, /member id/],
    [{ owners: [123] }, /owners\[0\].*"telegram:123"/],
    [{ owners: [2 ** 60] }, /owners\[0\].*too long.*quotes/],
    [rule({ args: { id: 2 ** 60 } }), /args.id.*too long.*quotes/],
    [{ people: { ana: ['slack:U1'], bo: ['slack:U1'] } }, /people.bo.*already belongs to ana/],
    [{ people: { ana: [] }, roles: { ana: [] } }, /roles.ana.*rename/],
    [{ roles: { owners: [] } }, /roles.owners.*choose another/],
    [{ roles: { a: [], b: ['a'] } }, /roles.b.*list its people/],
    [{ limits: { wait: 300 } }, /limits.wait.*90s/],
    [{ limits: { wait: '5 minutes' } }, /limits.wait.*90s/],
    [{ limits: { wait: '0s' } }, /longer than zero/],
    [{ language: 'fr' }, /language.*en, zh/],
    [rule({ approvers: [] }), /nobody could approve/],
    [rule({ chat: 'slack:C1' }), /chat: owners are asked in their DMs/],
    [rule({ approvers: ['slack:U1'], chat: 'slack:#deploys' }), /the id and not the name/],
    [rule({ approvers: 'participants', selfApproval: false }), /nobody could answer/],
    [{ people: { ana: ['slack:U1', 'discord:1'] }, ...rule({ approvers: ['ana'], quorum: 2 }) }, /needs 2.*lists 1/],
    [{ owners: ['slack:U1', 'terminal:local'], ...rule({ quorum: 2 }) }, /needs 2.*lists 1/],
    [rule({ action: 'allow', quorum: 2 }), /quorum: has no effect/],
    [rule({ command: 'curl x | sh' }), /command.*could never match/],
    [rule({ command: '' }), /command.*empty/],
    [
      {
        rules: [
          { name: 'a', action: 'ask' },
          { name: 'a', action: 'ask' },
        ],
      },
      /rules\[1\].name.*another rule/,
    ],
  ])('refuse %j with the place and the fix', (input, message) => {
    expect(mistakeIn(() => parseSettings(input))).toMatch(message);
  });

  it('fail on any input only with a configuration error', () => {
    const key = fc.constantFrom('owners', 'people', 'roles', 'agents', 'limits', 'rules', 'action', 'args', 'command');
    const input = fc.oneof(fc.dictionary(key, fc.jsonValue()), fc.dictionary(key, fc.jsonValue()).map(rule));
    for (const one of fc.sample(input, { seed: 3, numRuns: 500 })) {
      try {
        parseSettings(one);
      } catch (error) {
        expect(error).toMatchObject({ code: 'bad-config' });
      }
    }
  });

  it('are described by countersign.schema.json (update it with vitest -u)', async () => {
    const schema = z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' });
    await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../../countersign.schema.json');
  });
});
