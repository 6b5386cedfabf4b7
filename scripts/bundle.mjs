// Bundles what must start quickly, and the console's page. tsc builds the rest of dist.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const COMMON = { bundle: true, minify: true, metafile: true, logLevel: 'warning' };
const FOR_NODE = { ...COMMON, platform: 'node', target: 'node20.19', external: ['./preview/index.js'] };
// The form that src/cli/compiled.ts runs.
const AS_FUNCTION = { ...FOR_NODE, banner: { js: '(function(module,require){' }, footer: { js: '})' } };

/** Scripts call `run` and `ask` over and over. The other commands stay in the files that tsc writes. */
const otherCommands = {
  name: 'other-commands',
  setup({ onResolve }) {
    onResolve({ filter: /^\.\/commands\// }, ({ path }) =>
      /\/(run|ask)\.ts$/.test(path) ? undefined : { path: path.replace(/\.ts$/, '.js'), external: true },
    );
  },
};

const results = await Promise.all([
  build({ ...FOR_NODE, entryPoints: ['src/cli/bin.ts'], outfile: 'dist/cli/bin.cjs', external: ['./main.cjs'] }),
  build({ ...AS_FUNCTION, entryPoints: ['src/cli/hook-bundle.ts'], outfile: 'dist/cli/hook.cjs' }),
  build({ ...AS_FUNCTION, entryPoints: ['src/integrations/preview/index.ts'], outfile: 'dist/cli/preview.cjs' }),
  build({
    ...FOR_NODE,
    entryPoints: ['src/cli/main-bundle.ts'],
    outfile: 'dist/cli/main.cjs',
    plugins: [otherCommands],
    define: { 'import.meta.url': '__filename' },
  }),
  build({
    ...COMMON,
    entryPoints: ['src/console/app.tsx', 'src/console/app.css'],
    outdir: 'dist/console',
    format: 'esm',
    charset: 'utf8',
  }),
]);

// A copy of a library must come with its licence.
const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const libraries = new Set(inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
const licences = [...libraries].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `# ${folder.split('node_modules/').at(-1)}\n\n${readFileSync(`${folder}/${file}`, 'utf8').trim()}\n`;
});
writeFileSync('dist/BUNDLED-LICENSES.txt', licences.join('\n'));
