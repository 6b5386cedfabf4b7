import { DAY_MS } from '../../base/time-units.ts';
import type { Block, Span } from '../message.ts';

/** A string is our own words. What is absent is left out. */
export type Part = string | Span | Span[] | undefined | false;

export function spansOf(...parts: Part[]): Span[] {
  const spans: Span[] = [];
  for (const part of parts) {
    if (!part) continue;
    if (Array.isArray(part)) spans.push(...part);
    else spans.push(typeof part === 'string' ? { kind: 'text', text: part } : part);
  }
  return spans;
}

export function joined(separator: string, parts: Part[]): Span[] {
  const present = parts.map((part) => spansOf(part)).filter((spans) => spans.length > 0);
  return present.flatMap((spans, index) => spansOf(index > 0 && separator, spans));
}

export const heading = (...parts: Part[]): Block => ({ kind: 'heading', spans: spansOf(...parts) });
export const line = (...parts: Part[]): Block => ({ kind: 'line', spans: spansOf(...parts) });
export const small = (...parts: Part[]): Block => ({ kind: 'small', spans: spansOf(...parts) });
export const bold = (text: string): Span => ({ kind: 'text', text, bold: true });

/** For text that is already safe to show on one line. */
export const literal = (text: string): Span => ({ kind: 'literal', text });

/** The date is left out when the time is on the same day as `since`. */
export function utc(at: number, since?: number): string {
  const stamp = new Date(at).toISOString();
  const sameDay = since !== undefined && Math.floor(at / DAY_MS) === Math.floor(since / DAY_MS);
  return `${sameDay ? '' : `${stamp.slice(0, 10)} `}${stamp.slice(11, 16)} UTC`;
}

export const clock = (at: number): Span => ({ kind: 'time', at, style: 'clock', fallback: utc(at) });
