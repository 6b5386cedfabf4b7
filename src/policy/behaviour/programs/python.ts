import { judgeBuild, judgeRecipe, judgeTaskByName } from '../builds.ts';
import type { Command } from '../command.ts';
import type { Spec, Table } from '../table.ts';
import { behaviourOfTask, runsScript } from '../unknown.ts';
import { ADDS_PACKAGE, INSTALLS, interpreter, LOOKS, QUERIES, runner } from './common.ts';

function module(command: Command): boolean {
  const { words, operands, findings } = command;
  const at = words.indexOf('-m');
  if (at > 0 && at < words.length - operands.length) command.runsPackage(words.slice(at + 1), true);
  else if (/(^|\/)manage\.py$/.test(operands[0] ?? '') && findings.isInProject(operands[0] ?? ''))
    command.runs(['django-admin', ...operands.slice(1)], true);
  else return false;
  return true;
}

/** What the project declares, or the project itself, is no new dependency. */
function pipInstall(command: Command): void {
  const named = [...command.operands, ...command.values('-e --editable')];
  const added = named.find(
    (word) =>
      !/^\.(\/[\w./-]*)?(\[[\w,-]+\])?$/.test(word) ||
      /\.(whl|gz|zip)$/.test(word) ||
      !command.findings.isInProject(word),
  );
  if (added === undefined) judgeBuild(command);
  else command.findings.add('system', 'dependency', added);
}

const PIP_INSTALL: Spec = {
  options: {
    text: '-e --editable',
    loads: '-r --requirement -c --constraint',
    system:
      '--user --system --break-system-packages -U --upgrade -i --index-url --extra-index-url -f --find-links -t --target --prefix --root',
  },
  judge: pipInstall,
};

const HAS_SCRIPTS = /^(hatch|pdm|pipenv|pixi|rye)$/;

const RUN: Spec = {
  ...runner({
    text: '--extra --group --package -p --python -n --name',
    flag: '--all-extras --all-groups --dev --active --isolated -m',
    system: '--with --with-requirements',
    reads: '--env-file',
  }),
  judge(command) {
    const { operands, findings } = command;
    const [task = ''] = operands;
    const isNamed =
      HAS_SCRIPTS.test(command.program) && behaviourOfTask(task) !== 'unknown' && !command.isOfFamily(task);
    // A script may have the name of a tool.
    if (!isNamed) judgeRecipe(command, task, false);
    if (task.endsWith('.py')) command.runs(['python', ...operands], true);
    else if (isNamed) judgeTaskByName(command, task);
    else if (operands[0] === '-') command.runsCode([]);
    else if (operands.length > 0 && !command.has('-m')) command.runs(operands, true);
    else if (operands.length > 0) command.runsPackage(operands, true);
    else runsScript(findings, [command.program], operands);
  },
};

export const PYTHON: Table = {
  'python|py|pypy': interpreter('-c', { text: '-W -X', flag: '-m -u -B' }, module),
  'uv|poetry|pdm|pipenv|hatch|rye|pixi|conda|mamba|micromamba run': RUN,
  'uv|poetry': { options: { folder: '--directory --project -C' } },
  uvx: { stops: true, options: { system: '--from --with' }, judge: (command) => command.runsPackage(command.operands) },
  'pipx run': { stops: true, options: { system: '--spec' }, judge: (command) => command.runsPackage(command.operands) },

  'pip install': PIP_INSTALL,
  'uv pip install': PIP_INSTALL,
  'pip|poetry|pdm|pipenv|conda|mamba|pipx list|show|freeze|check|graph|info|inspect|help': LOOKS,
  'uv pip|python|tool list|show|freeze|check|tree|find': LOOKS,
  'poetry|conda env info|list': LOOKS,
  'pip index': QUERIES,
  'pip config': 'secret',
  'uv|poetry|pdm|pipenv|rye sync|lock|build|venv|tree|export': {
    does: 'build',
    options: { system: '-U --upgrade -P --upgrade-package' },
  },
  'poetry|pdm|pipenv|pixi install': { ...INSTALLS, options: { text: '--with --without --only -E --extras -G' } },
  'pip|uv|poetry|pdm|pipenv|rye|pixi|conda|mamba|micromamba|pipx add|remove|uninstall|update|upgrade|tool|self':
    ADDS_PACKAGE,
  'conda|mamba|micromamba|pipx install|create': ADDS_PACKAGE,
  'uv pip|python uninstall|sync': ADDS_PACKAGE,
  'uv python install': ADDS_PACKAGE,
  'uv|poetry|pdm|hatch|rye|flit|maturin publish|upload': 'publish',
  'hatch|flit|maturin build|test|fmt|develop': 'build',

  'pytest|py.test': { does: 'build', options: { text: '-k -m', writes: '--basetemp', publish: '--pastebin' } },
  'unittest|doctest|compileall|py_compile|venv|virtualenv|build|mypy|pyright|basedpyright|ty|pyrefly|ruff|black|isort|flake8|pylint|pyflakes':
    'build',
  'pycodestyle|pydocstyle|autopep8|yapf|bandit|vulture|radon|deptry|pip-audit|pip-compile|sphinx-build|behave|pyupgrade|autoflake|docformatter|interrogate|djlint|lint-imports|pytype|validate-pyproject':
    'build',
  'coverage report|html|xml|json|combine|erase': 'build',
  'coverage run': {
    stops: true,
    options: { flag: '-m --branch', text: '--source' },
    judge: (command) => command.runs(['python', ...(command.has('-m') ? ['-m'] : []), ...command.operands], true),
  },
  'tox|nox': {
    options: { text: '-e -s --session' },
    judge: (command) =>
      command.does(
        /publish|release|deploy|upload/.test(command.values('-e -s --session').join()) ? 'publish' : 'build',
      ),
    does: 'build',
  },
  'venv|virtualenv': { options: { destroy: '--clear' } },
  tox: { options: { code: '-x --override' } },
  'tox exec|e': 'code',
  'json.tool': {
    judge(command) {
      command.use('reads', command.operands.slice(0, 1));
      command.use('writes', command.operands.slice(1));
    },
  },
  'django-admin test|check|makemigrations|showmigrations|sqlmigrate': 'build',
  'django-admin flush|reset_db': 'destroy',
  'django-admin shell|dbshell': { judge: (command) => command.runsCode(command.values('-c')), options: { text: '-c' } },
};
