import { log } from '@clack/prompts';
import { CountersignError, messageOf } from '../../base/errors.ts';
import { formatIdentity } from '../../base/identity.ts';
import type { Identity } from '../../base/types.ts';
import type { Guardian } from '../../client/guard.ts';
import { NotApprovedError } from '../../client/refusal.ts';
import { type Setup, TimedOut } from './setup.ts';
import type { CheckedBot } from './tokens.ts';

const TOOL = 'test_card';
const MESSAGE = 'This is a test from countersign init. Nothing runs, whichever you tap.';

/** Says at once what an undelivered card would say only when its grace has ended. */
export async function checkReach(bots: CheckedBot[], owners: Identity[]): Promise<void> {
  const attempts = bots.flatMap(({ platform, adapter }) =>
    owners
      .filter((who) => who.platform === platform)
      .map((who) =>
        adapter.reach({ userId: who.userId }).then(
          () => true,
          (error) => void log.warn(`${formatIdentity(who)} cannot be reached. ${messageOf(error)}`),
        ),
      ),
  );
  if ((await Promise.all(attempts)).includes(true)) return;
  throw new CountersignError('bad-config', 'No owner can be reached. Mend that, then run `countersign init` again.');
}

/** Asks the owners about a call that does nothing. Either tap shows that cards go out and taps come back. */
export async function sendTestCard({ timeoutMs, signal }: Setup, guardian: Guardian): Promise<void> {
  const test = guardian.guard(TOOL, async (_args: { message: string; sent: string }, { by }) => by);
  let shown = false;
  const onPending = (): void => {
    if (!shown) log.step('A test card is on its way to your DM with the bot. Tap Approve.');
    shown = true;
  };
  try {
    // With the time in it, a denied test does not hold up the next one.
    const args = { message: MESSAGE, sent: new Date().toISOString() };
    const by = await test(args, { maxWait: `${timeoutMs}ms`, signal, onPending });
    if (shown && by) log.success(`Approved by ${formatIdentity(by)}. It works.`);
    else log.warn(`No card was sent: a rule, or an earlier tap on Allow, lets the tool ${TOOL} through.`);
  } catch (error) {
    if (!(error instanceof NotApprovedError) || signal.aborted) throw error;
    if (error.source === 'answer') log.success('Denied, so a real call would not have run. It works.');
    else if (error.source === 'rule') log.warn(`A rule denies the tool ${TOOL}, so no card was sent.`);
    else if (error.source === 'timeout') throw new TimedOut('Nobody answered the test card in time.');
    else throw new CountersignError('not-approved', `${error.message}\nRun \`countersign doctor\` to learn why.`);
  }
}
