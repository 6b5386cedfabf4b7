import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { messageOf } from '../src/base/errors.ts';
import { buildProgram } from '../src/cli/main.ts';
import { parseSettings } from '../src/config/settings.ts';
import { parseYaml } from '../src/config/yaml-file.ts';
import { commandWords } from '../src/integrations/command-words.ts';
import { tempDir } from './support/temp.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const FENCE = /^( *)```(\w*).*\n([\s\S]*?)^\1```$/gm;

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const filesIn = (folder, name) =>
  readdirSync(join(ROOT, folder))
    .filter((file) => name.test(file))
    .map((file) => posix.join(folder, file));
const proseOf = (page) => read(page).replace(FENCE, '');

const pages = [...filesIn('.', /\.md$/), ...filesIn('docs', /\.md$/)];
const blocks = pages.flatMap((page) => {
  const text = read(page);
  return [...text.matchAll(FENCE)].map(({ 1: indent, 2: language, 3: body, index }) => ({
    page,
    line: text.slice(0, index).split('\n').length,
    language,
    code: body.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
});
const blocksIn = (...languages) => blocks.filter(({ language }) => languages.includes(language));

/** What a page's fragments take as given: the reader's own code, and what an earlier fragment imported. */
const GIVEN = {
  'docs/previews.md': {
    countersign: "import('countersign').Countersign",
    purgeOrders: '(args: { before: string }) => void',
    countOrders: '(before: string) => Promise<number>',
  },
  'docs/telegram.md': { bot: "import('grammy').Bot" },
  'docs/slack.md': { app: "import('@slack/bolt').App" },
  'docs/discord.md': {
    client: "import('discord.js').Client",
    token: 'string',
    ship: '(args: { env: string }) => void',
  },
  'docs/frameworks.md': {
    countersign: "import('countersign/client').Client",
    guardTools: "typeof import('countersign/ai').guardTools",
    guardMiddleware: "typeof import('countersign/langchain').guardMiddleware",
    generateText: "typeof import('ai').generateText",
    stepCountIs: "typeof import('ai').stepCountIs",
    createAgent: "typeof import('langchain').createAgent",
    ToolNode: "typeof import('@langchain/langgraph/prebuilt').ToolNode",
    query: '(request: { prompt: string; options: { hooks: object } }) => void',
    parameters: "import('zod').ZodObject<{ env: import('zod').ZodString }>",
    execute: '(args: { env: string }) => Promise<string>',
    description: 'string',
    prompt: 'string',
    chatId: 'string',
    userId: 'string',
    // Each framework has its own type for these.
    model: 'any',
    tools: 'any',
    deploy: 'any',
  },
};

function asModule({ page, line, code }) {
  const declares = (name) => new RegExp(`(const |import \\{[^}]*\\b)${name}\\b`).test(code);
  const given = Object.entries(GIVEN[page] ?? {}).filter(([name]) => !declares(name));
  // Blank lines first, so that an error names its line in the page.
  return `${'\n'.repeat(line)}${code}${given.map(([name, type]) => `declare const ${name}: ${type};\n`).join('')}export {};\n`;
}

describe('the manual', () => {
  it('has TypeScript, and examples, that type-check against the built package', () => {
    const project = tempDir();
    const modules = join(project, 'node_modules');
    mkdirSync(modules);
    for (const name of readdirSync(join(ROOT, 'node_modules')))
      symlinkSync(join(ROOT, 'node_modules', name), join(modules, name));
    symlinkSync(ROOT, join(modules, 'countersign'));
    cpSync(join(ROOT, 'examples'), join(project, 'examples'), { recursive: true });
    const snippets = blocksIn('ts', 'typescript');
    for (const block of snippets)
      writeFileSync(join(project, `${posix.basename(block.page)}.${block.line}.ts`), asModule(block));
    const compilerOptions = {
      target: 'es2023',
      module: 'nodenext',
      strict: true,
      skipLibCheck: true,
      noEmit: true,
      types: ['node'],
    };
    writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
    writeFileSync(join(project, 'package.json'), JSON.stringify({ type: 'module' }));

    const { status, stdout } = spawnSync(join(ROOT, 'node_modules/.bin/tsc'), { cwd: project, encoding: 'utf8' });
    expect(snippets.length).toBeGreaterThan(10);
    expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
  }, 180_000);

  it('has configuration that the daemon accepts', () => {
    const files = filesIn('examples', /\.ya?ml$/).map((page) => ({ page, line: 1, code: read(page) }));
    // The rest are workflows and compose files.
    const ours = [...blocksIn('yaml', 'yml'), ...files].filter(
      ({ code }) => !Array.isArray(parse(code)) && !/^(jobs|steps|services|scrape_configs):/m.test(code),
    );
    const mistakes = ours.flatMap(({ page, line, code }) => {
      try {
        parseSettings(parseYaml(code, 'the block').data);
        return [];
      } catch (error) {
        return `${page}:${line}: ${messageOf(error)}`;
      }
    });
    expect(ours.length).toBeGreaterThan(10);
    expect(mistakes).toEqual([]);
  });

  it('has relative links and anchors that resolve', () => {
    const anchorsOf = (page) =>
      [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\p{L}\d _-]/gu, '')
          .replaceAll(' ', '-'),
      );
    const links = pages.flatMap((page) =>
      [...proseOf(page).matchAll(/(?:\]\(|(?:src|href)=")(?!\w+:)([^\s)"]+)/g)].map(([, target]) => ({ page, target })),
    );
    const broken = links.filter(({ page, target }) => {
      const [path, anchor] = target.split('#');
      const file = path ? join(dirname(page), path) : page;
      if (!existsSync(join(ROOT, file))) return true;
      return anchor && file.endsWith('.md') && !anchorsOf(file).includes(anchor);
    });
    expect(links.length).toBeGreaterThan(20);
    expect(broken).toEqual([]);
  });

  it('names only commands and options that exist', () => {
    const spans = pages.flatMap((page) =>
      [...proseOf(page).matchAll(/`([^`]+)`/g)].map(([, code]) => ({ page, code: code.replace(/\s+/g, ' ') })),
    );
    const workflows = filesIn('examples', /\.yml$/).map((page) => ({ page, code: read(page) }));
    const lines = [...blocksIn('sh', 'bash', 'console', 'yaml', 'ini'), ...spans, ...workflows].flatMap(
      ({ page, code }) =>
        commandWords(code.replace(/(^|\s)(#.*|<\s*\S+)/g, '')).flatMap((words) => {
          const start = words.findIndex((word) => !/^(\w+=.*|\$|-|run:|npx|sudo|exec)$/.test(word));
          return words[start] === 'countersign' ? { page, words: words.slice(start + 1) } : [];
        }),
    );
    const program = buildProgram(() => {});
    const wrong = lines.flatMap(({ page, words }) => {
      const word = unknownWord(program, words);
      return word ? `${page}: "${word}" in: countersign ${words.join(' ')}` : [];
    });
    expect(lines.length).toBeGreaterThan(30);
    expect(wrong).toEqual([]);
    expect(
      ['runn', 'run --why x', 'owners ad', 'hook install codex --all'].map((line) =>
        unknownWord(program, line.split(' ')),
      ),
    ).toEqual(['runn', '--why', 'ad', '--all']);
  });
});

/** The first word that this command would not take. What it requires may be left out, as prose does. */
function unknownWord(command: Command, [word, ...rest]: string[]) {
  if (word === undefined || ['--', '…', '--help'].includes(word)) return undefined;
  const subcommand = command.commands.find((each) => each.name() === word);
  if (subcommand) return unknownWord(subcommand, rest);
  if (!word.startsWith('-')) return command.registeredArguments.length > 0 ? unknownWord(command, rest) : word;
  const fallback = command.commands.find((each) => each.name() === 'list');
  const option = [...command.options, ...(fallback?.options ?? [])].find(({ long }) => long === word.split('=')[0]);
  if (!option) return word;
  const takesNext = !word.includes('=') && (option.required || (option.optional && !rest[0]?.startsWith('-')));
  return unknownWord(command, rest.slice(takesNext ? 1 : 0));
}
