import { describe, expect, it } from 'vitest';
import { PLATFORM_NAMES, PLATFORMS, spellingsOf } from '../../src/adapters/platforms.ts';
import { buildProgram } from '../../src/cli/main.ts';
import { loadAdapter } from '../../src/cli/serve/adapters.ts';
import { readChat, readIdentity } from '../../src/config/addresses.ts';
import { withoutOurSecrets } from '../../src/integrations/mcp/environment.ts';

describe.each(PLATFORM_NAMES)('the entry of %s', (platform) => {
  const { tokens, userId, chatId, options } = PLATFORMS[platform];

  it('loads the adapter of that name', async () => {
    const adapter = await loadAdapter(
      platform,
      options(() => 'made-up', 'http://127.0.0.1:1'),
    );
    expect(adapter.platform).toBe(platform);
  });

  it('gives examples that the configuration accepts', () => {
    expect(readIdentity(`${platform}:${userId.example}`)).toEqual({ platform, userId: userId.example });
    expect(readChat(`${platform}:${chatId.example}`)).toEqual({ platform, chatId: chatId.example });
  });

  // The next two are written without the table, so that a door starts without loading it.
  it('has its tokens kept from an MCP server by src/integrations/mcp/environment.ts', () => {
    const env = Object.fromEntries(tokens.map(({ variable }) => [variable, 'made-up']));
    expect(withoutOurSecrets({ ...env, COPY: 'made-up', HOME: '/home' })).toEqual({ HOME: '/home' });
  });

  it('is named in the help of init, in src/cli/main.ts', () => {
    const init = buildProgram(() => {}).commands.find((command) => command.name() === 'init');
    expect(init.options.find(({ long }) => long === '--platform').description).toContain(platform);
  });
});

it('groups the platforms on which a command is typed alike', () => {
  expect(spellingsOf('pair')).toEqual([
    { typed: '/pair', titles: ['Telegram'] },
    { typed: '/countersign pair', titles: ['Slack', 'Discord'] },
  ]);
});
