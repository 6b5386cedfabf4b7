import { describe, expect, it } from 'vitest';
import { BO, CY, GROUP, startChat } from '../chat-surface/kit.ts';
import { shell } from '../e2e/kit.ts';

const deployers = { action: 'ask', approvers: ['deployers'], chat: `telegram:${GROUP.chatId}`, askFrom: 'anyone' };
const settings = {
  roles: { deployers: [`telegram:${BO}`, `telegram:${CY}`] },
  rules: [
    { command: 'make deploy', ...deployers, quorum: 2 },
    { command: 'make rollback', ...deployers },
    { command: 'dropdb', action: 'ask' },
    { command: 'make ship', action: 'allow', budget: { max: 5, per: '1d' } },
  ],
};

describe('a line with parts for different approvers', () => {
  it.each([
    'make deploy && dropdb production',
    'make deploy && echo {} > .claude/settings.json',
    'make deploy; ./unknown.sh',
    'make rollback $(dropdb production)',
    'make deploy && make ship',
  ])('is refused, and the model is told to run them separately: %s', async (line) => {
    const { bot, ask, read } = await startChat({ settings });
    const { state, message } = await read(await ask(shell(line)));
    expect([state, bot.messages]).toEqual(['denied', []]);
    expect(message).toMatch(/different approvers.*Run the parts separately/);
    expect(message).not.toMatch(/another way/);
  });

  it.each(['make deploy && ls', 'git status && make deploy | tail -5', 'make rollback && make deploy'])(
    'goes to the deployers if the rest only reads or is theirs too: %s',
    async (line) => {
      const { bot, ask } = await startChat({ settings });
      await ask(shell(line));
      expect(bot.cards).toMatchObject([{ where: GROUP, text: expect.stringContaining('0 of 2 approvals') }]);
    },
  );
});
