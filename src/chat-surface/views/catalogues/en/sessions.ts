/** Coding sessions: answers at the keyboard, plans, the end of a turn, and `/status`. */
export const sessions = {
  'state.at-terminal': 'Answered at the terminal',
  'source.terminal': 'It was answered at the terminal.',
  'notice.already-at-terminal': 'This request was already answered at the terminal.',
  'keyboard.too-late': 'It was answered at the terminal first, so the tap by {who} had no effect.',
  'keyboard.may-be-first':
    'If Yes was pressed at the terminal first, the call runs anyway. This card will say so when it ends.',

  'ask.plan': 'Go ahead with this plan?',

  'turn.finished': '{session} has finished',
  'turn.failed': '{session} stopped with an error',
  'turn.stuck': '{session} has asked for something at its terminal',

  'menu.status': 'List the live coding sessions',
  'sessions.none': 'No coding session is live.',
  'sessions.title': 'Live sessions',
  'sessions.working': 'working',
  'sessions.idle': 'idle',
  'sessions.stuck': 'waiting at its terminal',
  'sessions.approval': 'waiting for approval of {what}',
  'sessions.question': 'waiting for an answer to {what}',
  'sessions.notice': 'waiting for a reply',
  'sessions.since': 'since {time}',
};
