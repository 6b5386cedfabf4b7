import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  ask,
  cancel,
  claim,
  comeBack,
  endTurn,
  followUp,
  outliveGrant,
  repeat,
  retry,
  run,
  submit,
  watch,
} from './agents.ts';
import { awaitsRunner, isPending } from './call.ts';
import { MS, PEOPLE, SESSIONS } from './cast.ts';
import { checkAtEnd, checkAtRest } from './checks.ts';
import { failCommits, failPlatform, healPlatforms, killAtCommit, nearDeadline, revoke } from './faults.ts';
import { hold } from './invariant.ts';
import { answerAtKeyboard } from './keyboard.ts';
import { claimLetter, isOpenLetter, tapOnLetters, writeLetters } from './letters.ts';
import { configure, reload, toggleSecond } from './operator.ts';
import { answerAtDesk, answerAtForeignDesk, cardsOf, command, moveAtDesk, pause, press, speak, tap } from './people.ts';
import { endSecond, restart, start } from './processes.ts';
import { answerQuestion, checkQuestionsAtEnd, isWaiting, mistakeQuestion, putQuestion } from './questions.ts';
import { askRefunds, isOpenRefund, tapOnRefunds } from './refunds.ts';
import { FIRST_SETUP } from './rules.ts';
import { RECOVERY_MS, World } from './world.ts';

const STEPS = 70;
// The runs kill no kernel, so they need no disk.
const FOLDER = existsSync('/dev/shm') ? '/dev/shm' : tmpdir();

type Action = (world: World) => unknown;

/** Actions, each with its weight. */
const USUAL: [Action, number][] = [
  [ask, 6],
  [tap, 9],
  [claim, 6],
  [run, 7],
];
/** Each run leaves some of these out, so that the others meet more often. */
const OPTIONAL: [Action, number][] = [
  [followUp, 3],
  [repeat, 3],
  [retry, 2],
  [comeBack, 4],
  [answerAtKeyboard, 2],
  [watch, 4],
  [cancel, 1],
  [endTurn, 1],
  [revoke, 1],
  [speak, 3],
  [pause, 1],
  [answerAtDesk, 2],
  [answerAtForeignDesk, 2],
  [moveAtDesk, 1],
  [putQuestion, 3],
  [answerQuestion, 5],
  [mistakeQuestion, 1],
  [writeLetters, 3],
  [tapOnLetters, 10],
  [claimLetter, 3],
  [askRefunds, 3],
  [tapOnRefunds, 4],
  [failPlatform, 3],
  [failCommits, 2],
  [killAtCommit, 1],
];

/** What one run does. */
interface Plan {
  actions: Action[];
  restarts: boolean;
  reloads: boolean;
  second?: 'replica' | 'library';
}

async function step(world: World, { actions, restarts, reloads, second }: Plan) {
  const { random } = world;
  if (reloads && random.percent(15)) reload(world);
  if (second && random.percent(world.second ? 4 : 10)) return toggleSecond(world, second);
  if (random.percent(14)) return world.pass(random.pick([300, 2000, 2000, 10_000, 10_000, 40_000, 40_000, 130_000]));
  if (random.percent(1)) return world.pass(MS.hour);
  if (random.percent(4)) healPlatforms(world);
  if (world.stepsBack && random.percent(8)) world.stepBack();
  if (random.percent(20)) await outliveGrant(world);
  if (random.percent(4)) nearDeadline(world);
  do {
    world.turnTo(random.pick(world.daemons));
    (world.model.paused && random.percent(30) ? pause : random.pick(actions))(world);
  } while (random.percent(35));
  await (restarts && random.percent(4) ? restart(world, random.pick(['stop', 'crash'])) : world.settle());
}

/** With the faults gone, a new call must get through, and all the old ones must end. */
async function recover(world: World) {
  const { model } = world;
  world.commits = [];
  healPlatforms(world);
  configure(world, FIRST_SETUP);
  await endSecond(world, 'stop');
  await world.pass(2 * RECOVERY_MS);
  world.turnTo(world.host);
  const [owner] = PEOPLE.second;
  for (const name of ['resume', 'back']) command(world, owner, name);
  await world.settle();
  const call = submit(world, { agent: 'last', session: SESSIONS[0], tool: 'mail', participants: [owner] });
  await world.settle();
  const card = cardsOf(world).find((each) => each.call === call);
  hold('what is valid is accepted', card, 'no card came after the faults had ended');
  press(world, card, owner, 'Approve');
  await world.settle();
  hold('what is valid is accepted', awaitsRunner(call), 'no approval came after the faults had ended');
  do {
    await world.pass(MS.wait + MS.lease);
    checkAtRest(world);
  } while (
    model.stored.some((each) => isPending(each) || awaitsRunner(each)) ||
    world.questions.some(isWaiting) ||
    world.refunds.some(isOpenRefund) ||
    world.letters.some(isOpenLetter)
  );
}

/** Runs one seed. It rejects if an invariant breaks, with what led there. */
export async function simulate(seed: number) {
  const dataDir = mkdtempSync(join(FOLDER, 'countersign-'));
  const world = new World(seed, dataDir);
  const { random } = world;
  const chosen = [...USUAL, ...OPTIONAL.filter(() => random.percent(65))];
  const actions = chosen.flatMap(([action, weight]) => Array<Action>(weight).fill(action));
  const second = random.pick([undefined, undefined, 'replica', 'library']);
  const plan = { actions, restarts: random.percent(65), reloads: random.percent(65), second };
  world.stepsBack = random.percent(50);
  try {
    await start(world);
    for (let steps = 0; steps < STEPS; steps++) {
      await step(world, plan);
      checkAtRest(world);
    }
    await recover(world);
    await checkAtEnd(world);
    await checkQuestionsAtEnd(world);
    return world.trace;
  } catch (cause) {
    const replay = `COUNTERSIGN_TEST_SEED=${seed} npx vitest run test/simulation`;
    throw new Error(`Seed ${seed}. ${(cause as Error).message}\nReplay: ${replay}\n${world.trace.join('\n')}`, {
      cause,
    });
  } finally {
    for (const host of world.hosts) await host?.bury();
    rmSync(dataDir, { recursive: true });
  }
}
