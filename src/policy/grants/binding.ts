import { digest } from '../../base/digest.ts';
import type { Behaviour, Coverage } from '../../base/types.ts';
import type { Part } from '../behaviour/part.ts';
import { resolvePath } from '../paths.ts';
import { remember } from '../remember.ts';
import type { Subject } from '../subject.ts';

export interface Binding {
  coverage: Coverage;
  /** All that two calls must share to share the grant, besides their rule, kind and server. */
  bound: unknown[];
  /** Those include values of the call, which may be secrets. */
  holdsValues?: boolean;
  /** And these arguments, as canonical JSON. They stay out of the key's first part, which one look-up answers for every call of a tool. */
  args?: string;
}

/** `whole`: only a grant for this very call would be safe. Undefined: none would. */
export type PartBinding = Binding | 'whole' | undefined;

const RISKY: Behaviour[] = ['secret', 'destroy', 'publish', 'system'];
/** A "project" that holds a person's start-up files and keys. */
const TOO_WIDE = /^([A-Z]:)?(\/|\/root|\/(home|Users)(\/[^/]+)?)\/?$/;

const digestOf = remember(digest);

export function offerKeyOf({ call }: Subject, rules: string[], ...bound: unknown[]): string {
  return digestOf(JSON.stringify([rules, call.kind, call.server, ...bound]));
}

export function isRisky(does: Behaviour): boolean {
  return RISKY.includes(does);
}

/** What a grant calls the project: for a worktree its repository, and for a call without one its folder. */
export function projectOf({ call: { scope }, project, base }: Subject): string | undefined {
  return project && scope.project ? resolvePath(scope.project) : base;
}

/** One grant for every way of editing a project's files. */
export function bindEdit(subject: Subject): Binding | undefined {
  const project = projectOf(subject);
  return project && !TOO_WIDE.test(project)
    ? { coverage: { kind: 'edit', project }, bound: ['edit', project] }
    : undefined;
}

/** One grant for every way of reading from a host. */
export function bindFetch({ host }: Part): PartBinding {
  return host ? { coverage: { kind: 'fetch', host }, bound: ['fetch', host] } : 'whole';
}
