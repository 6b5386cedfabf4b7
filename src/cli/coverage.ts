import type { Coverage } from '../base/types.ts';

/** What a grant lets through, for a terminal. */
export function describeCoverage(coverage: Coverage): string {
  const limits = [
    'cwd' in coverage && coverage.cwd && ` in ${coverage.cwd}`,
    'project' in coverage && coverage.project && ` in ${coverage.project}`,
    'server' in coverage && coverage.server && ` on ${coverage.server}`,
    'unsandboxed' in coverage && coverage.unsandboxed && ', outside the sandbox',
    'scripts' in coverage && coverage.scripts.length > 0 && `, until ${coverage.scripts.join(' or ')} changes`,
  ];
  return subjectOf(coverage) + limits.filter(Boolean).join('');
}

function subjectOf(coverage: Coverage): string {
  switch (coverage.kind) {
    case 'command':
      return `exactly \`${coverage.command}\``;
    case 'program':
      return `\`${coverage.name} …\``;
    case 'edit':
      return 'edits';
    case 'fetch':
      return `GET requests to ${coverage.host}`;
    case 'tool':
      return `any call of ${coverage.tool}`;
    case 'call':
      return `${coverage.tool} with exactly ${coverage.args ?? 'these arguments'}`;
    case 'several':
      return coverage.parts.map((part) => describeCoverage(part)).join('; ');
  }
}
