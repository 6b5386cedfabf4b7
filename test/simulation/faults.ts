import { awaitsRunner, claimBy, expiresAt, isPending } from './call.ts';
import { hold } from './invariant.ts';
import type { World } from './world.ts';

export function failPlatform(world: World) {
  const { random, bots } = world;
  const bot = random.percent(75) ? bots[0] : bots[1];
  const call = random.pick(['send', 'send', 'edit', 'edit', 'file']);
  const fault = random.pick(['passing', 'rate-limit', 'unknown-before', 'unknown-after', 'lasting', 'hang']);
  const times = random.pick([1, 1, 2, 7]);
  world.log(`${bot.platform} will fail ${times} ${call}: ${fault}`);
  bot.failNext(call, fault, times);
}

export function healPlatforms(world: World) {
  world.log('the platforms heal');
  for (const bot of world.bots) bot.heal();
}

function afterSomeCommits(world: World, ...fates: World['commits']) {
  world.commits = [...Array(world.random.below(4)).fill('done'), ...fates];
}

export function failCommits(world: World) {
  const { random } = world;
  afterSomeCommits(
    world,
    ...Array.from({ length: 1 + random.below(3) }, () => random.pick(['failed', 'failed', 'lost'])),
  );
}

export function killAtCommit(world: World) {
  afterSomeCommits(world, world.random.pick(['killed-before', 'killed-after']));
}

/** Jumps to a millisecond either side of a deadline, or onto it, so that what follows races with the timer. */
export function nearDeadline(world: World) {
  const { model, random, now } = world;
  const deadlines = model.stored.map((call) => {
    if (isPending(call)) return expiresAt(call);
    return awaitsRunner(call) ? claimBy(call) : (call.alive?.atLeast ?? 0);
  });
  const soonest = Math.min(...deadlines.filter((at) => at > now));
  if (soonest === Infinity) return;
  world.freeze(soonest - now + random.pick([-1, 0, 1]));
  if (random.percent(50)) world.clock.advance(0);
}

export function revoke(world: World) {
  const { grants } = world.model;
  if (grants.size === 0) return;
  const id = world.random.pick([...grants.keys()]);
  world.send(`revoke ${id}`, world.serving.service.engine.revokeGrant(id), () =>
    hold('what is acknowledged is stored', world.now >= (grants.get(id)?.until ?? 0), `${id} was not revoked`),
  );
}
