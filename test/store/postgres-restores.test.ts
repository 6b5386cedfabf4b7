import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { pagesOf } from '../../src/cli/audit/reading.ts';
import { CALL, failure, withOwner } from '../core/kit.ts';
import { hasBinaries, queryPostgres, startServer } from '../support/postgres.ts';

const REVOKED = failure('lease-inactive');

describe.skipIf(!process.env.CI && !hasBinaries())('an approval on PostgreSQL', { timeout: 60_000 }, () => {
  let server: Awaited<ReturnType<typeof startServer>>;
  let databases = 0;
  beforeAll(async () => {
    server = await startServer();
    await queryPostgres(server.url, "create role plain login password 'plain'");
  }, 60_000);
  afterAll(() => server?.stop());

  /** Of a user with no special rights. */
  async function newDatabase() {
    const name = `db${++databases}`;
    await queryPostgres(server.url, `create database ${name} owner plain`);
    return `postgres://plain:plain@${new URL(server.url).host}/${name}`;
  }

  /** Each start has a data folder of its own, so only the database can tell. */
  async function withApproval() {
    const databaseUrl = await newDatabase();
    const first = await withOwner({}, { databaseUrl });
    return { ...first, databaseUrl, asked: await first.approved(), open: await first.ask() };
  }

  /** The first tries meet connections that have died. */
  const claimOf = ({ gate }, { id }) =>
    vi.waitFor(async () => {
      const result = await gate.claim(id, CALL).catch((error) => error);
      expect(result.code).not.toBe('unavailable');
      return result;
    }, 10_000);

  it.each(['another database', 'the same database'])('is not used again from a dump in %s', async (where) => {
    const { databaseUrl, gate, cs, asked, open } = await withApproval();
    await server.run('pg_dump', '-Fc', '-f', 'dump', databaseUrl);
    await gate.claim(asked.id, CALL);
    await cs.close();
    const target = where === 'the same database' ? databaseUrl : await newDatabase();
    await server.run('pg_restore', '--clean', '--if-exists', '-d', target, 'dump');

    const restored = await withOwner({}, { databaseUrl: target });
    expect(await claimOf(restored, asked)).toMatchObject(REVOKED);
    expect(await restored.outcomeOf(asked)).toBe('unknown');
    expect(await restored.owner.answer(open)).toEqual({ ok: true });
    await restored.cs.close();
    const again = await withOwner({}, { databaseUrl: target });
    expect(await again.outcomeOf(open)).toBeNull();
  });

  it('outlives a full vacuum and a crash of the server', async () => {
    const first = await withApproval();
    const other = await first.approved();
    await queryPostgres(first.databaseUrl, 'vacuum (full, freeze)');
    await server.restart();
    expect(await claimOf(first, first.asked)).toHaveProperty('claimId');
    expect(await claimOf(await withOwner({}, { databaseUrl: first.databaseUrl }), other)).toHaveProperty('claimId');
  });

  it('is not used again after a failover that no process saw, and an open card stays', async () => {
    const { databaseUrl, gate, cs, asked, open } = await withApproval();
    const standby = await server.copy();
    await gate.claim(asked.id, CALL);
    await cs.close();
    await standby.promote();
    const next = await withOwner({}, { databaseUrl });
    expect(await claimOf(next, asked)).toMatchObject(REVOKED);
    expect(await next.stateOf(open)).toBe('pending');
  });

  it.each(['running', 'started again in its folder'])('is not used again from a snapshot, by one %s', async (how) => {
    const first = await withApproval();
    const { databaseUrl, dataDir, asked } = first;
    const snapshot = await server.copy();
    await first.gate.claim(asked.id, CALL);
    if (how !== 'running') await first.cs.close();
    await snapshot.start();
    const next = how === 'running' ? first : await withOwner({}, { databaseUrl, dataDir });
    expect(await claimOf(next, asked)).toMatchObject(REVOKED);
  });

  it('outlives a start in a folder that has met another store at the same address', async () => {
    const own = await withApproval();
    await own.cs.close();
    const [name, aside] = [new URL(own.databaseUrl).pathname.slice(1), `aside${databases}`];
    await queryPostgres(server.url, `alter database ${name} rename to ${aside}`);
    await queryPostgres(server.url, `create database ${name} owner plain`);
    const { cs, dataDir, approved } = await withOwner({}, { databaseUrl: own.databaseUrl });
    for (let more = 0; more < 5; more++) await approved();
    await cs.close();
    await queryPostgres(server.url, `drop database ${name} with (force)`);
    await queryPostgres(server.url, `alter database ${aside} rename to ${name}`);

    const next = await withOwner({}, { databaseUrl: own.databaseUrl, dataDir });
    expect(await claimOf(next, own.asked)).toHaveProperty('claimId');
  });

  it('is heard of on an open stream after commits were lost, and a follower of the audit is told', async () => {
    const first = await withApproval();
    const { gate, ask, service, owner, open } = first;
    const snapshot = await server.copy();
    const stream = (await gate.events(AbortSignal.timeout(50_000))).events[Symbol.asyncIterator]();
    for (let lost = 0; lost < 3; lost++) await ask({ sessionId: `lost-${lost}` });
    for (let lost = 0; lost < 3; lost++) await stream.next();
    const { auditSeq } = await service.store.head();
    vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    const pages = pagesOf(service.store, { passes: () => true, after: auditSeq, follow: true });
    const following = pages.next().catch((error) => error.message);
    const hearing = stream.next();
    await first.idle();

    await snapshot.start();
    await vi.waitFor(async () => expect(await owner.answer(open)).toEqual({ ok: true }), 10_000);
    expect((await hearing).value).toMatchObject({ event: 'approval:settled', approval: { id: open.id } });
    for (let more = 0; more < 5; more++) await ask({ sessionId: `new-${more}` });
    expect(await following).toMatch(/restored or replaced/);
  });

  it('that is running at a failover still has its report recorded', async () => {
    const first = await withApproval();
    const { claimId } = await first.gate.claim(first.asked.id, CALL);
    await (await server.copy()).promote();
    await vi.waitFor(() => first.gate.finish(first.asked.id, claimId, 'succeeded'), 10_000);
    expect(await first.outcomeOf(first.asked)).toBe('succeeded');
  });
});
