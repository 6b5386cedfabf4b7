import { CountersignError } from '../../base/errors.ts';
import type { CallOutcome } from '../../base/types.ts';
import type { Context } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { isApproval, type Target } from '../model/record.ts';
import { keyboardMayAnswer, recordKeyboardAnswer } from '../steps/keyboard.ts';
import { act } from './change.ts';

/** Ends a request whose asker has had its answer from the keyboard. */
export function answeredAtTerminal(context: Context, target: Target, outcome?: CallOutcome): Promise<ApprovalRecord> {
  return act<ApprovalRecord>(context, target, async (work, draft) => {
    if (isApproval(draft) && !keyboardMayAnswer(context, draft)) {
      return new CountersignError(
        'bad-request',
        'This request may not be answered at the terminal. Cancel it instead.',
      );
    }
    await recordKeyboardAnswer(work, draft, outcome);
    return draft;
  });
}
