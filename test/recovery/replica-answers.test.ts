import { expect, it, vi } from 'vitest';
import { ANA } from '../chat-surface/kit.ts';
import { onPostgres } from '../store/databases.ts';
import { MemoryAdapter } from '../support/memory-adapter.ts';
import { startService } from '../support/service.ts';

const until = <T>(check: () => T) => vi.waitUntil(check, { timeout: 20_000, interval: 10 });

onPostgres((fresh) => {
  it('edits, lists and questions are asked and claimed at one replica, and answered at the other', async () => {
    const { databaseUrl } = await fresh();
    const settings = { rules: [{ tool: 'mail', action: 'ask', editable: 'to' }] };
    const bot = new MemoryAdapter();
    const holder = await startService({ databaseUrl, settings, adapters: [bot] });
    await until(() => bot.events);
    const { gate } = await startService({ databaseUrl, settings, adapters: [new MemoryAdapter()] });
    const having = (label: string) =>
      until(() => bot.messages.findLast(({ buttons }) => buttons.some((text) => text.endsWith(label))));
    const mail = (to: string) => ({ tool: 'mail', args: { to } });

    const ids: string[] = [];
    for (const to of ['a', 'b', 'c'])
      ids.push((await gate.ask({ ...mail(to), sessionId: 's', acceptsEdits: true })).asked.id);
    const old = await having('Edit');
    await (await bot.tap(ANA, old, 'Edit')).submitNote('z');
    expect((await bot.tap(ANA, old, 'Approve')).reply).toContain('edited since');
    await until(() => old.buttons.length === 0);
    await bot.tap(ANA, await having('Review all'), 'Review all');
    const list = await having('Approve all');
    await bot.tap(ANA, list, 'Approve all');

    await expect(gate.claim(ids[0], mail('a'))).rejects.toMatchObject({ code: 'fingerprint-mismatch' });
    for (const [at, to] of ['z', 'b', 'c'].entries()) {
      const gates = [gate, holder.gate];
      const claims = await Promise.allSettled(gates.map((each) => each.claim(ids[at], mail(to))));
      const won = claims.filter((claim) => claim.status === 'fulfilled');
      expect(won).toHaveLength(1);
      await gate.finish(ids[at], won[0].value.claimId, 'succeeded');
    }
    await until(() => /3 × Approved by .* succeeded/.test(list.text));

    const { view } = await gate.questions.put({ question: 'Which region?', options: ['eu', 'us'] });
    const answered = gate.questions.get(view.id, { waitMs: 20_000 });
    await bot.tap(ANA, await having('Other'), 'us');
    expect(await answered).toMatchObject({ state: 'answered', answer: { choices: ['us'] } });
  }, 90_000);
});
