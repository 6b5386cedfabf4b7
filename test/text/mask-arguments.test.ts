import { expect, it } from 'vitest';
import { MASK } from '../../src/text/mask.ts';
import { ArgumentMasker } from '../../src/text/mask-arguments.ts';

const masked = (args, tool?) => new ArgumentMasker(args, tool).object(args);

it.each([
  (secret) => ({ argv: ['mysql', '-u', 'root', `-p${secret}`, 'shop'] }),
  (secret) => ({ command: 'twine', args: ['upload', '-p', secret] }),
  (secret) => ({ argv: ['login', '--password', secret] }),
  (secret) => ({ element: 'Password field', ref: 'e12', text: secret }),
  (secret) => ({ selector: 'input[type=password]', value: secret }),
  (secret) => ({ fields: [{ name: 'Confirm password', type: 'textbox', value: secret }] }),
  (secret) => ({ command: 'mysql -p"$DB_PASSWORD"', env: { DB_PASSWORD: secret } }),
  (secret) => ({ name: 'prod-db', secret }),
])('masks a secret that other arguments give away: %#', (args) => {
  expect(masked(args('swordfish'))).toEqual(args(MASK));
});

it.each([
  [{ secret: 'prod-db' }],
  [{ secret: 'production' }, 'delete_secret'],
  [{ inputToken: 'EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v', outputToken: 'wrapped-ether' }],
  [{ token: 'EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v', amount: 5 }],
  [{ argv: ['dropdb', '--password', 'production'] }],
  [{ element: 'Password hint', text: 'favourite' }],
])('shows a target under a telling name: %j', (args, tool = undefined) => {
  expect(masked(args, tool)).toEqual(args);
});

it('counts the different values that it masked', () => {
  const distinct = (args) => {
    const masker = new ArgumentMasker(args);
    masker.object(args);
    return masker.distinct;
  };
  expect(distinct({ password: 'hunter2', line: 'PASSWORD=hunter2 make' })).toBe(1);
  expect(distinct({ old: 'PASSWORD=hunter2', new: 'PASSWORD=hunter3' })).toBe(2);
});
