// The doors' way into preview/, which is loaded only once there is to be a card.

import type { Drift, Preview } from '../base/preview.ts';
import type { Subject } from './preview/index.ts';

export type { Subject };

let load = (): Promise<typeof import('./preview/index.ts')> => import('./preview/index.js');

/** For the hook's bundle: code that runs from saved bytecode cannot import. */
export function loadPreviewsWith(importer: typeof load): void {
  load = importer;
}

export async function firstLook(subject: Subject): Promise<Preview> {
  return (await load()).measure(subject);
}

export interface Bound {
  binding?: { findChange(): Promise<Drift | undefined> };
  subject?: Subject;
}

/** What is no longer as it was when the call was asked for. `shown` is the preview on its card, if it had one. */
export async function secondLook({ binding, subject }: Bound, shown: Preview | undefined): Promise<Drift | undefined> {
  try {
    const change = await binding?.findChange();
    if (change) return change;
    return subject && shown && (await (await load()).findDrift(subject, shown));
  } catch {
    return { kind: 'unmeasured' };
  }
}

/** For the model. */
export function refusalFor({ kind, name }: Drift): string {
  const what = {
    file: `${name} changed`,
    folder: `The folder ${name} changed`,
    task: `The task "${name}" changed`,
    input: 'The input changed',
    commits: 'The commits of this push changed',
    loss: 'The work that would be lost for good grew',
    destination: 'What the call would act on changed',
    unmeasured: 'Something that the call uses could no longer be looked at',
  }[kind];
  return `${what} after approval was asked for, so the call did not run. A new request shows it as it is now.`;
}
