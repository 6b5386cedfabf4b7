import type { AuditEntry } from '../../core/model/store-port.ts';
import { sanitizeForCard } from '../../text/sanitize.ts';

const PLAIN = /^[\w@+:,./-]+$/;
// What JSON leaves as it is, and a terminal or a line splitter would act on.
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

function escapeUnits(character: string): string {
  return character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function jsonLine(entry: AuditEntry): string {
  return `${JSON.stringify(entry).replace(UNSEEN, escapeUnits)}\n`;
}

/** Quoted unless plain, so that a tool's name cannot pass for another field or another line. */
function word(value: unknown): string {
  const text = Array.isArray(value) ? value.join() : value;
  return typeof text === 'string' && PLAIN.test(text) ? text : sanitizeForCard(JSON.stringify(text));
}

export function readableLine({ seq, at, event, approvalId, tenant, ...rest }: AuditEntry): string {
  const fields = Object.entries({ approval: approvalId, tenant: tenant === 'default' ? undefined : tenant, ...rest })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${word(name)}=${word(value)}`);
  const line = [String(seq).padStart(6), new Date(at).toJSON(), word(event).padEnd(13), fields.join(' ')].join('  ');
  return `${line.trimEnd()}\n`;
}
