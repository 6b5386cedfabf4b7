import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

const SRC = new URL('../src/', import.meta.url);

const VOCABULARY = /^(base|text)\//;
/** All that the core shows of itself. Its steps, operations and runtime are behind the engine. */
const CORE = /^core\/(engine\.ts|model\/)/;
const MODEL = /^core\/model\//;
const PLATFORM_TABLE = /^adapters\/(platforms|entry|text|\w+\/entry)\.ts$/;

/** What each folder may import, beside itself. */
const MAY_IMPORT = {
  base: [],
  text: [/^base\//],
  core: [VOCABULARY],
  api: [VOCABULARY],
  policy: [VOCABULARY, MODEL],
  store: [VOCABULARY, MODEL],
  config: [VOCABULARY, MODEL, PLATFORM_TABLE, /^policy\//, /^client\/local/, /^chat-surface\/views\/languages/],
  'chat-surface': [VOCABULARY, CORE],
  adapters: [/^base\/(backoff|clock)\.ts$/, /^chat-surface\/adapter\.ts$/],
  client: [VOCABULARY, /^api\/types\.ts$/],
  integrations: [VOCABULARY, /^api\/(types|exact-number)\.ts$/, /^client\//],
  library: [VOCABULARY, CORE, /^(api|policy|store|config|chat-surface|client)\//],
  console: [/^base\/(types|time-units)/, MODEL, /^chat-surface\/(views\/|message\.ts)/, /^server\/console\/protocol/],
  history: [VOCABULARY, CORE, /^policy\/insights/, /^chat-surface\/views\//],
  server: [
    /^history\/index\.ts$/,
    VOCABULARY,
    CORE,
    /^api\//,
    /^library\/(index|passes)\.ts$/,
    /^client\/local/,
    /^chat-surface\/(views\/|message\.ts)/,
  ],
  cli: [CORE, /^(?!core\/)/],
  'index.ts': [VOCABULARY, CORE, /^(library|client|config|chat-surface)\//],
};

/** Inside the core, each part sees only those before it. `context.ts` is shared by all but the model. */
const CORE_LAYERS = [
  'core/model',
  'core/context.ts',
  'core/steps',
  'core/operations',
  'core/runtime',
  'core/engine.ts',
];

/** The one folder that may load each of these. */
const HOME_OF = [
  [/^(kysely|better-sqlite3|pg)$/, 'store/'],
  [/^fastify$/, /^(server|cli)\//],
  [/^grammy/, 'adapters/telegram/'],
  [/^@slack\//, 'adapters/slack/'],
  [/^(discord|@discordjs\/)/, 'adapters/discord/'],
];

const imports = readdirSync(SRC, { recursive: true })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) =>
    [
      ...readFileSync(new URL(file, SRC), 'utf8').matchAll(
        /^(?:import|export) (type )?[^;']*'([^']+)';|\bimport\('([^']+)'\)/gm,
      ),
    ]
      .filter(([statement]) => /\bfrom '|^import[ (]'/.test(statement))
      .map(([, typeOnly, named, lazy]) => {
        const specifier = named ?? lazy;
        const ours = specifier.startsWith('.');
        const target = ours ? posix.join(posix.dirname(file), specifier) : specifier;
        return { file, target, ours, loads: !typeOnly && !lazy };
      }),
  );

const describe = ({ file, target }) => `${file} imports ${target}`;
const folderOf = (file, depth = 1) => file.split('/').slice(0, depth).join('/');

test('each folder imports only what lies beneath it', () => {
  expect(imports.length).toBeGreaterThan(500);
  const crossing = imports.filter(({ file, target, ours }) => ours && folderOf(file) !== folderOf(target));
  const forbidden = crossing.filter(
    ({ file, target }) => !MAY_IMPORT[folderOf(file)].some((rule) => rule.test(target)),
  );
  expect(forbidden.map(describe)).toEqual([]);
});

test("the core's layers import only downward", () => {
  const layerOf = (file) => CORE_LAYERS.indexOf(folderOf(file, 2));
  const inCore = imports.filter(({ file, target }) => file.startsWith('core/') && target.startsWith('core/'));
  expect(inCore.filter(({ file, target }) => layerOf(target) > layerOf(file)).map(describe)).toEqual([]);
});

test("no adapter imports another platform's", () => {
  const isPlatform = (file) => /^adapters\/\w+\//.test(file);
  const forbidden = imports.filter(
    ({ file, target }) =>
      file.startsWith('adapters/') &&
      !(file === 'adapters/platforms.ts' && PLATFORM_TABLE.test(target)) &&
      isPlatform(target) &&
      folderOf(file, 2) !== folderOf(target, 2),
  );
  expect(forbidden.map(describe)).toEqual([]);
});

test('SQL, HTTP and the SDKs each stay in their own folder', () => {
  const forbidden = imports.filter(({ file, target }) =>
    HOME_OF.some(([name, home]) => name.test(target) && file.search(home) !== 0),
  );
  expect(forbidden.map(describe)).toEqual([]);
});

test('SQLite is loaded only through the file that picks its version for this Node', () => {
  expect(imports.filter(({ target, loads }) => loads && target === 'better-sqlite3').map(describe)).toEqual([]);
});

function loadedBy(entry) {
  const loaded = new Set([entry]);
  for (const file of loaded) for (const each of imports) if (each.file === file && each.loads) loaded.add(each.target);
  return [...loaded];
}

test.each(['cli/main.ts', 'cli/commands/run.ts', 'cli/commands/mcp.ts', 'client/index.ts'])(
  '%s loads no server code or SDK',
  (entry) => {
    const heavy = /^(server|store|library|adapters|chat-surface|policy)\/|^(zod|fastify|pino|kysely|grammy)$/;
    expect(loadedBy(entry).filter((file) => heavy.test(file))).toEqual([]);
  },
);

test.each(['cli/commands/serve.ts', 'index.ts'])(
  '%s loads no SDK or driver before it knows which it needs',
  (entry) => {
    expect(
      loadedBy(entry).filter(
        (file) => /^(adapters\/|pg$|store\/sqlite-driver)/.test(file) && !PLATFORM_TABLE.test(file),
      ),
    ).toEqual([]);
  },
);
