import { join } from 'node:path';
import { homeDir } from '../../client/local.ts';
import { EXIT } from '../exit-codes.ts';
import { SERVE, type ServiceManager } from './manager.ts';

const UNIT = 'countersign.service';

const systemctl = (...words: string[]): string[] => ['systemctl', '--user', ...words];
const plain = (text: string): string => text.replaceAll('%', '%%');
const quoted = (text: string): string => `"${plain(text).replace(/["\\]/g, '\\$&')}"`;

export const systemd: ServiceManager = {
  title: 'systemd user unit',
  setsVariables: true,
  file: (env) => join(env.XDG_CONFIG_HOME || join(homeDir(env), '.config'), 'systemd', 'user', UNIT),
  definition: ({ bin, folder, env }) =>
    Buffer.from(`[Unit]
Description=countersign: approvals for AI agents
StartLimitIntervalSec=0

[Service]
ExecStart=/usr/bin/env node ${quoted(bin.split('$').join('$$'))} ${SERVE.join(' ')}
ExecReload=/bin/kill -HUP $MAINPID
WorkingDirectory=${plain(folder)}
${Object.entries(env)
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join('\n')}
Restart=on-failure
RestartSec=2
RestartPreventExitStatus=${EXIT.config}

[Install]
WantedBy=default.target
`),
  probe: systemctl('show-environment'),
  enable: () => [systemctl('daemon-reload'), systemctl('enable', UNIT)],
  start: () => [systemctl('start', UNIT)],
  stop: systemctl('stop', UNIT),
  disable: [systemctl('disable', UNIT)],
  log: () => 'journalctl --user -u countersign',
};
