import { awaitsRunner, holdsToken, isOpen, isPending } from './call.ts';
import { endSecond, start } from './processes.ts';
import { DEPLOYERS, type Setup, settingsOf, VERSIONS } from './rules.ts';
import type { World } from './world.ts';

/** Gives the daemon and its replica new settings. Nothing may be under way, or the model could not tell which held. */
export function configure(world: World, setup: Setup) {
  const { rules, deployers } = world.model.setup;
  const changes = setup.rules.flatMap((rule, at) => {
    if (rule === rules[at]) return [];
    return rule ? JSON.stringify(rule) : `without ${JSON.stringify(rules[at])}`;
  });
  world.log(
    `reload: ${[...changes, ...(setup.deployers === deployers ? [] : [`deployers ${setup.deployers}`])].join(', ')}`,
  );
  world.model.reload(setup);
  for (const host of world.daemons) host.service.reload(settingsOf(setup));
}

/** Changes a few things, mostly such as bear on a call that has yet to run. */
export function reload(world: World) {
  const { random, model } = world;
  const setup = { ...model.setup, rules: [...model.setup.rules] };
  const live = model.stored.filter((call) => isPending(call) || awaitsRunner(call));
  const queued = live.filter((call) => isPending(call) && !isOpen(call));
  do {
    const tool = random.pick(random.pick([queued, queued, live]))?.tool;
    const fitting = VERSIONS.filter((all) => !tool || all.some((rule) => rule && (rule.tool ?? tool) === tool));
    const versions = random.pick(fitting);
    const at = VERSIONS.indexOf(versions);
    // Back to the first version often enough that denies do not pile up.
    setup.rules[at] = setup.rules[at] !== versions[0] && random.percent(50) ? versions[0] : random.pick(versions);
  } while (random.percent(50));
  // A rule about the token is one that a queued call can no longer be seen to match.
  const isBlind = live.some((call) => holdsToken(call) && (call.shown?.wasQueued ?? true));
  const tokens = VERSIONS.findIndex((all) => all.some((rule) => rule?.name === 'tokens'));
  if (isBlind && random.percent(50)) setup.rules[tokens] = random.pick(VERSIONS[tokens]);
  if (random.percent(30)) {
    const leaver = random.pick([...DEPLOYERS, 'nobody']);
    setup.deployers = DEPLOYERS.filter((person) => person !== leaver);
  }
  configure(world, setup);
}

/** Starts the second process, or ends it. */
export async function toggleSecond(world: World, role: 'replica' | 'library') {
  if (world.second) await endSecond(world, world.random.pick(['stop', 'crash']));
  else if (!(await start(world, role))) await endSecond(world, 'crash');
  await world.settle();
}
