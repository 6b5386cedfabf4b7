// The three parts of a record as they are stored. The order of each layout is part of the stored format, with the
// commonest fields first. A part that was stored in format 1 is an object with names.

import type { ApprovalRecord, Ask, Presentation, Status } from '../core/model/format.ts';
import { isShortAsk, packShortAsk, unpackShortAsk } from './allowed-asks.ts';
import { Layout } from './layout.ts';

const WHO = new Layout('platform', 'userId');

const ASK = new Layout(
  'tool',
  ['facts', new Layout('params', 'command', 'cwd', 'diff')],
  'createdAt',
  'agent',
  ['scope', new Layout('tenant', 'user', 'agent', 'project')],
  'kind',
  'effects',
  'estimate',
  ['origin', new Layout('kind', ['participants', [WHO]])],
  'contentHash',
  'fingerprint',
  'digest',
  ['keys', new Layout('agent', 'session', 'parents', 'twin', 'call', 'turn')],
  'sessionId',
  'program',
  'callId',
  'anonymous',
  'acceptsEdits',
  'process',
);

const PRESENTATION = new Layout(
  'place',
  'ownerOnly',
  'rule',
  ['terms', new Layout('approvers', 'askFrom', 'quorum', 'selfApproval', 'rule')],
  ['periods', new Layout('leaseMs', 'graceMs')],
  'people',
  'does',
  ['cause', new Layout('does', 'text', 'span', 'why', 'detail')],
  ['grant', new Layout('key', 'coverage')],
);

const STATUS = new Layout(
  ['pushes', [new Layout('seat', ['who', WHO], 'received', 'outboxed')]],
  ['votes', [new Layout(['who', WHO], 'decision', 'at', 'name')]],
  ['settlement', new Layout('state', 'source', 'at', ['by', WHO])],
  ['lease', new Layout('status', 'expiresAt', 'claimId', 'aliveUntil', 'unheard')],
  'outcome',
  'pushedAt',
  'expiresAt',
);

function read<Part>(stored: unknown, layout: Layout): Part {
  return (Array.isArray(stored) ? layout.unpack(stored) : stored) as Part;
}

export function askText(record: ApprovalRecord): string {
  return JSON.stringify(packShortAsk(record) ?? ASK.pack(record.ask));
}

export function presentationText({ presentation }: ApprovalRecord): string {
  return JSON.stringify(PRESENTATION.pack(presentation));
}

export function statusText(status: Status): string {
  return JSON.stringify(STATUS.pack(status));
}

export function readAsk(id: string, text: string): Ask {
  const stored = JSON.parse(text);
  return isShortAsk(stored) ? unpackShortAsk(id, stored) : read(stored, ASK);
}

export function readPresentation(text: string): Presentation {
  return read(JSON.parse(text), PRESENTATION);
}

export function readStatus(text: string): Status {
  return read(JSON.parse(text), STATUS);
}
