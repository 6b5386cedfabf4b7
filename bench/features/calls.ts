// The features whose cost depends on the call.

import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client as McpClient } from '@modelcontextprotocol/sdk/client/index.js';
import { connect, type Guardian, type Questioner } from 'countersign/client';
import { cli } from '../commands.ts';
import { inParallel, scratch } from '../support.ts';
import { folderOf, prose } from './inputs.ts';
import { type Feature, has, type Owner, type Prepare, type World } from './world.ts';

const budget = (message: string): object => ({
  name: message,
  tool: '*',
  args: { message },
  action: 'allow',
  budget: { max: 1e9, per: '1d' },
});
export const RULES = [budget('fresh'), budget('spent'), { tool: 'mail', action: 'ask', editable: ['subject'] }];

const nothing = (): void => {};

/** Resolves if the work fails in this way. */
async function failing(work: Promise<unknown>, expected: RegExp): Promise<void> {
  const error = await work.then(
    () => new Error('It did not fail.'),
    (thrown) => thrown,
  );
  if (!expected.test(`${error.source} ${error.code}`)) throw error;
}

/** Answers the cards of so many calls: together where a card offers that, and else one by one. */
async function approveBatch(owner: Owner, count: number, call: (n: number) => Promise<unknown>): Promise<void> {
  const reviewable = owner.next('Review all');
  const { messages } = owner.bot;
  const from = messages.length;
  const calls = Promise.all(Array.from({ length: count }, (_, n) => call(n)));
  const card = await reviewable;
  await owner.bot.until(() => card.text.includes(`${count - 1} more request`));
  await owner.during('Approve all', () => owner.tap(card, 'Review all'));
  await calls;
  await owner.bot.until(() => !messages.slice(from).some((shown) => has(shown, 'Approve')));
}

