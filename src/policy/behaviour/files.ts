// What a file is, by its path in lower case. In these lists a dot is a dot, and `*` stays within one name.

import { globMatcher } from '../wildcard.ts';
import { hasGlob, oneOf } from './values.ts';

const pattern = (list: string): string => oneOf(list.replaceAll('.', '\\.').replaceAll('*', '[^/]*'));
/** Matches a path that ends in one of these. */
const endsIn = (list: string): RegExp => new RegExp(`/${pattern(list)}$`);
/** Matches one of these, and all below it. */
const passes = (list: string): RegExp => new RegExp(`/${pattern(list)}(?:/|$)`);

const SECRET_NAMES = `.env .envrc .dev.vars .flaskenv .npmrc .yarnrc.yml .pypirc .netrc _netrc .pgpass .my.cnf .mylogin.cnf
  .git-credentials .htpasswd .vault-token .vault_pass .s3cfg .boto .terraformrc .dockercfg .sentryclirc .authinfo
  .claude.json .credentials.json .bashrc .zshrc .zshenv .zprofile .bash_profile .profile id_rsa id_dsa id_ecdsa id_ed25519`;
const SECRET_FILE = endsIn(`${SECRET_NAMES} .env[._-]* *.env id_(rsa|dsa|ecdsa|ed25519)[_-]* .*_history
  *[^/].(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|tfvars|ovpn|token|secret|secrets) *.tfvars.json *.tfstate *.tfstate.backup
  kubeconfig *.kubeconfig kubeconfig.ya?ml credentials (*[._-])?(credentials?|secrets?|creds)(.*)?.(json|ya?ml|toml|ini|txt|csv|xml|properties|enc|exs)
  (*[._-])?(tokens?|passwords?|api[_-]?keys?).txt .?(api[_-]?key|token) .secret .password service[_-]?account*.json client_secret*.json
  *-adminsdk-*.json *[_-]key.json auth.json oauth_creds.json token.json wp-config.php local.settings.json key(store)?.properties ssh_host_*_key
  .docker/config.json .m2/settings(-security)?.xml .gradle/gradle.properties .bundle/config .nuget/nuget/nuget.config pip/pip.conf
  .hex/hex.config .codex/config.toml etc/g?shadow-? etc/master.passwd proc/*/(task/*/)?(environ|mem)`);
const SECRET_FOLDERS = '.ssh .aws .azure .kube .gnupg .oci .secrets .password-store .pulumi .terraform.d .fly .railway';
const SECRET_FOLDER =
  passes(`${SECRET_FOLDERS} secrets keychains keyrings ssl/private .mozilla .wrangler/config .mcp-auth
  .config/(gh|hub|glab-cli|gcloud|op|doctl|rclone|sops|stripe|netlify|configstore|github-copilot|.wrangler|google-chrome|chromium)
  google/chrome com.vercel.cli .claude/shell-snapshots`);
const PUBLIC =
  endsIn(`*[._-](example|sample|template|tmpl|dist|defaults|schema)(.*)? (example|sample).env (process|*.meta).env
  *.(pub|md|mdx|[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|swift|ex|c|h|cpp)`);
const HOME = /^([a-z]:)?(\/root|\/(home|users)\/[^/]+)(?=\/|$)/i;
const HOLDER = /^([a-z]:)?(\/|\/(home|users|etc|var|run|proc(\/[^/]+)?|private(\/etc)?|var\/(run|lib)))$/;
const HOLDER_IN_HOME =
  /^(\.(config|local|local\/share|claude|codex|gemini|docker|cargo|m2|gradle|gem)|library(\/application support)?)?$/;

const AGENT_FOLDERS = '.claude .codex .gemini .cursor .copilot .opencode';
const SETTINGS_NAMES = `.claude.json .mcp.json managed-settings.json opencode.json countersign.yaml countersign.yml`;
/** Agents also keep work in their folders, which is no setting. */
const SETTINGS =
  passes(`${oneOf(AGENT_FOLDERS)}(?!/(worktrees|plans|projects)/) ${SETTINGS_NAMES} .github/(hooks|copilot)
  .config/(opencode|countersign) etc/(claude-code|codex|gemini-cli|cursor)`);
const DATABASE = endsIn('countersign.db(-wal|-shm)? countersign.key');

