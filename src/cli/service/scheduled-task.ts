import { join } from 'node:path';
import { userFolder } from '../../config/locations.ts';
import { escapeXml, SERVE, type ServiceManager } from './manager.ts';

const schtasks = (verb: string, ...words: string[]): string[] => ['schtasks', verb, '/TN', 'countersign', ...words];

export const scheduledTask: ServiceManager = {
  title: 'scheduled task',
  setsVariables: false,
  file: (env) => join(userFolder(env, 'win32'), 'task.xml'),
  definition({ bin, folder }, env) {
    // A trigger for one's own login needs no administrator.
    const user = `<UserId>${escapeXml([env.USERDOMAIN, env.USERNAME].filter(Boolean).join('\\'))}</UserId>`;
    // Left to its defaults, a task stops after three days or on battery. conhost keeps its window from showing.
    const xml = `\uFEFF<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger>${user}</LogonTrigger></Triggers>
  <Principals><Principal id="Author">${user}<LogonType>InteractiveToken</LogonType></Principal></Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <RestartOnFailure><Interval>PT1M</Interval><Count>3</Count></RestartOnFailure>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>conhost.exe</Command>
      <Arguments>${escapeXml(`--headless node "${bin}" ${SERVE.join(' ')}`)}</Arguments>
      <WorkingDirectory>${escapeXml(folder)}</WorkingDirectory>
    </Exec>
  </Actions>
</Task>
`;
    return Buffer.from(xml, 'utf16le');
  },
  probe: ['schtasks', '/?'],
  enable: (file) => [schtasks('/Create', '/XML', file, '/F')],
  start: () => [schtasks('/Run')],
  stop: schtasks('/End'),
  disable: [schtasks('/Delete', '/F')],
  log: () => 'the output of `countersign serve`, run by hand',
};
