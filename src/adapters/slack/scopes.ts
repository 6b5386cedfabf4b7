import type { Finding } from '../../chat-surface/adapter.ts';

/** Each scope that is not optional, and what goes wrong without it. */
const NEEDED = {
  'chat:write': 'no card can be sent',
  commands: 'its slash command does not work',
  'files:write': 'a call too long for its card cannot be asked',
  'im:write': 'no file can be sent in a DM',
};

export function missingScopes(granted: string[]): Finding[] {
  return Object.entries(NEEDED)
    .filter(([scope]) => !granted.includes(scope))
    .map(([scope, effect]) => ({
      problem: `The Slack app lacks the scope ${scope}, so ${effect}.`,
      fix: `Add ${scope} to the Bot Token Scopes under OAuth & Permissions, then reinstall the app.`,
    }));
}
