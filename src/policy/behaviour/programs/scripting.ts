// Ruby, PHP, Elixir, Perl, R and Lua.

import { judgeBuild, judgeTaskByName } from '../builds.ts';
import type { Command } from '../command.ts';
import type { Spec, Table } from '../table.ts';
import { ADDS_PACKAGE, INSTALLS, interpreter, LOOKS, QUERIES, runner } from './common.ts';
import { tasks } from './task-runners.ts';

/** The first operand is a task, and the rest its arguments. */
const TASK: Spec = {
  judge(command) {
    const [task = 'default'] = command.operands;
    command.named(task);
    judgeTaskByName(command, task);
  },
};

function php(command: Command): boolean {
  const [script = '', ...args] = command.operands;
  if (command.has('-l')) judgeBuild(command);
  else if (script === 'artisan' || script.includes('vendor/bin/')) command.runs([script, ...args], true);
  return command.has('-l -m') || script === 'artisan' || script.includes('vendor/bin/');
}

function ruby(command: Command): boolean {
  const isCheck = command.has('-c') || /^(test|spec)\/.*_(test|spec)\.rb$/.test(command.operands[0] ?? '');
  if (isCheck) judgeBuild(command);
  return isCheck;
}

export const SCRIPTING: Table = {
  ruby: interpreter('-e', { flag: '-c -w', loads: '-I -r', folder: '-C' }, ruby),
  'bundle|bundler': { does: 'build', operands: 'unknown' },
  'bundle|bundler exec': runner(),
  'bundle|bundler install|check': 'build',
  'bundle|bundler|gem list|show|info|which|contents': LOOKS,
  'bundle|bundler|gem|composer outdated|search|audit': QUERIES,
  'bundle|bundler|gem add|remove|update|uninstall': ADDS_PACKAGE,
  'bundle|bundler|composer config': 'secret',
  'gem install': ADDS_PACKAGE,
  'gem build': 'build',
  'gem push|yank|owner': 'publish',
  rake: tasks({ loads: '-f --rakefile -r', code: '-e -E -p --execute' }, '-T --tasks', 'test'),
  rails: tasks({}),
  'rails routes|about|stats|zeitwerk:check': 'build',
  'rails runner|r|console|c|dbconsole': { judge: (command) => command.runsCode(command.operands) },
  'rails credentials:show|credentials:edit|secret': 'secret',
  'rails generate|g': 'unknown',
  'rspec|rubocop|erblint|haml-lint|slim-lint|bundler-audit|standardrb|brakeman|cucumber|srb|steep|erb_lint|reek|yard':
    'build',

  php: interpreter('-r', { flag: '-l -m', code: '-d', loads: '-c' }, php),
  'composer|artisan|mix': TASK,
  composer: { options: { folder: '-d --working-dir' } },
  'composer run|run-script': TASK,
  'composer install|dump-autoload|dumpautoload|validate': INSTALLS,
  'composer show|why|licenses': LOOKS,
  'composer require|remove|update|global|create-project': ADDS_PACKAGE,
  'composer exec': runner(),
  'artisan route:list|about|list|migrate:status': 'build',
  'artisan tinker': 'code',
  'artisan migrate:refresh': 'destroy',
  'phpunit|pest|paratest|phpstan|psalm|phpcs|phpcbf|php-cs-fixer|pint|rector|behat|phpmd': 'build',

  'mix deps|deps.get|deps.tree|xref|phx.routes|sobelow|coveralls|help': 'build',
  'mix deps.update|archive.install|escript.install|local.hex': ADDS_PACKAGE,
  'mix run|eval|do|cmd': { does: 'code', judge: (command) => command.mayRun(command.operands) },
  'rebar3 compile|eunit|ct|dialyzer|xref': 'build',
  'elixir|iex|lua|luajit|rscript|julia': interpreter('-e --eval'),
  perl: interpreter('-e -E', { code: '-M' }),
  'prove|busted': 'build',
  'cpan|cpanm|luarocks': ADDS_PACKAGE,
};
