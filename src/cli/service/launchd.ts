import { join } from 'node:path';
import { type Env, homeDir } from '../../client/local.ts';
import { escapeXml, SERVE, type ServiceManager } from './manager.ts';

const LABEL = 'countersign';
const DOMAIN = `gui/${process.getuid?.()}`;

const string = (text: string): string => `<string>${escapeXml(text)}</string>`;
const logFile = (env: Env): string => join(homeDir(env), 'Library', 'Logs', 'countersign.log');

export const launchd: ServiceManager = {
  title: 'launchd agent',
  setsVariables: true,
  file: (env) => join(homeDir(env), 'Library', 'LaunchAgents', `${LABEL}.plist`),
  definition: (launch, env) =>
    Buffer.from(`<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(LABEL)}
  <key>ProgramArguments</key><array>${['/usr/bin/env', 'node', launch.bin, ...SERVE].map(string).join('')}</array>
  <key>WorkingDirectory</key>${string(launch.folder)}
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(launch.env)
  .map(([name, value]) => `    <key>${name}</key>${string(value)}`)
  .join('\n')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>Umask</key><integer>63</integer>
  <key>StandardOutPath</key>${string(logFile(env))}
  <key>StandardErrorPath</key>${string(logFile(env))}
</dict>
</plist>
`),
  probe: ['launchctl', 'print', DOMAIN],
  // launchd loads whatever is in the folder at login.
  enable: () => [],
  start: (file) => [['launchctl', 'bootstrap', DOMAIN, file]],
  stop: ['launchctl', 'bootout', `${DOMAIN}/${LABEL}`],
  disable: [],
  log: logFile,
};
