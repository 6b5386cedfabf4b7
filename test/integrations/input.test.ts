import { execFileSync } from 'node:child_process';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { afterEach, expect, it, vi } from 'vitest';
import { commandWords } from '../../src/integrations/command-words.ts';
import { readInput, runsItsInput, withInput } from '../../src/integrations/input.ts';

afterEach(() => vi.useRealTimers());

it.each([
  'sh',
  'bash -euo pipefail',
  'bash -s -- one',
  'sudo -u app /bin/sh',
  'python3 -',
  'node --input-type module',
  'psql prod',
  'docker exec -i db mysql shop',
  'ssh -p 22 prod',
  'ssh prod "cd /srv && bash"',
  'sh -c "psql prod"',
])('takes the input of %s for code', (line) => expect(runsItsInput(commandWords(line)[0])).toBe(true));

it.each([
  'cat',
  'grep python',
  'sh deploy.sh',
  'sh -c "cat; echo"',
  'python3 -m json.tool',
  'node -e 1',
  'ssh prod tar x',
])('leaves the input of %s alone', (line) => expect(runsItsInput(commandWords(line)[0])).toBe(false));

it('writes a here-document that a shell reads back as the same text', () => {
  const text = "EOF\n$HOME 'a' `b` \\\nEOF2\n";
  expect(execFileSync('sh', ['-c', withInput('cat', text)]).toString()).toBe(text);
});

it.each([
  [Buffer.from([0xff]), /not UTF-8/],
  [Buffer.alloc(1024 * 1024 + 1, 'a'), /larger than the limit/],
])('says why no card can show an input, and keeps all of it', async (bytes, why) => {
  const stream = new PassThrough();
  stream.write(bytes);
  const input = await readInput(stream.end('rest'), 'sh');
  expect(input).toMatchObject({ text: '', refusal: { message: expect.stringMatching(why) } });
  expect((await buffer(input.whole())).equals(Buffer.concat([bytes, Buffer.from('rest')]))).toBe(true);
});

it('refuses input that starts and never ends', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const stream = new PassThrough();
  const input = readInput(stream, 'psql');
  stream.write('begin;\n');
  await new Promise(setImmediate);
  vi.advanceTimersByTime(10_000);
  expect((await input).refusal.message).toMatch(/did not end/);
});
