import { expect, it } from 'vitest';
import { maskCall } from '../../src/text/mask-call.ts';
import { startService } from '../support/service.ts';

// Only the built module starts a thread.
const { maskLargeCall } = await import(new URL('../../dist/text/mask-call.js', import.meta.url).href);

const command = `${'echo filler; '.repeat(30_000)}export API_KEY=Tr0ub4dor3xQ`;
const call = { tool: 'Bash', args: { command }, display: { kind: 'command', command: 'command' } } as const;

it('masks a large call as it was given, while the event loop turns', async () => {
  const args = { command };
  let turned = false;
  const masking = maskLargeCall({ ...call, args });
  args.command = 'ls';
  setImmediate(() => (turned = true));
  expect(await masking).toEqual(maskCall(call));
  expect(turned).toBe(true);
});

it('refuses a bad large call with its own error', async () => {
  await expect(maskLargeCall({ ...call, args: { other: command } })).rejects.toMatchObject({ code: 'bad-request' });
});

it('shows all of a large request, masked', async () => {
  const { gate, attend } = await startService();
  await attend();
  expect((await gate.ask(call)).asked.facts.command).toBe(command.replace('Tr0ub4dor3xQ', '⟨masked secret⟩'));
});
