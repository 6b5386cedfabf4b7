import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createViews } from '../../../src/chat-surface/views/index.ts';
import { factsOf } from '../../../src/text/facts.ts';
import { sanitizeForCard } from '../../../src/text/sanitize.ts';
import { startFakeDiscord } from '../../support/fake-discord/index.ts';
import { startFakeSlack } from '../../support/fake-slack/index.ts';
import { startFakeTelegram } from '../../support/fake-telegram/index.ts';
import { ANA, answered, approval, grant, NOW, optionsFor, running } from './fixtures.ts';

const MARKUP = ['`', '```', '**', '_', '~~', '||', '<b>', '&amp;', '<', '\\', '# ', '> ', '[a](https://example.com)'];
const LIVE = ['@everyone', '<!channel>', '<@U012AB>', '<@123456789012345678>', '@someone', '/start', 'run.sh', ':x:'];
const UNSEEN = [' ', '\n', '\t', '\r', '\x1B', '\\x1B', '\u202E', '\u200B', '\uD800', '\u030A', '\u00A0', '\uFE0F'];
const piece = fc.oneof(
  fc.constantFrom(...MARKUP, ...LIVE, ...UNSEEN, '😀', '你好', 'https://example.com/once'),
  fc.string({ unit: 'binary', maxLength: 3 }),
);
const short = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(''));
const long = fc.tuple(short, fc.integer({ min: 20, max: 1500 })).map(([unit, times]) => unit.repeat(times));

function approvals(text) {
  const params = fc.dictionary(text, text, { maxKeys: 4 });
  const facts = fc.oneof(
    fc.record({ command: text, cwd: text, params }),
    fc.record({
      diff: fc.record({ path: text, patch: text.map((added) => `+${added.replaceAll('\n', ' ')}`) }),
      params,
    }),
    fc.record({ params }),
  );
  const texts = { agent: text, tool: text, server: text, reason: text, rule: text, title: text };
  const edits = fc.record({ kind: fc.constant('edit'), project: text });
  const options = fc.constant(['approve', 'deny', 'allow-hour', 'allow-always']);
  return fc.record({ ...texts, facts, effects: fc.array(text, { maxLength: 2 }), grant: edits, options }).map(approval);
}

function textsOf({ agent, tool, server, reason, rule, title, effects, grant, facts }) {
  const { command, cwd, diff, params } = facts;
  const action = [command, cwd, diff?.path, diff?.patch, ...Object.entries(params).flat()];
  return [agent, tool, server, reason, rule, title, ...effects, grant.project, ...action].filter(Boolean);
}

const SPELLING = /\\x([0-9A-F]{2})|⟨U\+([0-9A-F]+)⟩/g;
const unspelled = (text) => text.replace(SPELLING, (_, a, b) => String.fromCodePoint(Number.parseInt(a ?? b, 16)));

