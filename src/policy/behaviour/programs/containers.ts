import type { Command } from '../command.ts';
import type { Spec, Table } from '../table.ts';
import { LOOKS } from './common.ts';

/** What runs in a container is still a command, and a mount hands it this machine's files. */
function inContainer(command: Command): void {
  const { findings, operands } = command;
  command.named(...operands.slice(0, 3));
  for (const mount of command.values('-v --volume')) {
    const [source = ''] = mount.split(':');
    if (/^[/~.]/.test(source) && !findings.isInProject(source)) findings.add('system', 'outside', source);
    findings.mentions(source);
  }
  command.mayRun(operands.slice(1), true);
}

const RUNS: Spec = {
  does: 'unknown',
  stops: true,
  options: {
    text: '-e --env -v --volume -w --workdir -u --user -p --publish --name --network --platform',
    flag: '-i -t -T -d --rm',
    reads: '--env-file',
    system: '--privileged --pid --cap-add --device --mount',
    code: '--entrypoint',
  },
  judge: inContainer,
};

/** Without a format that picks something else, it prints a container's variables. */
const INSPECTS: Spec = {
  options: { text: '-f --format' },
  judge: (command) =>
    command
      .values('-f --format')
      .some((format) => /\.(State|Network|Mounts|Id|Name|Size)/.test(format) && !/Env|Config|\.\s*\}/.test(format)) ||
    command.does('secret'),
};

const COMPOSE: Table = {
  '': { options: { text: '-p --project-name --profile', reads: '--env-file', loads: '-f --file --project-directory' } },
  'ps|ls|logs|images|top|port|version': LOOKS,
  config: {
    options: { writes: '-o --output' },
    judge: (command) => command.has('-q --quiet --services --volumes --images') || command.does('secret'),
  },
  build: 'build',
  'exec|run': RUNS,
  'up|start|stop|restart|pull': {
    does: 'unknown',
    operands: 'text',
    options: { destroy: '-V --renew-anon-volumes' },
    judge: (command) => command.named(),
  },
  down: { does: 'unknown', options: { destroy: '-v --volumes --rmi' } },
  'rm|kill': 'destroy',
  push: 'publish',
};

const under = (start: string): Table =>
  Object.fromEntries(Object.entries(COMPOSE).map(([key, spec]) => [`${start} ${key}`.trim(), spec]));

export const CONTAINERS: Table = {
  'docker|podman|nerdctl': { helps: true, leading: { publish: '-H --host --context -c', loads: '--config' } },
  'docker|podman|nerdctl ps|images|logs|version|info|top|port|stats|history|diff': LOOKS,
  'docker|podman|nerdctl container|image|volume|network|context|system|buildx ls|list|logs|df|info|show|version|top|stats|port|history':
    LOOKS,
  'docker|podman|nerdctl image|volume|network inspect': LOOKS,
  'docker|podman|nerdctl inspect': INSPECTS,
  'docker|podman|nerdctl container inspect': INSPECTS,
  'docker|podman|nerdctl build': {
    does: 'build',
    options: { text: '-t --tag --build-arg --platform --target', secret: '--secret --ssh', unknown: '-o --output' },
  },
  'docker buildx build': {
    does: 'build',
    options: {
      text: '-t --tag --build-arg --platform --target',
      secret: '--secret --ssh',
      unknown: '-o --output --cache-to',
    },
  },
  'docker|podman|nerdctl run|exec|create': RUNS,
  'docker|podman|nerdctl container run|exec': RUNS,
  'docker|podman|nerdctl start|stop|restart|pull|tag': { does: 'unknown', judge: (command) => command.named() },
  'docker|podman|nerdctl cp': { does: 'unknown', operands: 'writes' },
  'docker|podman|nerdctl rm|rmi|kill': 'destroy',
  'docker|podman|nerdctl container|image|volume|network|system|builder|buildx rm|remove|prune|kill|reset': 'destroy',
  'docker|podman|nerdctl push|stack|service|swarm': 'publish',
  'docker|podman|nerdctl image|manifest push': 'publish',
  'docker|podman|nerdctl login|secret': 'secret',
  ...under('docker|podman|nerdctl compose'),
  ...under('docker-compose|podman-compose'),
  'kind|minikube|k3d|colima|vagrant delete|destroy': 'destroy',
  hadolint: 'build',
};
