import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test, vi } from 'vitest';
import { HeldConnections } from '../../src/server/held-connections.ts';
import { Keyring } from '../../src/server/keys.ts';
import { KEYS, startService } from '../support/service.ts';
import { CALL, startApi } from './support.ts';

const AGENT = { agent: 'default', tenant: 'default' };

test('a stream hears nothing more once its key is taken away, and one whose key stays goes on', async () => {
  const { service, gate, attend, listen } = await startService();
  const [kept, taken] = ['kept', 'taken'].map((key) => ({ ...AGENT, key }));
  const keyring = new Keyring(service, [kept, taken]);
  const url = await listen(0, { keyring });
  await attend();
  async function open({ key }) {
    const { body } = await fetch(`${url}/v1/events`, { headers: { authorization: `Bearer ${key}` } });
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    await reader.read();
    return reader;
  }
  const readers = [await open(kept), await open(taken)];
  keyring.replace([kept]);
  await gate.ask(CALL);
  expect((await readers[0].read()).value).toContain('approval:created');
  await expect(readers[1].read()).rejects.toThrow();
});

test('a waiting asker whose key is taken away is not handed the lease', async () => {
  const { service, attend, listen } = await startService();
  const keyring = new Keyring(service, [{ ...AGENT, key: 'taken' }]);
  const url = await listen(0, { keyring });
  const owner = await attend();
  const response = await fetch(`${url}/v1/approvals?wait=30`, {
    method: 'POST',
    headers: { authorization: 'Bearer taken', accept: 'application/x-ndjson' },
    body: JSON.stringify({ ...CALL, claim: { claimId: 'mine', whenApproved: true } }),
  });
  const card = await owner.next();
  keyring.replace([]);
  await owner.answer(card);
  expect((await service.store.approval(card.id)).status.lease.status).toBe('active');
  await expect(response.text()).rejects.toThrow();
});

test('waits that were pipelined on one connection all end with it', async () => {
  const held = new HeldConnections();
  const hold = vi.spyOn(held, 'hold');
  const { url } = await startApi({}, { held });
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  await once(socket, 'connect');
  socket.write(`GET /v1/events HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${KEYS.default}\r\n\r\n`.repeat(2));
  await vi.waitFor(() => expect(hold).toHaveBeenCalledTimes(2), 3000);
  socket.destroy();
  await vi.waitFor(() => expect(hold.mock.results.map(({ value }) => value.aborted)).toEqual([true, true]), 3000);
});
