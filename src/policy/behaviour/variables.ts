import type { Findings } from './findings.ts';
import { oneOf } from './values.ts';

/** Programs and shells take from these what to run, load or connect to. */
const STEERING = new RegExp(
  `^${oneOf(`PATH path [Cc][Dd][Pp][Aa][Tt][Hh] FPATH fpath HOME PWD OLDPWD TMPDIR IFS ENV SHELL ZDOTDIR PS[0-4] PROMPT.* (READ)?NULLCMD
    BASH.* (SHELL)OPTS (GLOB|EXEC)IGNORE POSIXLY_CORRECT RANDOM SRANDOM SECONDS OPTIND HIST.* LD_.* DYLD_.* GCONV_PATH XDG_.* LESS.* MAN.*
    GIT_.* SSH_.* SUDO_.* GH_(HOST|CONFIG_DIR) DOCKER_(HOST|CONFIG|CONTEXT) KUBECONFIG VISUAL BROWSER CC CXX LD AR MAKE.* RUSTC RUSTDOC
    RUSTUP_.* CARGO_(HOME|BUILD_.*|ALIAS_.*|REGISTR.*) GO(ROOT|ENV|TOOLCHAIN|CACHEPROG|BIN) PYTHON(HOME|STARTUP|INSPECT|BREAKPOINT|WARNINGS|USERBASE)
    PYTEST_PLUGINS NODE_PATH PERL5?(OPT|LIB|DB) RUBY(OPT|LIB) (PIP|UV)_.*(INDEX|LINKS).* (npm_config|NPM_CONFIG|YARN)_.* RIPGREP_CONFIG_PATH CURL_HOME WGETRC
    .*(PAGER|EDITOR|WRAPPER|RUNNER|LINKER|_COMMAND|_OPTIONS|OPTS|FLAGS|PROXY|_proxy) (CLAUDE|CODEX|COUNTERSIGN)_.*`)}$`,
);
/** Settings of those that change nothing of weight. */
const HARMLESS = new RegExp(
  `^${oneOf(String.raw`(GIT_|GH_|MAN|AWS_|SYSTEMD_)?PAGER=(cat)? GIT_EDITOR=(true|:) GIT_(TERMINAL_PROMPT|OPTIONAL_LOCKS|TRACE)=\d
    GIT_(AUTHOR|COMMITTER)_\w+=.* (NO_PROXY|no_proxy)=.* NODE_OPTIONS=(--(max[-_]old[-_]space[-_]size=\d+|experimental-vm-modules|no-\w+|trace-\w+)(\s|$))*
    RUST(DOC)?FLAGS=(-[DAW]\s?\w[\w:-]*(\s|$))* GOFLAGS=(-(mod|count|tags|buildvcs)=[\w,]+(\s|$))* MAKEFLAGS=-j\d* (JAVA|MAVEN|GRADLE)_OPTS=(-Xm[sx]\w+(\s|$))*
    JAVA_HOME=/(usr/lib/jvm|Library/Java|opt/homebrew/opt)(/\w[\w@.-]*)+
    (DEBUG|RUST_LOG|TZ|LANG|LC_\w+|TERM)=[\w*:=,./+-]* (GO(MOD)?CACHE|GOTMPDIR|TMPDIR|\w+_CACHE(_DIR|_HOME)?|CARGO_TARGET_DIR|npm_config_cache)=(/private)?/tmp(/[\w-][\w.-]*)*/?`)}$`,
  's',
);
const SECRET_NAME =
  /(^|_)(TOKEN|SECRET|PASS(WORD|WD|PHRASE)?|CREDENTIALS?|KEY|APIKEY|PAT|AUTH|DSN|COOKIE|JWT|WEBHOOK)(_|$)|PASSWORD|^(DATABASE|DB|REDIS|MONGO(DB)?|POSTGRES|AMQP)_UR[LI]$/i;
const LOCAL =
  /^(([\w+]+:\/\/([\w:]+@)?)?(localhost|127\.0\.0\.1)(:\d+)?(\/[\w/-]*)?|sqlite:\/{0,3}(:memory:|\w[\w.]*))$/;
const LIVE = /prod|live|staging/i;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** Judges setting a variable: for the shell alone or, if `exported`, for the programs that it starts. */
export function judgeVariable(findings: Findings, name: string, value: string, exported: boolean): void {
  if (HARMLESS.test(`${name}=${value}`)) return;
  if (
    name === 'PATH' &&
    value.split(':').every((folder) => /^[/~]|\.bin$/.test(folder) && findings.isInstalled(`${folder}/a`))
  )
    return;
  if (STEERING.test(name) || !/^\w+$/.test(name)) findings.surprise('code', 'variable', name);
  else if (exported && !isInert(findings, name, value)) findings.surprise('unknown', 'variable', name);
}

/** A switch, a number or a place in the project: not a command, a server or a live system. */
function isInert(findings: Findings, name: string, value: string): boolean {
  if (LIVE.test(value)) return name === 'NODE_ENV';
  if (/HOST|UR[LI]|PROFILE|CONTEXT/.test(name)) return LOCAL.test(value);
  return (
    /^[\w,.:/+-]*$/.test(value) && !value.includes('//') && value.split(':').every((one) => findings.isInProject(one))
  );
}
