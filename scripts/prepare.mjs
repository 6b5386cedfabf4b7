// `npm install /path/to/countersign` links this folder and runs this script, but installs nothing in it.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const hasTools = existsSync(new URL('../node_modules/esbuild', import.meta.url));
// The options of the install that called us, such as --global or --omit=dev, are not meant for this folder.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(global|prefix|local_prefix|location)$/i.test(name)),
);

if (hasTools) execSync('npm run build', { stdio: 'inherit' });
// That install runs this script again, and then finds the tools.
else if (!env.COUNTERSIGN_PREPARING)
  execSync('npm ci --include=dev', { stdio: 'inherit', env: { ...env, COUNTERSIGN_PREPARING: '1' } });
else throw new Error('esbuild was not installed, so countersign cannot be built.');
