import { join } from 'node:path';
import { Sqlite } from '../../dist/store/sqlite-driver.js';
import type { Contender, Place } from '../contender.ts';
import { CREATE, floor, type Write } from './floor.ts';

export function openCalls(dir: string): Sqlite.Database {
  const db = new Sqlite(join(dir, 'calls.db'));
  db.pragma('journal_mode = WAL');
  db.pragma('synchronous = FULL');
  return db.exec(CREATE);
}

export function committer(db: Sqlite.Database): (writes: Write[]) => void {
  const insert = db.prepare('insert into calls values (?, ?, ?)');
  const update = db.prepare('update calls set state = ? where id = ?');
  return db.transaction((writes: Write[]) => {
    for (const { id, state, args } of writes) args ? insert.run(id, state, args) : update.run(state, id);
  });
}

export async function setUp({ dir }: Place): Promise<Contender> {
  const db = openCalls(dir);
  return floor(committer(db), () => db.close());
}