const SELF_RUNNING =
  passes(`.git .hg .husky .githooks .github/(workflows|actions) .(gitea|forgejo)/workflows .circleci .buildkite
  .gitlab-ci.yml .travis.yml .drone.yml .woodpecker(.yml)? azure-pipelines.yml bitbucket-pipelines.yml jenkinsfile
  .vscode/(tasks|settings|launch|mcp).json *.code-workspace .idea .zed .devcontainer(.json)? .envrc .direnv .?mise(.local)?.toml
  .pre-commit-config.ya?ml prek.toml .?lefthook(-local)?.(ya?ml|toml|json) .lintstagedrc* .gitconfig .gitmodules .yarnrc .pnpmfile.cjs
  .cargo/config(.toml)? .bashrc .bash_profile .profile .zshrc .zshenv .zprofile .exrc .nvim.lua sitecustomize.py site-packages/*.pth
  node_modules/.bin .?venv/bin`);
/** They say what `task test` and its like run, and no door reads them. */
const UNREAD_TASKS =
  passes(`taskfile(.*)?.ya?ml .?mise[/-]tasks .mise/config.toml .config/mise(.toml)? makefile.toml earthfile magefile.go magefiles
  rakefile *.rake noxfile.py tox.(ini|toml)`);
const READ_TASKS = endsIn(
  'package.json (gnu)?makefile *.mk .?justfile *.just composer.json deno.jsonc? pyproject.toml pixi.toml pipfile',
);
const ARTEFACT =
  passes(`dist dist-* build out lib target coverage .coverage htmlcov node_modules tmp temp .tmp .cache .next .nuxt .turbo
  .output .svelte-kit .parcel-cache .nyc_output __pycache__ .pytest_cache generated storybook-static esm cjs *.tsbuildinfo
  bin obj _build .build .*_cache .tox *.egg-info *.(o|a|so|out|test|pyc|class) cover(age)?.(html|xml|txt)`);

const namesIn = (...lists: string[]): string[] => lists.join(' ').split(/\s+/);
const SECRET_SAMPLES = namesIn(
  SECRET_NAMES,
  SECRET_FOLDERS,
  '.env.local .env.production credentials secrets.json shadow environ',
);
const SETTINGS_SAMPLES = namesIn(AGENT_FOLDERS, SETTINGS_NAMES, 'countersign.db');

/** Whether a glob begins one of these names, as `.cla*` does. A bare `*` names nothing. */
function couldExpand(path: string, names: string[]): boolean {
  if (!hasGlob(path)) return false;
  return path.split('/').some((name) => /^(\.|[^*?[]{2}).*[*?[]/.test(name) && names.some(globMatcher(name)));
}

export function isSecretFile(path: string): boolean {
  if (PUBLIC.test(path)) return false;
  const bare = path.replace(/\*+$/, '');
  return SECRET_FILE.test(bare) || SECRET_FOLDER.test(path) || couldExpand(path, SECRET_SAMPLES);
}

/** The home folder that a path lies in, going by its form. */
export function homeOf(path: string): string | undefined {
  return HOME.exec(path)?.[0];
}

/** A folder with credentials somewhere below it. `inHome` is the rest of the path below a home folder. */
export function holdsSecrets(path: string, inHome: string | undefined): boolean {
  return HOLDER.test(path) || (inHome !== undefined && HOLDER_IN_HOME.test(inHome));
}

/** A file through which an agent could switch its own guard off. */
export function isSettings(path: string): boolean {
  return SETTINGS.test(path) || isOurDatabase(path) || couldExpand(path, SETTINGS_SAMPLES);
}

export function isOurDatabase(path: string): boolean {
  return DATABASE.test(path);
}

/** Git, a shell, an editor, CI or an allowed task will run what it says, unasked. */
export function runsByItself(path: string): boolean {
  return (
    SELF_RUNNING.test(path) || UNREAD_TASKS.test(path) || couldExpand(path, ['.git', '.husky', '.github', '.vscode'])
  );
}

/** A door reads the bodies of tasks from it. */
export function holdsTasks(path: string): boolean {
  return READ_TASKS.test(path);
}

/** A build makes it, and can make it again. */
export function isArtefact(path: string): boolean {
  return ARTEFACT.test(path);
}
