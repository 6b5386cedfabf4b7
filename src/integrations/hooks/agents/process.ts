import { readlinkSync } from 'node:fs';
import { attempt } from '../../../base/errors.ts';

// Only a shell or two stand between an agent and its hook.
const MOST_ANCESTORS = 4;
/** Short options may be joined, as in `-yp`. */
export const PROMPT_OPTION = /^(-[a-z]*p|--prompt)$/;

/**
 * How the agent that runs this hook was started: its command line, and whether it is on a terminal. Most agents do not
 * say whether they are headless. Undefined where there is no `ps`.
 */
export function agentProcess(): { pid: number; command: string; onTerminal: boolean } | undefined {
  const { execFileSync } = process.getBuiltinModule('node:child_process');
  let pid = String(process.ppid);
  for (let ancestor = 0; ancestor < MOST_ANCESTORS; ancestor++) {
    const args = ['-ww', '-o', 'ppid=', '-o', 'tty=', '-o', 'args=', '-p', pid];
    const line = attempt(() => execFileSync('ps', args, { encoding: 'utf8', stdio: 'pipe' }));
    const [, parent, tty = '', command = ''] = /^\s*(\d+)\s+(\S+)\s+(.*)/s.exec(line ?? '') ?? [];
    if (parent === undefined) return undefined;
    if (!/^(\S*\/)?(ba|da|z|fi)?sh /.test(command)) {
      // Linux also tells whether its input or output is piped.
      const ends = [0, 1].map((fd) => attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? `/dev/${tty}`);
      return { pid: Number(pid), command, onTerminal: ends.every((end) => /^\/dev\/(pts|tty)/.test(end)) };
    }
    pid = parent;
  }
  return undefined;
}

/** Whether the agent is on a terminal, and was started with none of the words that make it headless. */
export function isInteractive(headless: RegExp): boolean {
  const started = agentProcess();
  return started?.onTerminal === true && !started.command.split(/[\s=]+/).some((word) => headless.test(word));
}
