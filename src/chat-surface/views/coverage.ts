import type { Coverage } from '../../base/types.ts';
import type { Approval } from '../../core/model/approval.ts';
import type { Span } from '../message.ts';
import type { Pen } from './pen.ts';
import { joined, spansOf } from './spans.ts';

/** Longer code is not quoted a second time on its own card. */
const LONGEST_QUOTED = 40;

/** What a grant lets through. Beside the call that it came from, that call's command and folder are not repeated. */
export function coverageOf(coverage: Coverage, pen: Pen, beside?: Approval): Span[] {
  const { around, say } = pen.words;
  const inFolder = (folder: string | undefined): Span[] =>
    folder === undefined
      ? []
      : spansOf(
          folder === beside?.facts.cwd
            ? say('covers.this-folder')
            : around('covers.folder', { folder: pen.inline(folder) }),
        );
  const limits = spansOf(
    'server' in coverage &&
      coverage.server !== undefined &&
      around('covers.server', { server: pen.inline(coverage.server) }),
    'unsandboxed' in coverage && coverage.unsandboxed && say('covers.unsandboxed'),
    'scripts' in coverage &&
      coverage.scripts.length > 0 &&
      around('covers.scripts', { scripts: pen.list(coverage.scripts, ' / ') }),
  );
  switch (coverage.kind) {
    case 'command':
      return spansOf(exactly(coverage.command, pen, beside), inFolder(coverage.cwd), limits);
    case 'program':
      return spansOf(around('covers.program', { name: pen.inline(coverage.name) }), inFolder(coverage.project), limits);
    case 'edit':
      return spansOf(say('covers.edit'), inFolder(coverage.project));
    case 'fetch':
      return around('covers.fetch', { host: pen.inline(coverage.host) });
    case 'tool':
      return spansOf(around('covers.tool', { tool: pen.inline(coverage.tool) }), limits);
    case 'call': {
      const { tool, args } = coverage;
      if (args === undefined) return spansOf(say('covers.this-call'));
      return spansOf(around('covers.call', { tool: pen.inline(tool), args: pen.inline(args) }), limits);
    }
    case 'several':
      return joined(
        say('covers.and'),
        coverage.parts.map((part) => coverageOf(part, pen, beside)),
      );
  }
}

function exactly(command: string, pen: Pen, beside?: Approval): Span[] | string {
  const { around, say } = pen.words;
  const line = beside?.facts.command;
  if (line === command) return say('covers.this-command');
  if (command.length > LONGEST_QUOTED && line?.includes(command)) return say('covers.this-code');
  return around('covers.command', { command: pen.inline(command) });
}

/** The foreign texts that a coverage names. */
export function textsOf(coverage: Coverage): string[] {
  if (coverage.kind === 'several') return coverage.parts.flatMap(textsOf);
  const { kind, ...fields } = coverage;
  return Object.values(fields)
    .flat()
    .filter((value) => typeof value === 'string');
}
