// GitHub's and GitLab's command lines. What is not listed as a query writes to the forge.

import type { Command } from '../command.ts';
import type { Table } from '../table.ts';
import { ANYTHING } from '../values.ts';
import { QUERIES } from './common.ts';

const FIELDS = '-f -F --field --raw-field';

function api(command: Command): void {
  const [endpoint = ''] = command.operands;
  const fields = command.values(FIELDS);
  const methods = command.values('-X --method');
  const isGet = methods.length > 0 && methods.every((method) => /^get$/i.test(method));
  const isQuery =
    endpoint === 'graphql' &&
    !fields.some((field) => /mutation/i.test(field) || (field.startsWith('query=') && field.includes(ANYTHING)));
  const sendsFile = command.has('--input') || fields.some((field) => /^[^=]*=@/.test(field));
  const overrides = command.values('-H --header').some((header) => /method/i.test(header));
  const writes = sendsFile || overrides || !(isGet || isQuery || (methods.length === 0 && fields.length === 0));
  if (writes)
    command.findings.surprise(
      'publish',
      'option',
      command.options.find(({ name }) => /^-(X|f|F|-method|-field|-raw-field|-input)$/.test(name))?.word ?? endpoint,
    );
  else if (endpoint.includes('://')) command.findings.fetches(endpoint);
  else if (/\/variables\b/.test(endpoint)) command.does('secret');
  else command.does('query');
}

export const FORGES: Table = {
  'gh|glab': {
    helps: true,
    options: { text: '-R --repo -q --jq --json --template' },
    // Their jq can print the environment.
    always: (command) =>
      command.values('-q --jq').some((filter) => /(?<![.\w"])env\b|\$ENV/.test(filter)) && command.does('secret'),
  },
  'gh|glab pr|mr|issue|repo|release|run|workflow|gist|label|project|ci|cache|secret|variable|ruleset|codespace|ssh-key|gpg-key|snippet':
    'publish',
  'gh|glab pr|mr|issue|repo|release|run|workflow|gist|label|project|ci|cache|ruleset|org|extension list|ls|view|status|diff|checks|watch|trace|item-list|field-list':
    QUERIES,
  'gh|glab search|status|version|help': QUERIES,
  'gh secret list': QUERIES,
  'gh|glab api': {
    options: { text: `-X --method -H --header ${FIELDS} --cache -t`, reads: '--input', unknown: '--hostname' },
    judge: api,
  },
  'gh|glab auth': 'secret',
  'gh|glab auth status': { ...QUERIES, options: { secret: '-t --show-token' } },
  'gh|glab variable|config get|list|export': 'secret',
  'gh|glab pr|mr checkout': { does: 'commit', operands: 'text', options: { destroy: '-f --force' } },
  'gh|glab repo|run|release|gist clone|download': { does: 'unknown', options: { writes: '-D --dir -O --output' } },
  'gh|glab repo|release|issue|run|gist|cache delete': 'destroy',
  'gh|glab extension|alias|config': 'system',
};
