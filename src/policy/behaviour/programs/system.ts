// Processes, services, the machine's own packages and its credentials.

import type { Table } from '../table.ts';
import { NUMBER } from '../values.ts';
import { LOOKS } from './common.ts';

export const SYSTEM: Table = {
  'id|groups|who|w|uptime|free|vmstat|iostat|vm_stat|lscpu|lsblk|lsusb|lspci|lsmod|lsof|netstat|pstree|top|locale|getconf':
    LOOKS,
  'sw_vers|lsb_release|system_profiler|mdfind|locate|apropos|whatis|findmnt|pkg-config|dpkg-query|apt-cache': LOOKS,
  'pgrep|pidof': {
    ...LOOKS,
    judge: ({ shell, words }) =>
      Object.assign(shell, words.some((word) => /^-\w*[al]/.test(word)) ? {} : { prints: NUMBER }),
  },
  // With `e` and no dash, ps prints every process's environment.
  ps: {
    options: { secret: '-E', text: '-o -p -u -C --sort' },
    judge: (command) => /^[a-z]*e[a-z]*$/.test(command.operands[0] ?? '') && command.does('secret'),
  },
  ss: { ...LOOKS, options: { system: '-K --kill', writes: '-D --diag' } },
  man: { ...LOOKS, options: { code: '-P --pager -H --html -C -l' } },
  'hostname|mount': { does: 'read', operands: 'system', options: { system: '-a -F' } },
  ulimit: { does: 'read', operands: 'unknown' },
  sysctl: {
    options: { system: '-w -p -f --write --system --load' },
    judge: (command) => command.operands.some((word) => word.includes('=')) && command.does('system'),
  },
  dmesg: {
    ...LOOKS,
    options: { system: '-c -C -D -E -n --clear --read-clear --console-off --console-on --console-level' },
  },
  journalctl: {
    ...LOOKS,
    options: {
      text: '-u -n --since',
      destroy: '--vacuum-size --vacuum-time --vacuum-files --rotate',
      system: '--flush --sync --relinquish-var --setup-keys --update-catalog',
    },
  },
  'log show|stream': LOOKS,

  'kill|pkill|killall|fuser|mkfs|fdisk|parted': 'destroy',
  'systemctl|service|launchctl|supervisorctl|pm2|crontab|at|reboot|shutdown|halt|poweroff|umount|diskutil|defaults|modprobe':
    'system',
  'useradd|userdel|usermod|groupadd|passwd|chsh|visudo|iptables|nft|ufw|ip|ifconfig|route|networksetup|xcode-select|xattr':
    'system',
  systemctl: { options: { flag: '--user', publish: '-H --host' } },
  'systemctl status|is-active|is-enabled|is-failed|list-units|list-timers|list-unit-files|list-sockets|list-dependencies':
    LOOKS,
  'launchctl|pm2|diskutil list': LOOKS,
  'supervisorctl|pm2 status|logs': LOOKS,
  'defaults read|read-type|domains': LOOKS,
  'diskutil info': LOOKS,
  'ip addr|address|a|route|r|link|neigh': { does: 'read', operands: 'system' },
  'ip addr|address|a|route|r|link|neigh show|list|get': LOOKS,
  ifconfig: { judge: (command) => command.operands.length > 1 && command.does('system'), does: 'read' },
  'xcode-select -p|--print-path': LOOKS,
  // Starting an application is like starting a service.
  'open|xdg-open': { does: 'unknown', options: { system: '-a -b' } },
  crontab: {
    does: 'read',
    options: { destroy: '-r' },
    judge: (command) => command.words.join(' ') !== 'crontab -l' && command.does('system'),
  },

  'apt|apt-get|dpkg|dnf|yum|zypper|rpm|apk|pacman|yay|snap|flatpak|brew|port|choco|winget|scoop|nix-env': {
    does: 'system',
    why: 'dependency',
  },
  'apt|dnf|yum|apk|snap|brew|port list|search|show|info': LOOKS,
  'brew --prefix|--cellar|--repository': LOOKS,
  'brew ls|desc|uses|outdated|deps|leaves|config|doctor': LOOKS,
  'brew services list': LOOKS,
  'nvm|fnm|volta|asdf|pyenv|rbenv|nodenv|goenv|sdk|rustup|corepack': 'system',
  'nvm|fnm|volta|asdf|pyenv|rbenv|nodenv|goenv|rustup ls|list|current|which|version|versions|show': LOOKS,
  'nvm|fnm use': LOOKS,
  'rustup toolchain|target|component list': LOOKS,

  // These change a coding agent's settings.
  'claude|codex|gemini mcp|config|plugin|extensions': 'system',
  'claude|codex|gemini mcp|plugin|extensions list': 'unknown',

  'security|secret-tool|pass|gopass|op|bw|vault|sops|age|doppler|infisical|keyring|gpg|keytool|ssh-add|ssh-keygen|pbpaste|ansible-vault|git-crypt|aws-vault|lpass':
    'secret',
  'doppler|infisical|op run': {
    does: 'secret',
    stops: true,
    judge: (command) => command.mayRun(command.words.slice(2), true),
  },
};
