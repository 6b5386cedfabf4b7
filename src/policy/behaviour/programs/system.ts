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
    options: { system: '-w -p --system --load' },
    judge: (command) => command.operands.some((word) => word.includes('=')) && command.does('system'),
  },
  dmesg: { ...LOOKS, options: { system: '-c -C -D -E -n --clear --read-clear' } },
  journalctl: {
    ...LOOKS,
    options: { text: '-u -n --since', destroy: '--vacuum-size --vacuum-time --vacuum-files --rotate' },
  },
  'log show|stream': LOOKS,

  'kill|pkill|killall|fuser|mkfs|fdisk|parted': 'destroy',
  'systemctl|service|launchctl|supervisorctl|pm2|crontab|at|reboot|shutdown|halt|poweroff|umount|diskutil|defaults|modprobe':
    'system',
  'useradd|userdel|usermod|groupadd|passwd|chsh|visudo|iptables|nft|ufw|ip|ifconfig|route|networksetup|xcode-select|xattr':
    'system',
  systemctl: { options: { flag: '--user' } },
  'systemctl status|is-active|is-enabled|is-failed|list-units|list-timers|list-unit-files': LOOKS,
  'launchctl|pm2|diskutil list': LOOKS,
  'supervisorctl|pm2 status|logs': LOOKS,
  'defaults read': LOOKS,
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
  'brew ls|outdated|deps|leaves|config|doctor': LOOKS,
  'brew services list': LOOKS,
  'nvm|fnm|volta|asdf|pyenv|rbenv|sdk|rustup|corepack': 'system',
  'nvm|fnm|volta|asdf|pyenv|rbenv|rustup ls|list|current|which|version|versions|show': LOOKS,
  'nvm|fnm use': LOOKS,
  'rustup toolchain|target|component list': LOOKS,

  'security|secret-tool|pass|gopass|op|bw|vault|sops|age|doppler|infisical|keyring|gpg|keytool|ssh-add|ssh-keygen|pbpaste':
    'secret',
  'doppler|infisical|op run': {
    does: 'secret',
    stops: true,
    judge: (command) => command.mayRun(command.words.slice(2), true),
  },
};
