export const sessions = {
  'state.at-terminal': '已在终端答复',
  'source.terminal': '已在终端答复。',
  'notice.already-at-terminal': '此请求已在终端答复。',
  'keyboard.too-late': '终端先作了答复，因此 {who} 的点按未生效。',
  'keyboard.may-be-first': '若终端已先选择同意，调用仍会执行，结束后此卡片会注明。',

  'ask.plan': '按此计划执行？',

  'turn.finished': '{session} 已完成',
  'turn.failed': '{session} 因出错而停止',
  'turn.stuck': '{session} 在终端提出了询问',

  'menu.status': '列出进行中的编程会话',
  'sessions.none': '当前没有进行中的编程会话。',
  'sessions.title': '进行中的会话',
  'sessions.working': '工作中',
  'sessions.idle': '空闲',
  'sessions.stuck': '正在终端等待',
  'sessions.approval': '等待批准 {what}',
  'sessions.question': '等待回答 {what}',
  'sessions.notice': '等待回复',
  'sessions.since': '自 {time} 起',
};
