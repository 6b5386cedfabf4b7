// The command line, bundled into dist/cli/main.cjs.

export { loadPreviewsWith } from '../integrations/looks.ts';
export { main } from './main.ts';
