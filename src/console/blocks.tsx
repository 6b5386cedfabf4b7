// The chat's messages, drawn. Strings become text nodes: nothing on this page is ever parsed as markup.

import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { UNITS_MS } from '../base/time-units.ts';
import type { Block, Span } from '../chat-surface/message.ts';
import type { Section } from '../server/console/protocol.ts';
import { Cell, useCell } from './cell.ts';
import { daemonNow } from './connection.ts';
import { language } from './words.ts';

const SIGNS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };
/** The browser lays out only the chunks that are on the screen. */
const CHUNK_LINES = 200;
/** Later lines are plain text until they are scrolled to. */
const DRAWN_AT_ONCE = 1000;

const seconds = new Cell(0);
setInterval(() => seconds.set(seconds.value + 1), 1000);

/** The largest unit that says a length closely enough. */
export function inUnits(lengthMs: number): [number, 'day' | 'hour' | 'minute' | 'second'] {
  const [unit, ms] = UNITS_MS.find(([, size]) => lengthMs >= 1.5 * size) ?? ['second', 1000];
  return [Math.round(lengthMs / ms), unit];
}

export function TimeLeft({ at, short }: { at: number; short?: boolean }): VNode {
  useCell(seconds);
  const format = useMemo(
    () => new Intl.RelativeTimeFormat(language(), { style: short ? 'short' : 'long' }),
    [language()],
  );
  return <time dateTime={new Date(at).toISOString()}>{format.format(...inUnits(Math.max(0, at - daemonNow())))}</time>;
}

function drawSpan(span: Span): VNode | string {
  if (span.kind === 'literal') return <code>{span.text}</code>;
  if (span.kind === 'mention') return span.label;
  if (span.kind === 'text') return span.bold ? <b>{span.text}</b> : span.text;
  if (span.style === 'relative') return <TimeLeft at={span.at} />;
  const at = new Date(span.at);
  const text = at.toLocaleString(language(), { dateStyle: 'medium', timeStyle: 'short' });
  return <time dateTime={at.toISOString()}>{text}</time>;
}

export function Spans({ spans }: { spans: Span[] }): VNode {
  return <>{spans.map(drawSpan)}</>;
}

function drawBlock(block: Block): VNode {
  if (block.kind === 'heading') return <h2>{block.spans.map(drawSpan)}</h2>;
  if (block.kind !== 'code') return <p class={block.kind}>{block.spans.map(drawSpan)}</p>;
  const isDiff = block.language === 'diff';
  // Each of several lines gets a mark in the margin, so that a new command cannot pass for a line that only wraps.
  return (
    <pre class={isDiff ? 'diff' : 'marked'}>
      {block.text.split('\n').map((line) => (
        <span class={isDiff ? SIGNS[line.charAt(0)] : undefined}>{`${line}\n`}</span>
      ))}
    </pre>
  );
}

export function Blocks({ blocks }: { blocks: Block[] }): VNode {
  return <>{blocks.map(drawBlock)}</>;
}

/** In a file's diff a line has its number in the new file, or in the old if it is removed. Any other text is counted. */
function lineNumbers(lines: string[], diff: Section['diff']): (number | undefined)[] {
  if (diff !== 'file') return lines.map((_, index) => index + 1);
  let [old, fresh] = [1, 1];
  return lines.map((line) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [old, fresh] = [Number(hunk[1]), Number(hunk[2])];
    if (line[0] === '-') return old++;
    if (line[0] === ' ') old++;
    return line[0] === ' ' || line[0] === '+' ? fresh++ : undefined;
  });
}

function Chunk({ lines, isLate, draw }: { lines: string[]; isLate: boolean; draw(): VNode[] }): VNode {
  const node = useRef<HTMLDivElement>(null);
  const [isSeen, setSeen] = useState(!isLate);
  useEffect(() => {
    if (isSeen || !node.current) return;
    const observer = new IntersectionObserver((all) => all.some((each) => each.isIntersecting) && setSeen(true));
    observer.observe(node.current);
    return () => observer.disconnect();
  }, [isSeen]);
  return (
    <div ref={node} class="chunk">
      {isSeen ? draw() : <span>{`${lines.join('\n')}\n`}</span>}
    </div>
  );
}

function drawSection({ title, text, diff }: Section): VNode {
  const lines = text.split('\n');
  const numbers = lines.length > 1 ? lineNumbers(lines, diff) : [];
  const chunks = Array.from({ length: Math.ceil(lines.length / CHUNK_LINES) }, (_, chunk) => {
    const from = chunk * CHUNK_LINES;
    const own = lines.slice(from, from + CHUNK_LINES);
    const draw = (): VNode[] =>
      own.map((line, index) => (
        <span class={diff && SIGNS[line.charAt(0)]} data-line={numbers[from + index]}>{`${line}\n`}</span>
      ));
    return <Chunk lines={own} isLate={from >= DRAWN_AT_ONCE} draw={draw} />;
  });
  return (
    <figure class={lines.length > 1 ? 'section' : 'section short'}>
      {title && <figcaption>{title}</figcaption>}
      <pre class={lines.length > 1 ? 'numbered' : undefined}>{chunks}</pre>
    </figure>
  );
}

export function Sections({ sections }: { sections: Section[] }): VNode {
  return useMemo(() => <div>{sections.map(drawSection)}</div>, [sections]);
}
