import type { Writable } from 'node:stream';

const LINE_FEED = 0x0a;
/** Enough of a line's end to find a message's id in. */
export const END_BYTES = 2048;

/** The lines of a stream as bytes, each with its line break. Of one past the limit, the middle is dropped as it comes. */
export async function* linesOf(chunks: AsyncIterable<Buffer>, limitBytes = Infinity): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  let kept = 0;
  let end: Buffer = Buffer.alloc(0);
  const add = (part: Buffer): void => {
    if (kept > limitBytes) end = Buffer.concat([end, part]).subarray(-END_BYTES);
    else {
      parts.push(part);
      kept += part.length;
    }
  };
  for await (const chunk of chunks) {
    let start = 0;
    for (let at = chunk.indexOf(LINE_FEED); at !== -1; at = chunk.indexOf(LINE_FEED, start)) {
      add(chunk.subarray(start, at + 1));
      yield Buffer.concat([...parts, end]);
      [parts, kept, end] = [[], 0, Buffer.alloc(0)];
      start = at + 1;
    }
    if (start < chunk.length) add(chunk.subarray(start));
  }
  if (parts.length > 0) yield Buffer.concat([...parts, end, Buffer.of(LINE_FEED)]);
}

/** Resolves once the line is out or the stream has failed, so a slow reader slows the writer. */
export function writeLine(stream: Writable, line: Buffer | string): Promise<void> {
  return new Promise((resolve) => stream.write(line, () => resolve()));
}
