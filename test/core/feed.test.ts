import { expect, test } from 'vitest';
import { Feed } from '../../src/core/runtime/feed.ts';
import { memoryLog } from '../support/service.ts';

const entry = (seq, event) => ({ seq, at: 0, event, approvalId: 'a' });

test('a slow read never brings a settled approval back to life, though two callers catch up at once', async () => {
  const [pending, settled] = [
    { id: 'a', status: {} },
    { id: 'a', status: { settlement: {} } },
  ];
  const reads = [];
  const store = {
    auditAfter: async (seq) => [entry(1, 'requested'), entry(2, 'pushed')].slice(seq),
    approval: () => new Promise((resolve) => reads.push(() => resolve(pending))),
  };
  const feed = new Feed({ store, log: memoryLog() });
  const heard = [];
  feed.subscribe(({ record }) => heard.push(record));
  const both = Promise.all([feed.catchUp(1), feed.catchUp(2)]);
  await new Promise(setImmediate);
  reads[0]();
  await new Promise(setImmediate);
  feed.committed([entry(3, 'settled')], settled);
  reads[1]();
  await both;
  expect(heard).toEqual([pending, settled, settled]);
});