export function callFeatures(world: World, mcp: McpClient): Feature[] {
  const { owner, env, hook } = world;
  const inProgram = (
    prepare: (door: Guardian & Questioner, owner: Owner, isLarge: boolean) => ReturnType<Prepare>,
  ): Record<string, Prepare> => ({
    library: (isLarge) => prepare(world.library, world.libraryOwner, isLarge),
    HTTP: (isLarge) => prepare(world.client, owner, isLarge),
  });
  const useTool = async (name: string, args: Record<string, unknown>): Promise<void> => {
    if ((await mcp.callTool({ name, arguments: args })).isError) throw new Error('The call was refused.');
  };
  const beforeTool = (tool_name: string, tool_input: object, expected: RegExp, more = {}): Promise<void> =>
    hook('PreToolUse', { tool_name, tool_input, tool_use_id: randomUUID(), ...more }, expected);

  const asking =
    (who: Owner, ask: (question: string, options: string[]) => Promise<unknown>): Prepare =>
    (isLarge) =>
    () =>
      who.during('eu', () => ask(prose(isLarge ? 60_000 : 60), ['eu', ...'abcdefghi'.slice(0, isLarge ? 9 : 1)]));

  const spending =
    (spend: (message: string) => Promise<unknown>, door: Guardian = world.client): Prepare =>
    async (isLarge) => {
      const fill = door.guard('fill', nothing);
      if (isLarge)
        await inParallel(
          16,
          (n) => n < 1000,
          () => fill({ message: 'spent' }),
        );
      return () => spend(isLarge ? 'spent' : 'fresh');
    };

  const detaching =
    (who: Owner, call: (callId: string, text: string) => Promise<unknown>, hear?: () => Promise<unknown>): Prepare =>
    (isLarge) =>
    async () => {
      const [callId, text] = [randomUUID(), prose(isLarge ? 100_000 : 100)];
      const card = who.next('Approve');
      await failing(call(callId, text), /pending|75/);
      await Promise.all([hear?.(), who.tap(await card, 'Approve')]);
      await call(callId, text);
    };
  const detached = (door: Guardian) => (callId: string, text: string) =>
    door.guard('refund', nothing, { detach: true })({ text }, { callId });

  const removing =
    (remove: (folder: string) => Promise<unknown>): Prepare =>
    (isLarge) => {
      const folder = folderOf(isLarge ? 5000 : 5);
      return () => owner.during('Deny', () => remove(folder));
    };

  return [
    [
      'a question, answered',
      '60 B, 60 kB',
      {
        ...inProgram((door, who, isLarge) =>
          asking(who, (question, options) => door.ask(question, { options }))(isLarge),
        ),
        CLI: asking(owner, (question, options) =>
          cli(['ask', ...options.flatMap((each) => ['--option', each]), question], env),
        ),
        hook: asking(owner, (question, options) => {
          const tool_input = { questions: [{ question, options: options.map((label) => ({ label })) }] };
          return hook('PermissionRequest', { tool_name: 'AskUserQuestion', tool_input }, /"allow"/);
        }),
        MCP: asking(owner, (question, options) => useTool('ask_user', { question, options })),
      },
    ],
    [
      'a notice, delivered',
      '60 B, 60 kB',
      inProgram((door, _, isLarge) => () => door.notify(prose(isLarge ? 60_000 : 60))),
    ],
    [
      'a call, edited and approved',
      '100 B, 200 kB',
      inProgram((door, who, isLarge) => async () => {
        const card = who.next('Edit');
        const call = door.guard('mail', nothing)({ subject: 'Hello', body: prose(isLarge ? 200_000 : 100) });
        const { submitNote } = await who.tap(await card, 'Edit');
        await who.during('Approve', () => Promise.all([submitNote?.('Hello again'), call]));
      }),
    ],
    [
      'a batch, reviewed and approved',
      '3, 20 calls',
      {
        ...inProgram((door, who, isLarge) => () => {
          const sessionId = randomUUID();
          return approveBatch(who, isLarge ? 20 : 3, (n) => door.guard('tag', nothing)({ n }, { sessionId }));
        }),
        hook: (isLarge) => () => {
          const session_id = randomUUID();
          return approveBatch(owner, isLarge ? 20 : 3, (n) =>
            beforeTool('mcp__git__tag', { n }, /"allow"/, { session_id }),
          );
        },
      },
    ],
    [
      'a preview of `rm -r`, denied',
      '5, 5,000 files',
      {
        CLI: removing((folder) => failing(cli(['run', '--', 'rm', '-r', folder], env), /77/)),
        hook: removing((folder) => beforeTool('Bash', { command: `rm -r ${folder}` }, /"deny"/, { cwd: folder })),
      },
    ],
    [
      'a preview of an edit, approved',
      '1 kB, 900 kB file',
      {
        hook(isLarge) {
          const cwd = scratch();
          const edit = { file_path: join(cwd, 'a.md'), old_string: 'the old line', new_string: 'the new line' };
          writeFileSync(edit.file_path, [0, 1].map(() => prose(isLarge ? 450_000 : 500)).join('\nthe old line\n'));
          return () => owner.during('Approve', () => beforeTool('Edit', edit, /"allow"/, { cwd }));
        },
      },
    ],
    [
      "a program's own preview, approved",
      '1, 20 lines',
      inProgram((door, who, isLarge) => () => {
        const preview = (): string[] => Array.from({ length: isLarge ? 20 : 1 }, () => prose(150));
        return who.during('Approve', () => door.guard('purge', nothing, { preview })({ id: randomUUID() }));
      }),
    ],
    [
      'a call within a budget',
      'none, 1,000 before',
      {
        ...inProgram((door, _, isLarge) =>
          spending((message) => door.guard('echo', nothing)({ message }), door)(isLarge),
        ),
        CLI: spending((message) => cli(['run', '--tool', 'echo', '--arg', `message=${message}`], env)),
        hook: spending((message) => beforeTool('mcp__test__echo', { message }, /"allow"/)),
        MCP: spending((message) => useTool('echo', { message })),
      },
    ],
    [
      'detach: ask, tap, webhook, ask again',
      '100 B, 100 kB',
      {
        library: detaching(world.libraryOwner, detached(world.library)),
        HTTP: detaching(owner, detached(connect({ env: world.leaverEnv })), world.nextWebhook),
        CLI: detaching(
          owner,
          (callId, text) =>
            cli(['run', '--detach', '--call-id', callId, '--tool', 'refund', '--arg', `text=${text}`], world.leaverEnv),
          world.nextWebhook,
        ),
      },
    ],
    [
      'a prompt is typed',
      '100 B, 1 MB',
      {
        hook: (isLarge) => () => hook('UserPromptSubmit', { prompt: prose(isLarge ? 1e6 : 100) }),
      },
    ],
    [
      'a turn finishes',
      '100 B, 1 MB',
      {
        hook: (isLarge) => () => hook('Stop', { last_assistant_message: prose(isLarge ? 1e6 : 100) }),
      },
    ],
    [
      'a call is allowed, then reported',
      '100 B, 1 MB of output',
      {
        hook: (isLarge) => async () => {
          const call = {
            session_id: 's',
            tool_name: 'mcp__test__echo',
            tool_input: { message: 'fresh' },
            tool_use_id: randomUUID(),
          };
          await hook('PreToolUse', call, /"allow"/);
          await hook('PostToolUse', { ...call, tool_response: { stdout: prose(isLarge ? 1e6 : 100) } });
        },
      },
    ],
  ];
}
