import { fileURLToPath } from 'node:url';
import type { ToolCall } from './model.ts';

const KEY = 'made-up-key-that-opens-nothing-at-all';

/** Only ever what this package installed: an agent elsewhere on the machine may be signed in. */
const installed = (path: string) => fileURLToPath(new URL(`../node_modules/${path}`, import.meta.url));

/** How to run one agent with no account, no telemetry and no updates. */
export interface RealAgent {
  name: string;
  program: string[];
  /** Arguments for a run with no terminal, in which the agent itself would allow every call. */
  headless: string[];
  /** Arguments for a session on a terminal. Both start with the prompt `go`. */
  interactive?: string[];
  env(modelUrl: string): Record<string, string>;
  /** The files of its home. */
  files(modelUrl: string, project: string): Record<string, string>;
  shell(command: string): ToolCall;
  read(path: string): ToolCall;
  write(path: string, content: string): ToolCall;
}

export const claudeCode: RealAgent = {
  name: 'claude-code',
  program: [installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`)],
  headless: ['-p', 'go', '--allowedTools', 'Bash,Write'],
  interactive: ['go', '--permission-mode', 'default'],
  env: (modelUrl) => ({
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
    DISABLE_AUTOUPDATER: '1',
  }),
  files: (_, project) => ({
    '.claude.json': JSON.stringify({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)] },
      projects: { [project]: { hasTrustDialogAccepted: true } },
    }),
  }),
  shell: (command) => ({ tool: 'Bash', input: { command } }),
  read: (file_path) => ({ tool: 'Read', input: { file_path } }),
  write: (file_path, content) => ({ tool: 'Write', input: { file_path, content } }),
};

export const codex: RealAgent = {
  name: 'codex',
  program: [process.execPath, installed('@openai/codex/bin/codex.js')],
  headless: ['exec', '--dangerously-bypass-hook-trust', '--sandbox', 'danger-full-access', 'go'],
  // Not on a terminal: there it asks GitHub for announcements, which no setting turns off.
  env: () => ({ SCRIPTED_KEY: KEY }),
  files: (modelUrl, project) => ({
    '.codex/config.toml': `
      model = "scripted"
      model_provider = "scripted"
      check_for_update_on_startup = false
      analytics.enabled = false
      feedback.enabled = false
      features = { plugins = false, apps = false }
      projects."${project}".trust_level = "trusted"
      [model_providers.scripted]
      name = "scripted"
      base_url = "${modelUrl}/v1"
      wire_api = "responses"
      env_key = "SCRIPTED_KEY"`,
  }),
  shell: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
  read: (path) => codex.shell(`cat ${path}`),
  write: (path, content) => codex.shell(`echo '${content}' > ${path}`),
};

export const gemini: RealAgent = {
  name: 'gemini',
  program: [process.execPath, installed('@google/gemini-cli/bundle/gemini.js'), '-m', 'gemini-2.5-flash'],
  headless: ['--approval-mode', 'yolo', '-p', 'go'],
  interactive: ['--approval-mode', 'yolo', '-i', 'go'],
  // Without the last, it starts itself a second time, with more memory.
  env: (modelUrl) => ({ GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_API_KEY: KEY, GEMINI_CLI_NO_RELAUNCH: 'true' }),
  files: (_, project) => ({
    '.gemini/settings.json': JSON.stringify({
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      security: { auth: { selectedType: 'gemini-api-key' } },
    }),
    '.gemini/trustedFolders.json': JSON.stringify({ [project]: 'TRUST_FOLDER' }),
  }),
  shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
  write: (file_path, content) => ({ tool: 'write_file', input: { file_path, content } }),
};

export const copilot: RealAgent = {
  name: 'copilot',
  program: [installed(`@github/copilot-linux-${process.arch}/copilot`), '--no-auto-update'],
  headless: ['--allow-all-tools', '-p', 'go'],
  interactive: ['-i', 'go'],
  // Offline, it needs no account and sends no telemetry.
  env: (modelUrl) => ({
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_TYPE: 'anthropic',
    COPILOT_PROVIDER_BASE_URL: modelUrl,
    COPILOT_PROVIDER_API_KEY: KEY,
    COPILOT_MODEL: 'claude-sonnet-4.5',
  }),
  files: (_, project) => ({ '.copilot/config.json': JSON.stringify({ trustedFolders: [project], banner: 'never' }) }),
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Run it' } }),
  read: (path) => ({ tool: 'view', input: { path } }),
  write: (path, file_text) => ({ tool: 'create', input: { path, file_text } }),
};

export const AGENTS = [claudeCode, codex, gemini, copilot];
