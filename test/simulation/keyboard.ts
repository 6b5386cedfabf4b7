import { someCall } from './agents.ts';
import { awaitsRunner, isOpen, isPending, keyboardMayAnswer } from './call.ts';
import { hold } from './invariant.ts';
import type { World } from './world.ts';

/** An agent says that its own prompt was answered: before a tap, with one, or after one. */
export function answerAtKeyboard(world: World) {
  const isLate = world.random.percent(40);
  const call = someCall(world, (each) => each.keyboard && (isOpen(each) || (isLate && !each.outcome)));
  if (call?.pushedAt === undefined) return;
  const outcome = world.random.pick([undefined, 'succeeded', 'failed'] as const);
  const isValid = () => keyboardMayAnswer(call);
  world.model.intents.push({ kind: 'keyboard', call, isValid });
  if (outcome) world.model.intents.push({ kind: `keyboard ${outcome}`, call, isValid });
  const reporting = world.gate(call).answeredAtTerminal(call.id, outcome);
  world.send(`${call.name} is answered at the keyboard: ${outcome}`, reporting, () => {
    hold('what is acknowledged is stored', call.atKeyboard && !isPending(call), `${call.name} is still open`);
    hold('nothing runs twice', !awaitsRunner(call), `${call.name} kept its lease after the keyboard`);
  });
  if (isValid() && isOpen(call))
    world.demand(() => hold('what is valid is accepted', call.atKeyboard, `${call.name} ignored the keyboard`));
}
