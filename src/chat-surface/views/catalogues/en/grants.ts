/** What a grant covers. */
export const grants = {
  'covers.card': '“Allow 1 hour” and “Always allow” both run it, then stop asking about {what}.',
  'covers.this-command': 'this exact command',
  'covers.this-folder': ' in this folder',
  'covers.command': 'exactly {command}',
  'covers.folder': ' in {folder}',
  'covers.scripts': ', until {scripts} changes',
  'covers.unsandboxed': ', outside the sandbox',
  'covers.edit': 'changing, adding or deleting any file in {project}, except Git’s own and agent settings',
  'covers.fetch': 'any request to {host}',
  'covers.this-tool': ' by this tool',
  'covers.tool': '{tool} with any arguments',
  'covers.server': ', on {server}',

  'granted.allow-hour': 'Allowed for 1 hour: {what}',
  'granted.allow-always': 'Always allowed: {what}',

  'grants.title': '🔓 Active grants',
  'grants.about': 'These run without asking',
  'grants.issuer': 'Given by {who}',
  'grants.until': 'until {time}',
  'grants.forever': 'no expiry',
  'grants.uses': '{count, plural, one {# use} other {# uses}}',
};
