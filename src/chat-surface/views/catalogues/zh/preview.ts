export const preview = {
  'file.created': '新建',
  'file.replaced': '整体替换',
  'file.deleted': '删除',
  'file.renamed': '重命名为 {to}',
  'file.secret-differs': '此处看起来相同的行，其被遮盖的值并不相同。',
  'file.altered': '{names} 的新值与旧值不同。',
  'file.over': '覆盖一个 {size} 的文件',

  'measured.label': '在运行处实测',
  'measured.early': '测量时，本行中靠前的命令尚未运行。',
  'measured.nothing': '{what}：未测量',
  'measured.delete':
    '{bound, select, unmeasured {将删除的文件：未测量} none {没有可删除的文件} other {删除{bound, select, least {至少} other {}} {count, number} 个文件（{size}）}}',
  'measured.overwrite':
    '{bound, select, unmeasured {将覆盖的文件：未测量} other {覆盖{bound, select, least {至少} other {}} {count, number} 个文件（{size}）}}',
  'measured.unrecoverable':
    '{bound, select, unmeasured {git 无法恢复的文件：未测量} none {git 可以全部恢复} least {至少 {count, number} 个无法用 git 恢复} other {{count, number} 个无法用 git 恢复}}',
  'measured.uncommitted':
    '{bound, select, unmeasured {未提交的改动：未测量} none {不会丢失未提交的改动} other {丢失{bound, select, least {至少} other {}} {count, number} 个文件中未提交的改动}}',
  'measured.stashes':
    '{bound, select, unmeasured {贮藏：未测量} none {没有这个贮藏} other {丢弃{bound, select, least {至少} other {}} {count, number} 个贮藏}}',
  'measured.unmerged':
    '{bound, select, unmeasured {未合并的提交：未测量} none {不会丢失提交} other {丢失{bound, select, least {至少} other {}} {count, number} 个未合并的提交}}',
  'measured.push':
    '{how, select, deletes {删除 {remote} 上的 {branch}} forced {强制推送到 {remote} 的 {branch}} other {推送到 {remote} 的 {branch}}}',
  'measured.default': '{standing, select, yes {默认分支} likely {可能是默认分支} other {不是默认分支}}',
  'measured.tags':
    '{bound, select, none {没有标签} other {推送远程缺少的标签，本地{bound, select, least {至少} other {}}有 {count, number} 个}}',
  'measured.sent':
    '{bound, select, unmeasured {推送的提交：未测量} none {没有新的提交} other {推送{bound, select, least {至少} other {}} {count, number} 个提交}}',
  'measured.dropped':
    '{bound, select, unmeasured {丢弃的提交：未测量} none {按上次拉取的状态，不会丢弃提交} other {按上次拉取的状态，丢弃{bound, select, least {至少} other {}} {count, number} 个提交}}',
  'measured.task': '{more, select, true {任务 {name} 的开头：} other {任务 {name} 的内容：}}',
  'measured.script': '{more, select, true {{name} 的开头：} other {{name} 的内容：}}',
  'measured.publish': '将 {what} 发布到 {registry}',
  'measured.context': '{program} 上下文 {name}',
  'measured.namespace': '{program} 命名空间 {name}',
  'measured.workspace': '{program} 工作区 {name}',
  'measured.profile': '{program} 配置 {name}',
  'measured.region': '{program} 区域 {name}',
  'measured.project': '{program} 项目 {name}',
  'measured.account': '{program} 账号 {name}',

  'drift.file': '生成此卡片后，{name} 发生了变化。',
  'drift.folder': '生成此卡片后，文件夹 {name} 发生了变化。',
  'drift.task': '生成此卡片后，任务 {name} 发生了变化。',
  'drift.input': '生成此卡片后，才有输入到达。',
  'drift.commits': '生成此卡片后，这次推送的提交发生了变化。',
  'drift.loss': '将会丢失的无法恢复的内容比卡片所示更多。',
  'drift.destination': '生成此卡片后，操作对象发生了变化。',
  'drift.unmeasured': '开始前无法再次测量。',
};
