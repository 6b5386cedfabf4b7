import nock from 'nock';
import { afterAll, expect, test } from 'vitest';
import { connect } from '../../src/client/index.ts';

afterAll(() => nock.restore());

test('behind a TLS proxy, under a path, a waiting call rides out a bad gateway and runs once', async () => {
  nock.disableNetConnect();
  const pending = { id: 'a1', state: 'pending', expiresAt: Date.now() + 60_000 };
  const daemon = nock('https://127.0.0.1:8443/countersign', { reqheaders: { authorization: 'Bearer the-key' } })
    .post('/v1/approvals?wait=50', (body) => body.tool === 'deploy')
    .reply(201, pending)
    .get(/a1\?wait=/)
    .reply(502, '<html>Bad gateway</html>')
    .get('/v1/approvals/a1')
    .reply(200, { ...pending, state: 'approved', by: null })
    .post('/v1/approvals/a1/claim', (body) => body.args.env === 'prod')
    .reply(200, { claimId: 'c1', renewEveryMs: 60_000 })
    .post('/v1/approvals/a1/finish', { claimId: 'c1', result: 'succeeded' })
    .reply(200, {});
  const runs = [];

  const client = connect({ url: 'https://127.0.0.1:8443/countersign/', key: 'the-key' });
  await client.guard('deploy', (args) => runs.push(args))({ env: 'prod' });

  expect(runs).toEqual([{ env: 'prod' }]);
  expect(daemon.pendingMocks()).toEqual([]);
});
