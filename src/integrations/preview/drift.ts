import type { Consequence, Drift, Preview } from '../../base/preview.ts';

/** What a second look finds that a person did not approve. What the card called "not measured" binds nothing. */
export function driftBetween(shown: Preview, now: Preview): Drift | undefined {
  const measured = shown.filter(({ kind }) => kind !== 'line');
  // Without a part, it is about the whole call.
  if (measured.some(({ kind, part }) => kind === 'unmeasured' && part === undefined)) return undefined;
  for (const part of new Set([...measured, ...now].map((each) => each.part))) {
    const [was = [], is = []] = [measured, now].map((preview) => preview.filter((each) => each.part === part));
    if (was.some(({ kind }) => kind === 'unmeasured')) continue;
    if (is.some(({ kind }) => kind === 'unmeasured')) return { kind: 'unmeasured' };
    // What has gone from the list is no longer lost.
    const worse = is.find((each, index) => isWorse(was[index], each));
    if (worse) return driftOf(worse);
  }
  return undefined;
}

function isWorse(was: Consequence | undefined, is: Consequence): boolean {
  if (was?.kind !== is.kind) return true;
  if (was.seal !== is.seal) return !('count' in is && is.count === 0);
  if (!('count' in was && 'count' in is) || was.atLeast) return false;
  // The same branch loses more once another that held its commits has gone.
  if (was.seal !== undefined) return is.count > was.count;
  const [before, after] = [was, is].map((each) => ('bytes' in each ? each.unrecoverable : each.count));
  if (before === undefined) return is.count > was.count;
  return (after ?? is.count) > before || (is.writtenAt ?? 0) > (was.writtenAt ?? 0);
}

function driftOf(each: Consequence): Drift {
  switch (each.kind) {
    case 'push':
      return { kind: 'commits' };
    case 'file':
      return { kind: 'file', name: each.path };
    case 'overwrite':
      return { kind: 'file', name: each.names.join(', ') };
    case 'task':
    case 'script':
      return { kind: 'file', name: each.name };
    default:
      return { kind: 'count' in each ? 'loss' : 'destination' };
  }
}
