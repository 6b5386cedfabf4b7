import type { Call } from '../../src/base/types.ts';
import { parseSettings } from '../../src/config/settings.ts';
import { createPolicy } from '../../src/policy/index.ts';

export const PROJECT = '/srv/shop';

export const policyOf = (rules, more = {}, options = {}) =>
  createPolicy(parseSettings({ owners: ['telegram:1'], rules, ...more }), options);

export const call = (tool, args = {}, more = {}): Call => ({
  scope: { tenant: 'default', user: 'default', agent: 'default', project: PROJECT },
  kind: 'dispatch',
  tool,
  args,
  effects: [],
  estimate: {},
  ...more,
});

export const shell = (command, args = {}, display = {}) =>
  call(
    'shell',
    { command, cwd: PROJECT, ...args },
    { display: { kind: 'command', command: 'command', cwd: 'cwd', ...display } },
  );

export const edit = (path, project = PROJECT, args = {}) =>
  call(
    'Edit',
    { file_path: path, new_string: 'x', ...args },
    {
      display: { kind: 'diff', path: 'file_path', added: 'new_string' },
      scope: { tenant: 'default', user: 'default', project },
    },
  );

export const allow = (...command) => ({ command, action: 'allow' });
export const deny = (...command) => ({ command, action: 'deny' });

export function asked(verdict) {
  if (verdict.action !== 'ask') throw new Error(`Expected ask, got ${verdict.action}`);
  return verdict;
}
