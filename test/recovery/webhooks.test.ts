import { json } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { connect } from '../../src/client/index.ts';
import { onPostgres } from '../store/databases.ts';
import { serve } from '../support/loopback.ts';
import { eventually, startRig } from './rig.ts';

const env = { FN_KEY: 'the-key-of-fn', FN_SECRET: `whsec_${Buffer.alloc(32, 7).toString('base64')}` };

onPostgres((fresh) => {
  it('sends webhooks from one replica, and resumes them and the events at the other after a kill', async () => {
    const [delivered, refused] = [[], []];
    let isUp = true;
    const { url } = await serve(async (request, response) => {
      const { data } = await json(request);
      (isUp ? delivered : refused).push(data.callId);
      response.writeHead(isUp ? 204 : 503).end();
    });
    const rig = await startRig(await fresh(), {
      agents: { fn: { keyEnv: 'FN_KEY', notify: { url, secretEnv: 'FN_SECRET' } } },
    });
    const daemons = [await rig.start(env), await rig.start(env)];
    const [first, second] = daemons.map((daemon) => connect({ url: daemon.url, key: env.FN_KEY }));
    const settle = async (callId) => second.cancel((await second.ask({ tool: callId, args: {}, callId })).id);

    const live = (await first.events())[Symbol.asyncIterator]();
    await settle('a');
    const { value: created } = await live.next();
    await eventually(() => delivered).toEqual(['a']);
    isUp = false;
    await settle('b');
    await eventually(() => refused).toContain('b');
    await daemons[0].stop('SIGKILL');
    isUp = true;
    await eventually(() => delivered).toEqual(['a', 'b']);

    const resumed = [];
    for await (const { event, approval } of await second.events({ lastEventId: created.id })) {
      if (resumed.push(`${event} ${approval.callId}`) === 3) break;
    }
    expect(resumed).toEqual(['approval:settled a', 'approval:created b', 'approval:settled b']);
  });
});
