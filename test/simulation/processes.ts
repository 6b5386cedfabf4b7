import { isPending } from './call.ts';
import { Host, type Role } from './host.ts';
import { hold } from './invariant.ts';
import { MAYBE, NO } from './model.ts';
import { FOREIGN_SETTINGS, settingsOf } from './rules.ts';
import type { World } from './world.ts';

export async function restart(world: World, how: 'stop' | 'crash') {
  const { model } = world;
  world.log(how);
  model.restarting = true;
  model.desk.present = Math.min(model.desk.present, MAYBE);
  await end(world, world.host, how);
  for (;;) {
    // A second process has the store to itself for that long.
    world.clock.advance(world.random.pick([0, 0, 1000, 25_000, 150_000]));
    await Host.idle(world.hosts);
    if (await start(world)) break;
    await end(world, world.host, 'crash');
  }
  await world.settle();
  const survivor = model.stored.find((call) => call.awaited && isPending(call));
  hold('every request settles', !survivor, `${survivor?.name} outlived its process`);
  model.restarting = false;
  model.desk.present = NO;
}

/** Resolves to whether the process came up. */
export async function start(world: World, role: Role = 'daemon') {
  const { model } = world;
  world.log(`the ${role} starts`);
  const host = new Host(role);
  const settings = role === 'library' ? FOREIGN_SETTINGS : settingsOf(model.setup);
  const adapters = role === 'library' ? [] : world.bots;
  const starting = await host.open({ ...world.surroundings(host), settings, adapters });
  if (role === 'daemon') {
    world.host = host;
    world.waits.clear();
    if (model.restarting) model.troubleAt = world.now;
    await world.readAudit();
    if (world.stepsBack && model.restarting && world.random.percent(30)) world.stepBack();
    for (const call of model.stored) call.watchedUntil = Math.min(call.watchedUntil, world.now);
  } else {
    world.second = host;
    model.hadCompany = true;
    world.hadLibrary ||= role === 'library';
  }
  model.startedAt = world.now;
  return drive(world, host, starting());
}

export async function endSecond(world: World, how: 'stop' | 'crash') {
  if (!world.second) return;
  world.log(`the ${world.second.role}: ${how}`);
  await end(world, world.second, how);
  world.second = undefined;
}

async function end(world: World, host: Host, how: 'stop' | 'crash') {
  world.faults++;
  if (how === 'stop') await drive(world, host, host.service.close());
  await host.bury();
  if (host.role !== 'library') {
    world.mayHaveStrays ||= how === 'crash';
    for (const bot of world.bots) bot.release();
  }
  await Host.idle(world.hosts);
  if (host.role === 'library') return;
  for (const bot of world.bots) bot.told = [];
  // The other process has yet to take over the bots.
  if (world.second && world.second.role !== 'library') world.noteFault('process');
}

/** Lets time pass for as long as the process needs it to start or to stop. Resolves to whether that worked. */
async function drive(world: World, host: Host, work: Promise<unknown>) {
  let worked: boolean | undefined;
  const ended = (result: boolean) => () => {
    worked = result;
  };
  work.then(ended(true), ended(false));
  await Host.idle(world.hosts);
  for (let seconds = 0; worked === undefined && !host.dead; seconds++) {
    hold('every request settles', seconds < 600, 'starting or stopping never ends');
    for (const bot of world.bots) bot.release();
    world.clock.advance(1000);
    await Host.idle(world.hosts);
  }
  return worked && !host.dead;
}
