import { expect, onTestFinished, vi } from 'vitest';
import { connect } from '../../../src/client/index.ts';
import { libraryOver } from '../../../src/library/countersign.ts';
import { createLogger } from '../../../src/library/logger.ts';
import { Service } from '../../../src/library/service.ts';
import { Keyring } from '../../../src/server/keys.ts';
import { createServer } from '../../../src/server/server.ts';
import { tempDir } from '../../support/temp.ts';

const AGENT = { agent: 'default', tenant: 'default' };
const OWNER = { platform: 'telegram', userId: '1' };

/** A list that can be waited on. */
export function inbox() {
  const items = [];
  const waiting: (() => void)[] = [];
  return {
    items,
    add(item) {
      items.push(item);
      for (const wake of waiting.splice(0)) wake();
    },
    async find(matches = (_item, _index) => true) {
      while (!items.some(matches)) await new Promise<void>((wake) => waiting.push(wake));
      return items.find(matches);
    },
  };
}

/** One real service with both ways in, the library and HTTP, and an owner who answers when the test says. */
export async function openDesk(settings = {}) {
  const service = await Service.open({
    settings: { owners: ['telegram:1'], ...settings },
    dataDir: tempDir(),
    logger: createLogger('silent'),
  });
  await service.start();
  const library = libraryOver(service, AGENT);
  const key = 'key-of-the-test-agent';
  const server = createServer({ service, keyring: new Keyring(service, [{ ...AGENT, key }]) });
  const env = { COUNTERSIGN_URL: await server.listen({ host: '127.0.0.1', port: 0 }), COUNTERSIGN_API_KEY: key };
  const client = connect({ env });

  const cards = inbox();
  const owner = library.approvals.registerSurface('desk').attend(OWNER, { requested: cards.add, settled() {} });
  await owner.presence(true);

  async function stop() {
    await service.stop();
    server.server.closeAllConnections();
    await server.close();
  }
  onTestFinished(() => stop().then(() => service.close()));

  /** The card that was pushed in this place. */
  const card = (index = 0) => cards.find((_, at) => at === index);
  async function answer(approval, decision) {
    const { id: approvalId, contentHash } = approval;
    expect(await owner.respond({ approvalId, contentHash, decision })).toEqual({ ok: true });
    return approval;
  }
  // From the list, because asking for one approval counts as waiting on it.
  const find = async (id) => (await client.list()).items.find((item) => item.id === id);
  const eventually = (id, field) => expect.poll(async () => (await find(id))[field], { timeout: 30_000, interval: 20 });

  return {
    owner: OWNER,
    env,
    library,
    client,
    cards: cards.items,
    card,
    answer,
    edit: ({ id, contentHash }, argument, value) => owner.edit({ approvalId: id, contentHash, argument, value }),
    stop,
    approve: async (index = 0) => answer(await card(index), 'approve'),
    expectState: ({ id }, state) => eventually(id, 'state').toBe(state),
    expectOutcome: ({ id }, outcome) => eventually(id, 'outcome').toBe(outcome),
    /** Makes `connect()` find this service. */
    becomeDefault() {
      for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
      onTestFinished(() => void vi.unstubAllEnvs());
    },
  };
}
