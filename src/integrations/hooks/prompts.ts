import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../base/errors.ts';
import { defaultDataDir, type Env } from '../../client/local.ts';
import { sessionOf } from './describe.ts';
import { identityOf, KEEP_MS, shortHash } from './receipts.ts';
import type { ToolUse } from './types.ts';

/** One of the agent's own prompts, and the cards that stand beside it. It holds none of the call. */
export interface Prompt {
  /** One approval, or each question of a dialog. */
  ids: string[];
  areQuestions?: boolean;
  /** The agent's id for the call, and the one that it was asked under. */
  callId?: string;
  askedAs?: string;
  /** False until the agent has said that the prompt is on its screen. */
  isShown: boolean;
  /** What the hook told the agent, which ignores it if the keyboard was first. `answers` is a hash. */
  told?: { allowed: boolean; at: number; answers?: string };
}

/** It exists only while a prompt is open, so an installed line can tell whether there is anything to do. */
export function promptsFolder(dataDir: string): string {
  return join(dataDir, 'hook-prompts');
}

/** Prompts as small files, by which later hooks learn that the keyboard has answered. No fault of the disk escapes. */
export class Prompts {
  readonly #env: Env;

  constructor(env: Env) {
    this.#env = env;
  }

  get #folder(): string {
    return promptsFolder(defaultDataDir(this.#env));
  }

  read(use: ToolUse): Prompt | undefined {
    return attempt(() => JSON.parse(readFileSync(this.#fileOf(use), 'utf8')));
  }

  /** Whether it was written. With `wx`, it is not if the same call has a prompt already. */
  write(use: ToolUse, prompt: Prompt, flag: 'w' | 'wx' = 'w'): boolean {
    const written = attempt(() => {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(this.#fileOf(use), JSON.stringify(prompt), { flag });
      return true;
    });
    return written ?? false;
  }

  /** Changes nothing once a later hook has taken the prompt. */
  noteTold(use: ToolUse, told: Omit<NonNullable<Prompt['told']>, 'at'>): void {
    const prompt = this.read(use);
    if (prompt) this.write(use, { ...prompt, told: { ...told, at: Date.now() } });
  }

  /** Removes and returns the prompt of a call. It goes by the id first, since a person can amend a call in a prompt. */
  take(use: ToolUse): Prompt | undefined {
    const isIts = ({ callId }: Prompt, file: string): boolean =>
      callId && use.callId ? callId === use.callId : file === this.#fileOf(use);
    return this.takeAll(sessionOf(use), isIts)[0];
  }

  /** Removes and returns a session's prompts. */
  takeAll(session: string, wanted = (_prompt: Prompt, _file: string): boolean => true): Prompt[] {
    // Mostly there is none, and an exception costs more than a look.
    const names = attempt(() => existsSync(this.#folder) && readdirSync(this.#folder));
    if (!names) return [];
    const taken: Prompt[] = [];
    for (const name of names) {
      const file = join(this.#folder, name);
      attempt(() => {
        if (statSync(file).mtimeMs < Date.now() - KEEP_MS) return rmSync(file);
        if (!name.startsWith(`${shortHash(session)}.`)) return;
        const prompt: Prompt = JSON.parse(readFileSync(file, 'utf8'));
        if (!wanted(prompt, file)) return;
        rmSync(file);
        taken.push(prompt);
      });
    }
    // This fails while others are open.
    attempt(() => rmdirSync(this.#folder));
    return taken;
  }

  #fileOf(use: ToolUse): string {
    return join(this.#folder, `${shortHash(sessionOf(use))}.${shortHash(identityOf(use))}.json`);
  }
}
