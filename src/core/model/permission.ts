import type { Estimate } from '../../base/types.ts';
import type { GrantOffer } from './format.ts';

/** What a standing lease and a grant have in common. */
export interface Permission {
  capability: string;
  principal: string;
  effects: string[];
  /** Absent: no ceiling. Otherwise a resource that it does not name is not covered. */
  ceiling?: Estimate;
  expiresAt?: number;
}

export interface Use {
  capability: string;
  principal: string;
  effects?: string[];
  estimate?: Estimate;
}

export function isExpired({ expiresAt }: { expiresAt?: number }, now: number): boolean {
  return expiresAt !== undefined && now >= expiresAt;
}

export function permits(permission: Permission, use: Use, now: number): boolean {
  const { ceiling } = permission;
  return (
    permission.capability === use.capability &&
    permission.principal === use.principal &&
    !isExpired(permission, now) &&
    (use.effects ?? []).every((effect) => permission.effects.includes(effect)) &&
    (!ceiling || Object.entries(use.estimate ?? {}).every(([name, amount]) => amount <= (ceiling[name] ?? 0)))
  );
}

/** The grants that one tap on this offer gives, and that a call with this offer needs. */
export function partsOfOffer(offer: GrantOffer | undefined): GrantOffer[] {
  if (offer?.coverage.kind !== 'several') return offer ? [offer] : [];
  const keys = offer.key.split(' ');
  return offer.coverage.parts.map((coverage, index) => ({ key: keys[index] ?? '', coverage }));
}
