import { type CardAction, QUESTION_ACTIONS, type QuestionAction } from './views/types.ts';

type Action = CardAction | QuestionAction;

const ACTION_CODES: Record<Action, string> = {
  approve: 'a',
  deny: 'd',
  'deny-note': 'n',
  'allow-hour': 'h',
  'allow-always': 'g',
  edit: 'e',
  review: 'r',
  'approve-all': 'A',
  'deny-all': 'D',
  choose: 'o',
  unchoose: 'u',
  write: 't',
  done: 'k',
};

export interface Pressed<Among extends Action = CardAction> {
  action: Among;
  token: string;
  /** Which of several like buttons it is. Like the rest, it is only what the tapper's client says. */
  argument?: string;
}

/** `argument`: at most 9 characters of `[A-Za-z0-9_-]`. */
export function buttonData(action: Action, token: string, argument?: string | number): string {
  return [ACTION_CODES[action], token, argument].filter((part) => part !== undefined).join(':');
}

export function parseButton(data: string): Pressed | Pressed<QuestionAction> | undefined {
  const [code, token, argument] = data.split(':');
  const action = (Object.keys(ACTION_CODES) as Action[]).find((each) => ACTION_CODES[each] === code);
  return action && token ? { action, token, argument } : undefined;
}

export function isOnQuestion(button: Pressed<Action>): button is Pressed<QuestionAction> {
  return QUESTION_ACTIONS.some((action) => action === button.action);
}

/** A button under the list of grants. `start` is the place of the page to show afterwards. */
export interface GrantButton {
  action: 'grants' | 'revoke' | 'revoke-all';
  start: number;
  id?: string;
}

export function grantButtonData({ action, start, id = '' }: GrantButton): string {
  return `${action}:${start}/${id}`;
}

/** A list that an earlier version sent has no `start`. */
export function parseGrantButton(data: string): GrantButton | undefined {
  const [, action, start = 0, id] = /^(grants|revoke|revoke-all):(?:(\d{1,9})\/)?(.*)$/.exec(data) ?? [];
  return action ? { action: action as GrantButton['action'], start: Number(start), id } : undefined;
}