describe.each([
  ['Telegram', startFakeTelegram],
  ['Slack', startFakeSlack],
  ['Discord', startFakeDiscord],
])('on %s', (_, start) => {
  const views = createViews('en');
  let fake;
  let adapter;
  let sent = 0;
  beforeAll(async () => {
    fake = await start();
    adapter = fake.adapter();
    await adapter.identify();
  });
  afterAll(async () => {
    await adapter.stop();
    await fake.close();
  });

  async function post(message) {
    const posted = await adapter.send(fake.group, message, `k${sent++}`);
    return { posted, seen: fake.messages.at(-1) };
  }

  function expectInert({ pinged, linked }) {
    expect({ pinged, linked, violations: fake.violations }).toEqual({ pinged: [], linked: [], violations: [] });
  }

  /** Sends a card and then its ending. Resolves to what a person saw of each. */
  async function show(open, ended = answered(open), language = views) {
    const card = language.card(open, optionsFor(adapter));
    const ending = language.card(ended, optionsFor(adapter));
    expect(ending.files).toEqual(card.files);
    expect([adapter.fits(card.message), adapter.fits(ending.message)]).toEqual([true, true]);
    const { posted, seen } = await post(card.message);
    const before = seen.text;
    expectInert(seen);
    expect(seen.buttons.length).toBeGreaterThanOrEqual(3);
    await adapter.edit(posted, ending.message);
    expectInert(seen);
    expect(seen.buttons).toEqual([]);
    return { before, after: seen.text, files: card.files };
  }

  it.each([
    ['short', short, 100],
    ['long', fc.oneof(short, long), 30],
  ])('any %s text in any field is accepted, stays inert and is not lost', { timeout: 60_000 }, (_, text, numRuns) =>
    fc.assert(
      fc.asyncProperty(approvals(text), text, text, async (open, name, note) => {
        const { before, after, files } = await show(open, answered(open, 'deny', name, { note }));
        const exact = files.find((file) => file.name.endsWith('.json'));
        if (exact) {
          expect(textsOf(JSON.parse(exact.content))).toEqual(textsOf(open));
          return;
        }
        const [sight, lastSight] = [before, after].map((text) => unspelled(files[0]?.content ?? text));
        for (const original of textsOf(open)) expect(sight).toContain(original);
        for (const original of textsOf({ ...open, grant: {} })) expect(lastSight).toContain(original);
      }),
      { seed: 1, numRuns, endOnFailure: true },
    ),
  );

  it.each(['en', 'zh'])('the fullest card fits in every state, in %s', async (language) => {
    const text = '\u{E0041}`'.repeat(3000);
    const many = Array.from({ length: 50 }, (_, index) => `${text}${index}`);
    const open = approval({
      ...Object.fromEntries(['agent', 'tool', 'server', 'reason', 'rule'].map((field) => [field, text])),
      facts: {
        command: `bash; ${text}${' '.repeat(99)}\\x1B ʺ`,
        cwd: text,
        params: factsOf({ password: 'hunter2', text }).params,
      },
      chain: many.map((title) => ({ id: 's', title })),
      project: `/${text}/x${text}`,
      cause: { does: 'system', why: 'option', text, detail: text },
      display: { kind: 'command', command: 'command', mayLeaveSandbox: true },
      distinctSecrets: 2,
      preview: [{ kind: 'publish', name: text, version: text, registry: text }],
      effects: many,
      estimate: Object.fromEntries(many.map((name) => [name, 1])),
      grant: { kind: 'command', command: text, cwd: text, scripts: many, unsandboxed: true },
      quorum: 60,
      votes: many.map((name) => ({ who: ANA, name, decision: 'approve', at: NOW })),
    });
    const chosen = createViews(language);
    const { after } = await show(
      open,
      answered(open, 'allow-always', text, { note: text, outcome: 'unknown' }),
      chosen,
    );
    expect(after).toContain('telegram:123');
    const mention = Array.from({ length: 200 }, (_, index) => ({
      userId: `${fake.users[0]}${index}`,
      name: 'n'.repeat(index),
    }));
    expect(adapter.fits(chosen.card(open, optionsFor(adapter, { mention, ping: true })).message)).toBe(true);
    expect(adapter.fits(chosen.reminder(open, mention, adapter))).toBe(true);
  });

  it('a command full of markup beside a long reason fits, and is attached whole', async () => {
    const command = '&<'.repeat(1950);
    const { files } = await show(running(command, { reason: 'r'.repeat(1000) }));
    expect(files[0].content).toContain(command);
  });

  it.each(['old_name *.log [a <b>', 'echo ``` **done**', 'cat a\u200Bb', 'curl https://example.com/once?t=1'])(
    'shows %j as it is, before and after the decision',
    async (command) => {
      const { before, after } = await show(running(command));
      for (const text of [before, after]) expect(text.replaceAll('\u200B', '')).toContain(sanitizeForCard(command));
    },
  );

  it('alerts the approvers that a card names, and nobody else', async () => {
    const [approver, other] = fake.users;
    const options = optionsFor(adapter, { mention: [{ userId: approver }], ping: true });
    const { seen } = await post(views.card(running(`echo <@${other}>`), options).message);
    expect([...new Set(seen.pinged)]).toEqual([approver]);
  });

  it('history and grants of any text are accepted and stay inert', { timeout: 60_000 }, () =>
    fc.assert(
      fc.asyncProperty(fc.oneof(short, long), async (text) => {
        const ended = answered(running(text, { agent: text }), 'deny', text);
        const coverage = { kind: 'command', command: text, cwd: text, scripts: [text], unsandboxed: false };
        const grants = ['a', 'b', 'c'].map((id) => grant({ id, coverage, rule: text, issuerName: text }));
        const history = views.history(Array(20).fill(ended), adapter);
        for (const message of [history, views.grants(grants, 1, adapter)]) {
          expect(adapter.fits(message)).toBe(true);
          expectInert((await post(message)).seen);
        }
      }),
      { seed: 1, numRuns: 12, endOnFailure: true },
    ),
  );
});
