import { expect, it } from 'vitest';
import { onEachDatabase, open } from './databases.ts';
import { record } from './records.ts';

onEachDatabase((fresh) => {
  it.each([1, 5, 70])('finds each earlier call and its twin when %i pairs of requests share a batch', async (count) => {
    const store = await open(await fresh());
    let seq = 0;
    const arrive = (n: number) => {
      const request = record(++seq, {}, { call: `c${n}`, twin: `t${n}` });
      request.ask.anonymous = true;
      return store.write(async (tx) => {
        const earlier = await tx.approvalOfCall(`c${n}`);
        const { twins } = await tx.pressure(request, { pushed: 0, denied: 0 }, 1_000_000);
        if (!earlier) tx.insert(request);
        return [earlier !== undefined, twins];
      }, request.ask.keys);
    };
    const all = Array.from({ length: count }, (_, n) => n);
    const [first, second] = [all.map(() => [false, 0]), all.map(() => [true, 1])];
    expect(await Promise.all([...all, ...all].map(arrive))).toEqual([...first, ...second]);
    expect(await Promise.all(all.map(arrive))).toEqual(second);
  });
});
