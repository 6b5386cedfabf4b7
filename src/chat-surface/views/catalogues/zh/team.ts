export const team = {
  'asked.by': '发起人：{who}',
  'asked.in': '发起人：{who}，来自 {chat}',

  'waiting.owner': '正在等待所有者处理',
  'waiting.approver': '正在等待审批人处理',
  'waiting.whose': '{who} 的请求',
  'waiting.yours': '你有 {count, number} 个请求正在别处等待处理。',

  'open.escalated': '已升级',

  'budget.sum': '预算已用完：此调用会使 {per}内的 {sum} 超过 {max, number}。',
  'budget.calls': '预算已用完：{per}内最多 {max, number} 次调用。',
  'period.day': '{count, number} 天',
  'period.hour': '{count, number} 小时',
  'period.minute': '{count, number} 分钟',
  'period.second': '{count, number} 秒',

  'away.until': '已设为离开，到 {time} 或你发送 {back} 为止。',
  'notice.away-unread': '已设为离开，到你发送 {back} 为止。未能识别时长：如需自动结束，请写成 4h、3d 或 2w。',
};
