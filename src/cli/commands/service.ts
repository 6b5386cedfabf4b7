import { readVariables } from '../../config/environment.ts';
import { daemonAddress } from '../doctor/readiness.ts';
import { EXIT } from '../exit-codes.ts';
import { print } from '../output.ts';
import { installService, isAnswering, isServiceInstalled, manager, uninstallService } from '../service/index.ts';

/** `countersign service install`. */
export async function serviceInstall(): Promise<number> {
  print(await installService({ cwd: process.cwd(), env: process.env }));
  return 0;
}

/** `countersign service uninstall`. */
export async function serviceUninstall(): Promise<number> {
  print(uninstallService(process.env));
  return 0;
}

/** `countersign service status`: 0 if it is installed and a daemon answers. */
export async function serviceStatus(): Promise<number> {
  const env = Object.fromEntries(readVariables({ cwd: process.cwd(), env: process.env }));
  const [installed, answering] = [isServiceInstalled(env), await isAnswering(env)];
  print(
    installed
      ? `The ${manager.title} is installed: ${manager.file(env)}\nIts log: ${manager.log(env)}`
      : 'The service is not installed. To start the daemon at each login, run `countersign service install`.',
  );
  print(`${answering ? 'A' : 'No'} daemon answers at ${daemonAddress(env)}.`);
  if (installed && !answering) print('To start it, run `countersign service install` again.');
  return installed && answering ? 0 : EXIT.fault;
}
