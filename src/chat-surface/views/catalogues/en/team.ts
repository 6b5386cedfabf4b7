/** Who asked, waiting elsewhere, escalation and budgets. */
export const team = {
  'asked.by': 'Asked by {who}',
  'asked.in': 'Asked by {who} in {chat}',

  'waiting.owner': 'Waiting for an owner',
  'waiting.approver': 'Waiting for an approver',
  'waiting.whose': 'The request of {who}',
  'waiting.yours': '{count, plural, one {# request of yours is} other {# requests of yours are}} waiting elsewhere.',

  'open.escalated': 'escalated',

  'budget.sum': 'The budget is used up: this call would take {sum} past {max, number} in {per}.',
  'budget.calls': 'The budget is used up: {max, plural, one {# call} other {# calls}} in {per}.',
  'period.day': '{count, plural, one {# day} other {# days}}',
  'period.hour': '{count, plural, one {# hour} other {# hours}}',
  'period.minute': '{count, plural, one {# minute} other {# minutes}}',
  'period.second': '{count, plural, one {# second} other {# seconds}}',

  'away.until': 'You are away until {time}, or until you send {back}.',
  'notice.away-unread':
    'You are away until you send {back}. That was no duration: for an end, write one such as 4h, 3d or 2w.',
};
