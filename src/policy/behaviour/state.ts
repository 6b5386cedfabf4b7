import { ANYTHING, isNumeric, NUMBER } from './values.ts';

/** What earlier commands of a line have left for the next. It is never changed, only replaced. */
export interface State {
  folders: string[];
  variables: Map<string, string>;
}

/** What a piece of a line leaves: if it succeeded, and however it ended. */
export interface Outcome {
  ok: State;
  any: State;
  /** What is known of its output. */
  prints: string;
}

const MOST_FOLDERS = 6;

export function leaving(state: State, prints = ANYTHING): Outcome {
  return { ok: state, any: state, prints };
}

export function withVariable(state: State, name: string, value: string): State {
  return { ...state, variables: new Map(state.variables).set(name, value) };
}

/** A state that stands for both. It is `a` itself if `b` adds nothing. */
export function either(a: State, b: State): State {
  if (a === b) return a;
  let state = a;
  const folders = [...new Set([...a.folders, ...b.folders])];
  if (folders.length > a.folders.length && a.folders[0] !== `/${ANYTHING}`) {
    state = { ...state, folders: folders.length > MOST_FOLDERS ? [`/${ANYTHING}`] : folders };
  }
  for (const name of new Set([...a.variables.keys(), ...b.variables.keys()])) {
    const [one, other] = [a.variables.get(name), b.variables.get(name)];
    const both = one === other ? one : isNumeric(one) && isNumeric(other) ? NUMBER : ANYTHING;
    if (both !== one) state = withVariable(state, name, both ?? ANYTHING);
  }
  return state;
}
