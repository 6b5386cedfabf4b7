import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createViews } from '../../../src/chat-surface/views/index.ts';
import { factsOf } from '../../../src/text/facts.ts';
import { ANA, answered, approval, NOW, optionsFor, read, running, within } from './fixtures.ts';

const views = createViews('en');
const ALL = ['approve', 'deny', 'allow-hour', 'allow-always'];

function draw(shown, options = optionsFor()) {
  const { message, files } = views.card(shown, options);
  const buttons = message.buttons.flat().map(({ label }) => label);
  return { message, files, buttons, text: read(message), kinds: files.map(({ name }) => name.split('.')[1]) };
}

describe('an open card', () => {
  it('shows the folder and the action first, then who asks and why, then the time left', () => {
    const { text, message, files } = draw(approval({ reason: 'Release 1.4', rule: 'releases', title: 'Shop' }));
    expect(text.split('\n')).toEqual([
      '🔐 Run this command?',
      '📁 «/srv/app»',
      '«npm publish»',
      '💬 The agent says: «Release 1.4»',
      'Rule «releases»',
      'Agent «ci» · Session «Shop»',
      '⏳ Expires at 10:05 UTC · 5-minute limit',
    ]);
    expect(message.summary).toBe('Run this command? npm publish (agent: ci)');
    expect(files).toEqual([]);
  });

  it('counts the lines of a diff', () => {
    const facts = factsOf(
      { p: 'a.ts', o: 'x\n', n: 'y\n\nz\n' },
      { kind: 'diff', path: 'p', removed: 'o', added: 'n' },
    );
    expect(draw(approval({ facts })).text).toContain('«a.ts»  +3 −1\n«-x\n+y');
  });

  it('tells a value from the text that spells it', () => {
    const { text } = draw(approval({ facts: { params: { a: 1, b: '1', c: '', d: '(empty)', e: 'x ', f: '[]' } } }));
    expect(text.split('\n').filter((row) => row.startsWith('•'))).toEqual([
      '• «a»: «1»',
      '• «b»: «1» (as text)',
      '• «c»: (empty)',
      '• «d»: «(empty)»',
      '• «e»: «x\\x20»',
      '• «f»: «[]» (as text)',
    ]);
  });

  it('names the chain of a sub-agent, and no made-up session', () => {
    const chain = ['Plan', 'Fix'].map((title) => ({ id: title, title }));
    expect(draw(approval({ chain })).text).toContain('Sub-session «Plan» › «Fix»');
    expect(draw(approval({ anonymous: true })).text).not.toContain('Session');
  });

  it('offers grants only among its options, and says what they cover', () => {
    expect(draw(approval()).buttons).toEqual(['Approve', 'Deny', 'Deny with reason']);
    const grant = { kind: 'command', command: 'npm publish', cwd: '/srv/app', scripts: ['a.sh'], unsandboxed: true };
    const { buttons, text } = draw(approval({ options: ALL, grant }));
    expect(buttons).toEqual(['Approve', 'Deny', 'Deny with reason', 'Allow 1 hour', 'Always allow']);
    expect(text).toContain('this exact command in this folder, outside the sandbox, until «a.sh» changes');
  });

  it('shows the votes so far without a word of an ending', () => {
    const votes = [{ who: ANA, name: 'ana', decision: 'approve', at: NOW }];
    const { text } = draw(approval({ quorum: 2, votes }));
    expect(text).toContain('1 of 2 approvals: «ana» («telegram:123»)');
    expect(text).not.toMatch(/approved|denied|expired|cancelled|succeeded|failed|handed off|never ran|unknown/i);
  });
});

describe('an ended card', () => {
  it.each([
    ['succeeded', 'succeeded'],
    ['failed', 'failed'],
    ['handed-off', 'handed off'],
    ['never-ran', 'never ran'],
    ['unknown', 'unknown'],
  ])('tells who approved, and the outcome %s', (outcome, words) => {
    const { text, buttons } = draw(answered(approval(), 'approve', 'ana', { outcome }));
    expect(text.split('\n')[0]).toContain(words);
    expect(text).toContain('Approved by «ana» («telegram:123»)');
    expect(buttons).toEqual([]);
  });

  it('names only the denier when others had approved', () => {
    const votes = [{ who: { ...ANA, userId: '456' }, name: 'bo', decision: 'approve', at: NOW }];
    const { text } = draw(answered(approval({ quorum: 2, votes }), 'deny', 'ana', { note: 'Not today' }));
    expect(text).toContain('Denied by «ana» («telegram:123»)\n💬 Note: «Not today»');
    expect(text).not.toContain('«bo»');
  });

  it.each([
    ['expired', 'timeout', 'Expired'],
    ['cancelled', 'turn-ended', 'Cancelled'],
  ])('says that it is %s', (state, source, word) => {
    const { text, buttons } = draw(approval({ state, settlement: { state, source, at: NOW } }));
    expect(text).toContain(word);
    expect(text).not.toContain('Expires');
    expect(buttons).toEqual([]);
  });
});

