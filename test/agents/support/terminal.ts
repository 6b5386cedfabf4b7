import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished, vi } from 'vitest';
import { tempDir } from '../../support/temp.ts';

/** For `vi.waitFor`: a screen tells of no change, so it is looked at. */
export const PATIENTLY = { timeout: 120_000, interval: 100 };

const MENU_LINES = 10;
const KEY_SHOWS = { timeout: 3000, interval: 100 };

/** Runs a program on a terminal, in a tmux server of its own that ends with the test. */
export async function startTerminal(argv: string[], { cwd, env }: { cwd: string; env: Record<string, string> }) {
  const server = ['-u', '-f', '/dev/null', '-S', join(tempDir(), 'tmux')];
  const tmux = async (...args: string[]) => (await promisify(execFile)('tmux', [...server, ...args], { env })).stdout;
  const size = ['-x', '160', '-y', '60'];
  const pid = await tmux('new-session', '-d', '-P', '-F', '#{pane_pid}', ...size, '-c', cwd, ...argv);
  await tmux('set-option', 'remain-on-exit', 'on', ';', 'set-option', '-s', 'escape-time', '0');
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(await screen());
    endGroup(Number(pid));
    await tmux('kill-server');
  });
  const screen = () => tmux('capture-pane', '-p', '-J');
  const sees = (pattern: RegExp) =>
    vi.waitFor(async () => {
      const text = await screen();
      if (!pattern.test(text)) throw new Error(`The terminal does not show ${pattern}:\n${text}`);
      return text;
    }, PATIENTLY);
  /** Keys by tmux's names, such as `Enter` and `Escape`. */
  const press = (...keys: string[]) => tmux('send-keys', ...keys);
  const cursorAt = (label: string) => new RegExp(`[❯●›] \\d\\. ${label}`);
  /** Moves to an option of the menu that is showing, or is about to. */
  async function select(label: string) {
    const menu = await sees(new RegExp(`\\d\\. ${label}`));
    if (!cursorAt(label).test(menu)) await pressUntil('Down', (text) => cursorAt(label).test(text));
  }
  /** A menu that has only just opened can miss a key. The next is pressed once the last has had time to show. */
  async function pressUntil(key: string, isDone: (screen: string) => boolean) {
    do await press(key);
    while (!(await vi.waitUntil(async () => isDone(await screen()), KEY_SHOWS).catch(() => false)));
  }
  /** Presses a key that closes the menu at the foot of the screen. */
  async function closeMenu(key: string) {
    const footOf = (text: string) => text.trim().split(/\s*\n/).slice(-MENU_LINES).join();
    const menu = footOf(await screen());
    await pressUntil(key, (text) => footOf(text) !== menu);
  }
  return {
    select,
    closeMenu,
    async choose(label: string) {
      await select(label);
      await closeMenu('Enter');
    },
    screen,
    sees,
    press,
    /** Types a line, and sends it once the program has shown it: together they would count as a paste. */
    async type(line: string) {
      await press('-l', line);
      await sees(new RegExp(line));
      await pressUntil(
        'Enter',
        (text) =>
          !text
            .match(/^\s*[❯>*]\s.*/gm)
            ?.at(-1)
            .includes(line),
      );
    },
  };
}

/** Ends a process that a test started as the leader of a group, and all that it started in turn. */
export function endGroup(pid: number) {
  // An agent gives each hook a group of its own.
  const children = spawnSync('ps', ['-o', 'pid=', '--ppid', String(pid)], { encoding: 'utf8' }).stdout.match(/\d+/g);
  for (const child of children ?? []) endGroup(Number(child));
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}
