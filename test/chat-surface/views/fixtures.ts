import type { Approval, Grant } from '../../../src/base/types.ts';
import type { Format } from '../../../src/chat-surface/adapter.ts';
import type { Message } from '../../../src/chat-surface/message.ts';
import type { CardOptions } from '../../../src/chat-surface/views/types.ts';
import { factsOf } from '../../../src/text/facts.ts';

export const NOW = Date.UTC(2027, 0, 2, 10);
export const ANA = { platform: 'telegram', userId: '123' };

export function approval(fields: Partial<Approval> = {}): Approval {
  return {
    id: '3f9c2a71d4e8',
    state: 'pending',
    target: 'tool',
    agent: 'ci',
    sessionId: 's1',
    origin: { kind: 'hand', participants: [ANA] },
    tool: 'shell',
    facts: { command: 'npm publish', cwd: '/srv/app', params: {} },
    effects: [],
    estimate: {},
    options: ['approve', 'deny'],
    quorum: 1,
    votes: [],
    contentHash: 'hash',
    createdAt: NOW,
    pushedAt: NOW,
    expiresAt: NOW + 300_000,
    ...fields,
  };
}

export const running = (command: string, fields: Partial<Approval> = {}) =>
  approval({ facts: factsOf({ command }, { kind: 'command', command: 'command' }), ...fields });

export function answered(open: Approval, decision = 'approve', name = 'ana', fields = {}): Approval {
  const state = decision === 'deny' ? 'denied' : 'approved';
  const votes = [...open.votes, { who: ANA, name, decision, at: NOW }];
  return { ...open, state, votes, settlement: { state, source: 'answer', at: NOW, by: ANA }, ...fields };
}

export function grant(fields: Partial<Grant> = {}): Grant {
  const scope = { tenant: 'default', user: 'u', agent: 'ci' };
  const coverage = { kind: 'fetch', host: 'example.com' } as const;
  return { id: 'g1', scope, coverage, issuer: ANA, issuerName: 'ana', createdAt: NOW, uses: 3, ...fields };
}

/** The words of a message, with foreign text in «». */
export function read({ blocks }: Message): string {
  const wordsOf = (span) => (span.kind === 'literal' ? `«${span.text}»` : (span.text ?? span.label ?? span.fallback));
  return blocks
    .map((block) => (block.kind === 'code' ? `«${block.text}»` : block.spans.map(wordsOf).join('')))
    .join('\n');
}

export const within = (length: number): Format => ({
  fits: (message) => read(message).length <= length,
  alters: () => false,
});

export function optionsFor(format: Format = within(4000), fields: Partial<CardOptions> = {}): CardOptions {
  return { format, platform: 'telegram', dataOf: (action) => `t:${action}`, mention: [], ping: false, ...fields };
}
