import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFailed, onTestFinished, vi } from 'vitest';
import { parse } from 'yaml';
import { startCli } from '../../support/daemon.ts';
import { serve } from '../../support/loopback.ts';
import { startWithOwner } from '../../support/owner.ts';
import type { Seen } from '../../support/platform.ts';
import { tempDir } from '../../support/temp.ts';
import type { RealAgent } from './agents.ts';
import { type Step, startModel } from './model.ts';
import { endGroup, PATIENTLY, startTerminal } from './terminal.ts';

const STARTER = parse(readFileSync(new URL('../../../examples/coding-agent.yaml', import.meta.url), 'utf8'));

/** A call that the starter rules ask about, and that leaves a line in `ran` each time it runs. */
export const RISKY = "sh -c 'echo once >> ran'";

interface Setup {
  /** Laid over the starter rules. */
  settings?: object;
  /** More options for `hook install`. */
  install?: string[];
}

/** One developer's machine: a project, a daemon with its owner in a fake Telegram, and an agent with our hooks. */
export async function setUpDesk(agent: RealAgent, script: Step[], { settings, install = [] }: Setup = {}) {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.some(({ internal }) => !internal)) {
    throw new Error('No agent is started where it could reach a network. Use `npm run test:agents`.');
  }
  const [model, proxyUrl, world] = await Promise.all([
    startModel(script),
    startRefusingProxy(),
    startWithOwner({ ...STARTER, ...settings }),
  ]);
  const project = join(tempDir({ 'shop/README.md': 'A shop.\n' }), 'shop');
  const home = tempDir(agent.files(model.url, project));
  const env = {
    HOME: home,
    TMPDIR: tempDir(),
    PATH: '/usr/bin:/bin',
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    HTTPS_PROXY: proxyUrl,
    NO_PROXY: '127.0.0.1',
    ...agent.env(model.url),
  };
  execFileSync('git', ['init', '-q'], { cwd: project, env });
  const { url, dataDir } = world.daemon;
  const options = ['--url', url, '--data-dir', dataDir, ...install];
  const installed = await startCli(['hook', 'install', agent.name, ...options], { cwd: home }).exited;
  expect(installed).toMatchObject({ code: 0 });
  onTestFailed(() =>
    console.error(
      [
        ...world.chat.messages.map(({ text }) => text),
        model.heard.at(-1)?.slice(-1000),
        world.daemon.stdout(),
        world.daemon.stderr(),
      ].join('\n\n'),
    ),
  );

  const dm = { userId: world.owner };
  const read = (file: string) => (existsSync(join(project, file)) ? readFileSync(join(project, file), 'utf8') : '');
  return {
    ...world,
    home,
    project,
    model,
    /** A file of the project. Empty if there is none. */
    read,
    /** Resolves to the conversation as the model had it before this step of its script, counted from 0. */
    heard: (step: number) => vi.waitUntil(() => model.heard[step], PATIENTLY),
    /** The first message in chat that matches, whenever it comes. */
    message: (pattern: RegExp) => world.chat.until(() => world.chat.messages.find(({ text }) => pattern.test(text))),
    /** Replies to a message as the owner. */
    reply: (replyTo: Seen, words: string) => world.chat.say(world.owner, dm, words, { replyTo }),
    command: (name: string) => world.chat.command(world.owner, dm, name),
    /** Runs the agent with no terminal, and resolves to its output. */
    async headless() {
      const [program, ...args] = [...agent.program, ...agent.headless];
      const child = spawn(program, args, { cwd: project, env, stdio: ['ignore', 'pipe', 'pipe'], detached: true });
      onTestFinished(() => endGroup(child.pid));
      const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
      return stdout + stderr;
    },
    terminal: (args = agent.interactive) => startTerminal([...agent.program, ...args], { cwd: project, env }),
  };
}

/** It refuses whatever it is asked, and then fails the test. */
async function startRefusingProxy() {
  const asked: string[] = [];
  const { url, server } = await serve((request, response) => {
    asked.push(request.url);
    response.writeHead(403).end();
  });
  server.on('connect', (request, socket) => {
    asked.push(request.url);
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  onTestFinished(() => expect(asked, 'hosts that the agent asked for').toEqual([]));
  return url;
}
