import type { Behaviour, Identity } from '../base/types.ts';
import type { Budget, Terms } from '../core/model/format.ts';
import type { Range } from './arguments.ts';

/** Which calls a rule is about. Every field that is present must match; within a list, any entry may. */
interface Match {
  tool?: string[];
  agent?: string[];
  server?: string[];
  command?: string[];
  does?: Behaviour[];
  args?: Record<string, string[] | Range>;
}

export type Rule = { name?: string; match: Match } & (
  | { action: 'allow'; budget?: Omit<Budget, 'key' | 'rule'> }
  | { action: 'deny'; reason?: string }
  /** `grantsRisky`: it spells out `grants: true`, and so offers a grant even for a secret or a push. */
  | { action: 'ask'; terms: Omit<Terms, 'rule'>; grants: boolean; grantsRisky?: boolean }
);

export interface Directory {
  owners: Identity[];
  people: Map<string, Identity[]>;
  roles: Map<string, Identity[]>;
}

export interface PolicySettings extends Directory {
  rules: Rule[];
}

export interface PolicyOptions {
  /** Owners that the configuration does not list: those who paired, and the terminal. */
  extraOwners?: Identity[];
  /** Files and folders that no call may change without a tap, as absolute paths. */
  protectedPaths?: string[];
}
