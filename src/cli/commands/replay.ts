import { stringify } from 'yaml';
import { CountersignError } from '../../base/errors.ts';
import { readVariables } from '../../config/environment.ts';
import { findOwnFiles } from '../../config/own-files.ts';
import { loadSettingsFile } from '../../config/settings-file.ts';
import { createPolicy } from '../../policy/index.ts';
import { type CauseCount, type Suggestion, suggestRules, topCauses } from '../../policy/insights.ts';
import { sanitizeForCard } from '../../text/sanitize.ts';
import { print } from '../output.ts';
import { Tally } from '../replay/tally.ts';
import { findTranscripts } from '../replay/transcripts.ts';

interface Report {
  configFile?: string;
  transcripts: number;
  calls: number;
  unreadable: number;
  denied: number;
  cards: number;
  cardsPer100: number;
  withoutGrants: { cards: number; cardsPer100: number };
  causes: CauseCount[];
  suggestions: Suggestion[];
}

/** `countersign replay`: judges recorded agent work under today's rules. It runs nothing, and needs no daemon. */
export async function replay(paths: string[], options: { json?: boolean }): Promise<number> {
  const surroundings = { cwd: process.cwd(), env: process.env };
  const variables = readVariables(surroundings);
  const { settings, configFile } = loadSettingsFile(surroundings.cwd, variables);
  const ownFiles = findOwnFiles(surroundings, variables, configFile);
  const transcripts = findTranscripts(paths, process.env);
  const tally = new Tally(createPolicy(settings, ownFiles));
  for (const transcript of transcripts) await tally.add(transcript);

  const { calls, unreadable, denied, asking, cards } = tally;
  if (calls === 0) {
    const where = paths.join(', ') || 'the folders of Claude Code and Codex';
    throw new CountersignError(
      'bad-request',
      `Found no tool call in ${where}. Name their .jsonl transcripts, or a folder of them.`,
    );
  }
  const rate = ({ length }: unknown[]): Report['withoutGrants'] => ({
    cards: length,
    cardsPer100: Math.round((1000 * length) / calls) / 10,
  });
  const report: Report = {
    configFile,
    transcripts: transcripts.length,
    calls,
    unreadable,
    denied,
    ...rate(cards),
    withoutGrants: rate(asking),
    causes: topCauses(cards),
    suggestions: suggestRules(settings.rules, asking, ownFiles),
  };
  print(options.json ? JSON.stringify(report) : sanitizeForCard(linesOf(report).join('\n')));
  return 0;
}

function linesOf(report: Report): string[] {
  const { configFile, transcripts, calls, unreadable, denied, cardsPer100, withoutGrants } = report;
  const causes = report.causes.map(
    ({ cards, does, what }) => `${String(cards).padStart(7)}  ${does.padEnd(8)} ${what}`,
  );
  const rules = report.suggestions.map(({ rule, quiets }) => {
    return `  - ${stringify(rule, { collectionStyle: 'flow', lineWidth: 0 }).trim()} # calls: ${quiets}`;
  });
  return [
    `Rules: ${configFile ?? 'none. `countersign hook install AGENT --rules` writes some'}`,
    `Transcripts: ${transcripts}. Calls: ${calls}. Denied by a rule: ${denied}. Unreadable lines: ${unreadable}.`,
    `Cards per 100 calls: ${cardsPer100} if you tap "Always allow" where it is offered, ${withoutGrants.cardsPer100} if you never do.`,
    ...(causes.length > 0 ? ['', 'Top causes of those cards:', ...causes] : []),
    ...(rules.length > 0
      ? ['', 'Rules that quiet calls in every project. Paste those you trust at the end of `rules:`', ...rules]
      : []),
  ];
}
