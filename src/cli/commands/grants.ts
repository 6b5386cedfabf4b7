import { CountersignError } from '../../base/errors.ts';
import { formatIdentity, TERMINAL } from '../../base/identity.ts';
import { onOneLine, reveal } from '../../chat-surface/views/reveal.ts';
import type { Grant } from '../../core/model/approval.ts';
import { describeCoverage } from '../coverage.ts';
import { succeed } from '../output.ts';
import { hasTerminal, typesYes } from '../prompts.ts';
import { withEngine } from '../with-engine.ts';

const ACTOR = { who: TERMINAL, surface: 'cli' };

/** `countersign grants`: what runs without asking, oldest first. */
export async function listGrants({ json = false, all = false }: { json?: boolean; all?: boolean }): Promise<number> {
  // Alone, `--all` could be meant as "list all".
  if (all)
    return !hasTerminal() || (await typesYes('Revoke every grant?'))
      ? revokeGrants(undefined, true)
      : succeed('Nothing was changed.');
  const grants = await withEngine((engine) => engine.listGrants());
  if (json) return succeed(JSON.stringify(grants));
  return succeed(grants.map(describe).join('\n\n') || 'No grants are active.');
}

/** `countersign grants revoke ID`, or `--all`. */
export async function revokeGrants(id: string | undefined, all: boolean): Promise<number> {
  if (all === (id !== undefined)) {
    throw new CountersignError('bad-request', 'Give either the id of a grant, from `countersign grants`, or --all.');
  }
  const count = await withEngine((engine) => engine.revokeGrants((grant) => all || grant.id === id, ACTOR));
  if (count === 0 && !all)
    throw new CountersignError('bad-request', 'No active grant has that id. `countersign grants` lists them.');
  return succeed(
    count === 0
      ? 'No grants are active.'
      : `Revoked ${count} ${count === 1 ? 'grant' : 'grants'}. Such calls will ask again.`,
  );
}

function describe({ id, coverage, scope, rule, ceiling = {}, issuer, createdAt, expiresAt, uses }: Grant): string {
  const time = (at: number): string => `${new Date(at).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const amounts = Object.entries(ceiling).map(([resource, amount]) => `${amount} ${resource}`);
  const details = [
    scope.agent && `agent ${scope.agent}`,
    scope.project && `project ${scope.project}`,
    rule && `rule ${rule}`,
    amounts.length > 0 && `up to ${amounts.join(', ')}`,
    `given by ${formatIdentity(issuer)} on ${time(createdAt)}`,
    expiresAt === undefined ? 'no expiry' : `until ${time(expiresAt)}`,
    `${uses} ${uses === 1 ? 'use' : 'uses'}`,
  ];
  const lines = [describeCoverage(coverage), details.filter(Boolean).join(' · ')];
  return [id, ...lines.map((line) => `  ${onOneLine(reveal(line))}`)].join('\n');
}
