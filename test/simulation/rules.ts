import type { SettingsInput } from '../../src/config/settings.ts';
import { LIMITS, OWNERS, PEOPLE, RULE_CHATS } from './cast.ts';
import { REFUND_RULES } from './refunds.ts';

export interface Rule {
  name?: string;
  tool?: string;
  /** The call's text must hold this. */
  word?: string;
  action: 'allow' | 'deny' | 'ask';
  /** People, or the one role. Absent: the owners. */
  approvers?: 'participants' | string[];
  chat?: string;
  askFrom?: 'anyone' | 'unattended';
  quorum?: number;
  selfApproval?: boolean;
  grants?: boolean;
  remind?: string;
}

/** All that a reload can change. */
export interface Setup {
  /** One version of each of `VERSIONS`, in that order. */
  rules: (Rule | undefined)[];
  deployers: string[];
}

export const DEPLOYERS = ['first', 'second', 'member'];
const [OPS, RELEASES] = RULE_CHATS;
const TEAM = { action: 'ask', approvers: ['deployers'], chat: OPS, askFrom: 'anyone' } satisfies Rule;
const [ALLOW, DENY, ASK] = [{ action: 'allow' }, { action: 'deny' }, { action: 'ask' }] satisfies Rule[];

const versions = (match: Partial<Rule>, ...all: (Rule | undefined)[]) =>
  all.map((rule) => rule && { ...match, ...rule });

/** Each rule in each of its versions. A run starts with the first, and undefined leaves the rule out. */
export const VERSIONS = [
  // A mask says "secret" and hides the token, so on a masked text these two would each be wrong.
  versions({ word: 'secret' }, undefined, DENY),
  versions({ word: 'ghp_' }, undefined, DENY),
  versions({ name: 'freeze', tool: 'mail' }, undefined, { ...TEAM, quorum: 2 }),
  versions({ name: 'tokens', word: 'ghp_' }, undefined, { ...TEAM, quorum: 2 }, { ...TEAM, approvers: ['guest'] }),
  versions({ tool: 'read' }, ALLOW, ASK),
  versions({ tool: 'wipe' }, DENY),
  versions({ tool: 'mail' }, ASK, { ...ASK, quorum: 2 }, { ...ASK, grants: false }, TEAM, ALLOW, DENY),
  versions({ tool: 'nightly' }, { ...ASK, askFrom: 'unattended', grants: false }, ASK),
  versions({ tool: 'poll' }, { ...ASK, approvers: 'participants' }, ASK, TEAM, ALLOW),
  versions(
    { tool: 'publish' },
    { ...ASK, approvers: ['second', 'member'], selfApproval: false },
    { ...ASK, approvers: ['first', 'guest'] },
  ),
  versions(
    { name: 'deploys', tool: 'deploy' },
    { ...TEAM, quorum: 2, remind: '1m' },
    TEAM,
    { ...TEAM, chat: RELEASES },
    { ...TEAM, approvers: ['second', 'guest'], quorum: 2 },
    ALLOW,
    DENY,
  ),
];
export const TOOLS = [...new Set(VERSIONS.flat().flatMap((rule) => rule?.tool ?? []))];
export const FIRST_SETUP: Setup = { rules: VERSIONS.map(([first]) => first), deployers: DEPLOYERS };

export const rulesOf = ({ rules }: Setup) => rules.filter((rule) => rule !== undefined);

const LETTER = { tool: 'letter', action: 'ask', askFrom: 'unattended', grants: false, editable: 'body' } as const;
/** No reload changes these. */
const LETTER_RULES = [
  { tool: 'letter', args: { body: '*rival' }, action: 'deny' as const },
  { ...LETTER, args: { body: '*press' }, quorum: 2 },
  LETTER,
];

export function settingsOf(setup: Setup): SettingsInput {
  return {
    owners: OWNERS,
    people: PEOPLE,
    roles: { deployers: setup.deployers },
    limits: LIMITS,
    rules: [
      ...LETTER_RULES,
      ...REFUND_RULES,
      ...rulesOf(setup).map(({ word, ...rule }) => (word ? { ...rule, args: { text: `*${word}*` } } : rule)),
    ],
  };
}

/** The library program's. Whatever it judged by these would come out wrong. */
export const FOREIGN_SETTINGS: SettingsInput = {
  owners: PEOPLE.guest,
  limits: { cards: 1, wait: '7s', lease: '7s', grace: '1s' },
  rules: [
    { tool: 'poll', action: 'deny' },
    { tool: 'publish', action: 'allow' },
    { name: 'deploys', tool: 'deploy', action: 'ask', approvers: PEOPLE.guest, chat: RELEASES },
  ],
};
