import { parseDuration } from '../../base/duration.ts';
import { CountersignError } from '../../base/errors.ts';
import { quote, suggest } from '../../config/mistakes.ts';
import type { AuditEntry, AuditEvent } from '../../core/model/store-port.ts';

export type FilterOptions = Partial<
  Record<'since' | 'until' | 'agent' | 'tool' | 'approval' | 'event' | 'actor', string>
>;

const EVENTS = Object.keys({
  requested: 0,
  pushed: 0,
  'pushed-again': 0,
  'sent-late': 0,
  escalated: 0,
  voted: 0,
  picked: 0,
  edited: 0,
  settled: 0,
  corrected: 0,
  'note-closed': 0,
  claimed: 0,
  released: 0,
  finished: 0,
  discarded: 0,
  'grant-issued': 0,
  'grant-used': 0,
  'grant-revoked': 0,
  'lease-issued': 0,
  'lease-used': 0,
  'lease-revoked': 0,
  paused: 0,
  resumed: 0,
  'owner-added': 0,
  'owner-removed': 0,
  reloaded: 0,
  trimmed: 0,
} satisfies Record<AuditEvent, 0>);

const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

export function badOption(name: string, value: string, fix: string): CountersignError {
  return new CountersignError('bad-request', `--${name} cannot be ${quote(value)}; ${fix}.`);
}

/** A time without a zone is in UTC, as the times that are printed are. */
function parseTime(name: string, text: string): number {
  const agoMs = parseDuration(text);
  if (agoMs !== undefined) return Date.now() - agoMs;
  const [, day = '', time = '00:00', zone = 'Z'] = DATE.exec(text) ?? [];
  const at = Date.parse(`${day}T${time}${zone}`);
  // The parser reads 30 February as a day in March.
  if (day && !Number.isNaN(at) && new Date(day).toISOString().startsWith(day)) return at;
  throw badOption(name, text, 'write how long ago, such as 2h, or a time, such as 2027-01-31 or 2027-01-31T09:00Z');
}

/** An entry passes if it meets every option that is given. */
export function createFilter(options: FilterOptions): (entry: AuditEntry) => boolean {
  const { agent, tool, approval, event, actor } = options;
  if (event !== undefined && !EVENTS.includes(event)) throw badOption('event', event, suggest(event, EVENTS));
  const since = options.since === undefined ? -Infinity : parseTime('since', options.since);
  const until = options.until === undefined ? Infinity : parseTime('until', options.until);
  const wanted = Object.entries({ agent, tool, approvalId: approval, event, actor }).filter(
    ([, value]) => value !== undefined,
  );
  return (entry) =>
    entry.at >= since && entry.at < until && wanted.every(([name, value]) => entry[name as keyof AuditEntry] === value);
}