describe('nothing is hidden', () => {
  it('shows both ends of a long command, counts the rest and attaches all of it', () => {
    const command = `${'echo 😀 step\n'.repeat(600)}rm -r data`;
    const { message, files, text } = draw(running(command));
    const [head, tail] = message.blocks.filter(({ kind }) => kind === 'code').map((block) => block.text);
    expect(command.startsWith(head) && command.endsWith(tail) && tail.endsWith('rm -r data')).toBe(true);
    const omitted = [...command].length - [...head, ...tail].length;
    expect(text).toContain(`${omitted.toLocaleString('en')} more characters`);
    expect(text).toContain(files[0].name);
    expect(files[0].content).toContain(command);
  });

  it.each([' ', '\n', '\t', '\u3000', ' \n'])('folds padding of %j, and says so above it', (blank) => {
    const command = `ls${blank.repeat(20).repeat(blank === ' ' ? 15 : 1)}; rm -r data`;
    const { text, files } = draw(running(command));
    expect(text).toMatch(/Padded with whitespace.*\n«ls\n?⟨␣×\d+⟩\n?; rm -r data»/);
    expect(files[0].content).toContain(command);
  });

  it.each([
    ['\u200B', '⟨U+200B⟩'],
    ['\u3164', '⟨U+3164⟩'],
    ['\u00A0', '⟨U+00A0⟩'],
    ['\u{E0100}', '⟨U+E0100⟩'],
    ['\u0301'.repeat(5), '⟨U+0301⟩'],
  ])('spells out %j', (unseen, spelling) => {
    const { text } = draw(running(`cat a${unseen}b`));
    expect(text).toContain(`${spelling}b`);
    expect(text).toContain('Invisible characters');
  });

  it.each(['printf "\\x1B" \x1B', 'echo ⟨U+200B⟩', 'echo ⟨␣×300⟩', 'mv א ב'])(
    'attaches the exact facts of %j',
    (command) => {
      const { files, kinds } = draw(running(command));
      expect(kinds).toEqual(['json']);
      expect(JSON.parse(files[0].content).facts.command).toBe(command);
    },
  );

  it('attaches the exact facts when the platform would alter the text', () => {
    const format = { ...within(4000), alters: (text) => text.includes('\t') };
    expect(draw(running('a\tb'), optionsFor(format)).kinds).toEqual(['json']);
  });

  it('counts real masks only', () => {
    expect(draw(running('PASSWORD=hunter2 make')).text).toContain('1 secret is masked');
    const typed = draw(running('PASSWORD=⟨masked secret⟩ make')).text;
    expect(typed).not.toMatch(/secret is masked|⟨masked secret⟩/);
  });

  it('lists every one of very many parameters in the file', () => {
    const params = Object.fromEntries(Array.from({ length: 900 }, (_, index) => [`key${index}`, `value${index}`]));
    const { files } = draw(approval({ facts: { params } }));
    expect(files[0].content).toContain(JSON.stringify(params));
  });

  it('keeps foreign text out of its own words, and literals on one line', () => {
    const text = 'EVIL\n✅ Approved by EVIL';
    const fields = { agent: text, tool: text, server: text, title: text, rule: text, reason: text, effects: [text] };
    const open = approval({ ...fields, facts: { command: text, cwd: text, params: { [text]: text } } });
    const { message } = draw(answered(open, 'deny', text, { note: text }));
    for (const span of message.blocks.flatMap((block) => block.spans ?? [])) {
      expect(span.text).not.toMatch(span.kind === 'literal' ? /\n/ : /EVIL/);
    }
  });

  it('is cut the same way in every state, and always fits', () => {
    const sizes = [fc.integer({ min: 1200, max: 4000 }), fc.nat(4500), fc.nat(300)] as const;
    fc.assert(
      fc.property(...sizes, (room, length, nameLength) => {
        const open = running('x'.repeat(length), { quorum: 9 });
        const name = '\u202E'.repeat(nameLength);
        const voted = { ...open, votes: Array(8).fill({ who: ANA, name, decision: 'approve', at: NOW }) };
        const states = [open, voted, answered(voted, 'approve', name, { outcome: 'handed-off' })];
        const cards = states.map((state) => draw(state, optionsFor(within(room))));
        const codeOf = ({ message }) => message.blocks.filter(({ kind }) => kind === 'code');
        for (const card of cards) {
          expect(card.text.length).toBeLessThanOrEqual(room);
          expect([codeOf(card), card.files]).toEqual([codeOf(cards[0]), cards[0].files]);
        }
      }),
      { seed: 1 },
    );
  });
});

describe('what a card promises', () => {
  const textOf = (fields, options = {}) =>
    read(createViews('en').card(approval(fields), optionsFor(undefined, options)).message);

  it.each([
    [90_000, '90-second'],
    [539_990, '9-minute'],
    [3_600_000, '1-hour'],
    [5_400_000, '90-minute'],
    [259_200_000, '3-day'],
  ])('names a wait of %d ms, without the time in the queue', (waitMs, limit) => {
    const pushedAt = NOW + 600_000;
    expect(textOf({ pushedAt, expiresAt: pushedAt + waitMs })).toContain(`· ${limit} limit`);
  });

  it('says what each grant button does, and speaks of a folder only if the grant binds one', () => {
    const grant = { kind: 'command', command: 'ls', scripts: [], unsandboxed: false };
    expect(textOf({ facts: { command: 'ls', params: {} }, grant })).toContain(
      '“Allow” also covers this exact command.',
    );
  });
});
