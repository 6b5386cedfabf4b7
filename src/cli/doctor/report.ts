import { CountersignError, messageOf } from '../../base/errors.ts';
import { PlatformError } from '../../chat-surface/adapter.ts';
import { maskSecrets } from '../../text/mask.ts';
import { sanitizeForCard } from '../../text/sanitize.ts';
import { EXIT } from '../exit-codes.ts';

/** The result of one check. */
export interface Result {
  level: 'ok' | 'warning' | 'fault';
  text: string;
  /** Absent where the text itself says what to do. */
  fix?: string;
  /** `serve` would refuse to start over this. */
  stopsStart?: boolean;
}

export type Section = [title: string, results: Result[]];

export const ok = (text: string): Result => ({ level: 'ok', text });
export const warning = (text: string, fix?: string): Result => ({ level: 'warning', text, fix });
export const fault = (text: string, fix?: string): Result => ({ level: 'fault', text, fix });

/** Our errors name their own fix. */
export function faultOf(error: unknown): Result {
  const stopsStart =
    (error instanceof CountersignError && error.code === 'bad-config') ||
    (error instanceof PlatformError && error.kind === 'credentials');
  return { ...fault(messageOf(error)), stopsStart };
}

/** Runs a check, so that its failure is one result and hides no other. */
export async function attempt(check: () => Result[] | Promise<Result[]>): Promise<Result[]> {
  try {
    return await check();
  } catch (error) {
    return [faultOf(error)];
  }
}

const MARGIN = ' '.repeat(11);

function count(sections: Section[], wanted: Result['level']): string {
  const { length } = sections.flatMap(([, results]) => results).filter(({ level }) => level === wanted);
  return `${length || 'no'} ${wanted}${length === 1 ? '' : 's'}`;
}

export function formatReport(sections: Section[]): string {
  const lines = sections.flatMap(([title, results]) => [
    title,
    ...results.map(({ level, text, fix }) => {
      const label = `  ${level === 'fault' ? 'FAULT' : level}`.padEnd(MARGIN.length);
      return label + (fix ? `${text}\nFix: ${fix}` : text).replaceAll('\n', `\n${MARGIN}`);
    }),
  ]);
  const summary = `Found ${count(sections, 'fault')} and ${count(sections, 'warning')}.`;
  return sanitizeForCard(maskSecrets(`${lines.join('\n')}\n\n${summary}\n`));
}

export function exitCodeOfReport(sections: Section[]): number {
  const faults = sections.flatMap(([, results]) => results).filter(({ level }) => level === 'fault');
  if (faults.some(({ stopsStart }) => stopsStart)) return EXIT.config;
  return faults.length > 0 ? EXIT.fault : 0;
}
