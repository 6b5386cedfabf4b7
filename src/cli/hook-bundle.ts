// All that a hook needs, bundled into dist/cli/hook.cjs.

export { AGENTS } from '../integrations/hooks/agents/index.ts';
export { loadPreviewsWith } from '../integrations/looks.ts';
export { hook } from './commands/hook.ts';
