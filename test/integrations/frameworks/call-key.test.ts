import { expect, it } from 'vitest';
import { callKey } from '../../../src/integrations/frameworks/call-key.ts';

const keyOf = (id, place, args = { a: 1, b: 2 }) =>
  callKey({ tool: 'sendMail2', args, id, position: () => place }, true);

it.each([
  'call_Vd3kQ9xLm2Tz8RwY',
  'toolu_01A09q90qw90lq917835lq9',
  'D681PevKs',
  '0b9c2e0e-6f0a-4f0c-9a53-1f1e2d3c4b5a',
])('keeps the unique id %s wherever the call stands', (id) =>
  expect([keyOf(id, 'here'), keyOf(id, 'there')]).toEqual([id, id]),
);

it.each([
  'call_0',
  '0',
  'tool_call_12',
  'call_1_0',
  'tool_0_sendMail2',
  'sendMail2-0-1-2',
  'functions.sendMail2:0',
  'sendMail2',
])('ties the counted id %s to its place and arguments, in whatever order', (id) => {
  expect(keyOf(id, 'here')).toBe(keyOf(id, 'here', { b: 2, a: 1 }));
  expect(new Set([keyOf(id, 'here'), keyOf(id, 'there'), keyOf(id, 'here', { a: 2 })]).size).toBe(3);
});

it('shortens a long id and makes up none', () => {
  expect([keyOf('A'.repeat(5000), 'here').length, keyOf('', 'here')]).toEqual([32, undefined]);
});

it('takes a counted id for new, unless the framework has stored the call', () => {
  const key = (stored) =>
    callKey({ tool: 'a', args: {}, id: 'call_0', storedWith: () => stored, position: () => 1 }, false);
  expect(new Set([key(undefined), key(undefined), key('x'), key('x'), key('y')]).size).toBe(4);
});

it('leaves a secret out of the key, which is stored', () => {
  expect(keyOf('call_0', 'here', { password: 'hunter2' })).toBe(keyOf('call_0', 'here', { password: 'hunter3' }));
});
