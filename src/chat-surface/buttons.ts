import type { CardAction } from './views/types.ts';

const ACTION_CODES: Record<CardAction, string> = {
  approve: 'a',
  deny: 'd',
  'deny-note': 'n',
  'allow-hour': 'h',
  'allow-always': 'g',
};

export interface Pressed {
  action: CardAction;
  token: string;
  /** Which of several like buttons it is. Like the rest, it is only what the tapper's client says. */
  argument?: string;
}

/** `argument`: at most 9 characters of `[A-Za-z0-9_-]`. */
export function buttonData(action: CardAction, token: string, argument?: string | number): string {
  return [ACTION_CODES[action], token, argument].filter((part) => part !== undefined).join(':');
}

export function parseButton(data: string): Pressed | undefined {
  const [code, token, argument] = data.split(':');
  const action = (Object.keys(ACTION_CODES) as CardAction[]).find((each) => ACTION_CODES[each] === code);
  return action && token ? { action, token, argument } : undefined;
}
