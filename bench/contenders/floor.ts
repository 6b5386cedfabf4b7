import { argsOf, type Contender } from '../contender.ts';
import { grouped } from '../grouped.ts';

export const CREATE = 'create table calls (id integer primary key, state text not null, args text)';

/** An insert if it has `args`, otherwise an update. */
export interface Write {
  id: number;
  state: string;
  args?: string;
}

/** Three bare commits, and no other work. */
export function floor(commit: (writes: Write[]) => unknown, close: () => unknown): Contender {
  const write = grouped(commit);
  return {
    async cycle(id) {
      await write({ id, state: 'pending', args: JSON.stringify(argsOf(id)) });
      for (const state of ['claimed', 'finished']) await write({ id, state });
    },
    close,
  };
}
