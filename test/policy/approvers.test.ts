import { describe, expect, it } from 'vitest';
import { formatIdentity, parseIdentity, TERMINAL } from '../../src/base/identity.ts';
import { asked, call, policyOf, shell } from './support.ts';

const people = { ana: ['telegram:1', 'slack:U1'], bo: ['slack:U2'] };
const roles = { ops: ['ana', 'bo', 'discord:3'] };
const who = (text) => parseIdentity(text);
const ask = (more) => ({ tool: 'deploy', action: 'ask', ...more });
const policyWith = (rules, more = {}) => policyOf(rules, { people, roles, ...more }, { extraOwners: [TERMINAL] });
const storedTerms = (policy) => JSON.parse(JSON.stringify(asked(policy.decide(call('deploy'))).terms));
const answerers = (before, after = before, ...participants) =>
  after.approversOf(storedTerms(before), participants.map(who)).map(formatIdentity);

describe('people', () => {
  it('are one person on every platform', () => {
    const policy = policyWith([]);
    expect(policy.personOf(who('telegram:1'))).toBe(policy.personOf(who('slack:U1')));
    expect(policy.personOf(who('telegram:3'))).not.toBe(policy.personOf(who('discord:3')));
    expect(policy.owners().map(formatIdentity)).toEqual(['telegram:1', 'slack:U1', 'terminal:local']);
    expect([policy.isOwner(who('slack:U1')), policy.isOwner(who('discord:1'))]).toEqual([true, false]);
  });
});

describe('who may answer', () => {
  it('is everyone behind the roles, people and identities of the rule, once', () => {
    const policy = policyWith([ask({ approvers: ['ops', 'bo', 'telegram:9'] })]);
    expect(answerers(policy)).toEqual(['telegram:1', 'slack:U1', 'slack:U2', 'discord:3', 'telegram:9']);
  });

  it('is the participants under all their identities', () => {
    const policy = policyWith([ask({ approvers: 'participants' })]);
    expect(answerers(policy, policy, 'slack:U1', 'slack:U9')).toEqual(['telegram:1', 'slack:U1', 'slack:U9']);
  });

  it('is the participants for terms that come from code and not from a rule', () => {
    const terms = {
      rule: 'own',
      approvers: 'participants',
      askFrom: 'approvers',
      quorum: 1,
      selfApproval: true,
    } as const;
    expect(policyWith([]).approversOf(terms, [who('slack:U9')])).toEqual([who('slack:U9')]);
  });

  it('leaves out whoever asked, on every platform, without selfApproval', () => {
    const policy = policyWith([ask({ approvers: ['ops'], selfApproval: false })]);
    expect(answerers(policy, policy, 'slack:U1')).toEqual(['slack:U2', 'discord:3']);
    expect(storedTerms(policy).askFrom).toBe('anyone');
  });

  it('leaves the terminal out of a quorum', () => {
    expect(answerers(policyWith([ask({ quorum: 2 })], { owners: ['bo', 'discord:3'] }))).toEqual([
      'slack:U2',
      'discord:3',
    ]);
  });

  it('is nobody for an empty role, whose calls are denied with that reason', () => {
    const verdict = policyWith([ask({ approvers: ['ops'] })], { roles: { ops: [] } }).decide(call('deploy'));
    expect(verdict).toMatchObject({ action: 'deny', reason: expect.stringContaining('nobody can approve') });
  });
});

describe('after a reload', () => {
  const other = { tool: 'other', action: 'ask', approvers: ['ops'] };

  it('follows the role', () => {
    const rules = [ask({ approvers: ['ops'] })];
    expect(answerers(policyWith(rules), policyWith(rules, { roles: { ops: ['bo', 'discord:4'] } }))).toEqual([
      'slack:U2',
      'discord:4',
    ]);
  });

  it.each([{ name: 'prod' }, {}])("follows the rule's own list, wherever the rule has moved: %j", (named) => {
    const before = policyWith([ask({ ...named, approvers: ['bo', 'discord:3'] }), other]);
    expect(answerers(before, policyWith([other, ask({ ...named, approvers: ['bo'] })]))).toEqual(['slack:U2']);
  });

  it('keeps only the owners among them if the rule now asks the owners, or is gone', () => {
    const before = policyWith([ask({ name: 'prod', approvers: ['ops'] })]);
    expect(answerers(before, policyWith([ask({ name: 'prod' }), other]))).toEqual(['telegram:1', 'slack:U1']);
    expect(answerers(before, policyWith([]))).toEqual(['telegram:1', 'slack:U1']);
  });
});

it('says that a rule matched even when the line falls to the owners', () => {
  const policy = policyOf([{ command: 'poll new', action: 'ask', approvers: 'participants' }]);
  expect(policy.decide(shell('poll new; ls'))).toMatchObject({
    matched: expect.arrayContaining([expect.objectContaining({ match: expect.any(String) })]),
    terms: { approvers: 'owners' },
  });
  expect(policy.decide(shell('ls'))).toMatchObject({ matched: [null] });
});
