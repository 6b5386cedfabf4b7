export const grants = {
  'covers.card': '“允许 1 小时”和“始终允许”都会执行本次调用，之后不再询问：{what}。',
  'covers.this-command': '完全相同的这条命令',
  'covers.this-folder': '，仅限此目录',
  'covers.command': '完全相同的命令 {command}',
  'covers.folder': '，目录为 {folder}',
  'covers.scripts': '，{scripts} 变动后失效',
  'covers.unsandboxed': '，在沙箱之外运行',
  'covers.edit': '修改、新建或删除 {project} 中的任意文件（Git 和智能体设置除外）',
  'covers.fetch': '对 {host} 的任意请求',
  'covers.this-tool': '，仅限此工具',
  'covers.tool': '以任意参数调用 {tool}',
  'covers.server': '，服务器为 {server}',

  'granted.allow-hour': '1 小时内允许：{what}',
  'granted.allow-always': '始终允许：{what}',

  'grants.title': '🔓 生效中的授权',
  'grants.about': '以下操作无需询问',
  'grants.issuer': '授权人 {who}',
  'grants.until': '有效期至 {time}',
  'grants.forever': '长期有效',
  'grants.uses': '已使用 {count, number} 次',
};
