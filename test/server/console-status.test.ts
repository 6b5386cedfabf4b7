import { expect, it, vi } from 'vitest';
import { startHere } from './console-support.ts';

it.each([
  ['down, if its platform takes no cards', false, 'Cards cannot be sent: 502'],
  ['up, with the problem, if one chat refuses them', true, 'A chat refuses its cards: blocked'],
])('shows a connected bot as %s', async (_name, works, problem) => {
  const { service, visit } = await startHere();
  const sending = { works, problem, queued: 1, failures: 1 };
  vi.spyOn(service, 'bots').mockReturnValue([{ platform: 'telegram', connected: true, standby: false, sending }]);
  expect((await (await visit()).call('status')).bots).toMatchObject([{ connected: works, problem }]);
});
