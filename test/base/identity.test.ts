import { expect, it } from 'vitest';
import { parseIdentity } from '../../src/base/identity.ts';

it.each([
  ['telegram:123', 'telegram', '123'],
  [' Slack : U012AB ', 'slack', 'U012AB'],
  ['matrix:@ana:example.org', 'matrix', '@ana:example.org'],
  ['my-app_2:Ana B', 'my-app_2', 'Ana B'],
])('reads %j as a person', (text, platform, userId) => {
  expect(parseIdentity(text)).toEqual({ platform, userId });
});

it.each(['', 'ana', '123', '@ana', ':123', 'telegram:', 'telegram: ', '123:abc'])('reads %j as nobody', (text) => {
  expect(parseIdentity(text)).toBeUndefined();
});
