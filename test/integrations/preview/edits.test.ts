import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeUse } from '../../../src/integrations/hooks/describe.ts';
import { subjectOf } from '../../../src/integrations/hooks/subject.ts';
import { measure } from '../../../src/integrations/preview/index.ts';
import { AMPLE_MS, folder } from './kit.ts';

const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');

function editing(files) {
  const made = folder(files);
  const subject = async (tool, input) => {
    const use = { tool, input, kind: 'edit', sessionId: 's', cwd: made.cwd, project: made.cwd };
    return subjectOf(use, await describeUse(use));
  };
  return { ...made, subject, edit: async (tool, input) => measure(await subject(tool, input), AMPLE_MS) };
}

it('shows what a write of nothing, or a deletion, loses', async () => {
  const { edit } = editing({ big: numbered(5000) });
  const lost = { lines: { added: 0, removed: 5000 }, patch: expect.stringContaining('-line 2500\n') };
  expect(await edit('Write', { file_path: 'big', content: '' })).toMatchObject([{ change: 'replaced', ...lost }]);
  expect(await edit('Delete', { file_path: 'big' })).toMatchObject([{ change: 'deleted', ...lost }]);
  expect(await edit('Write', { file_path: 'new', content: 'a\n' })).toMatchObject([{ change: 'created', patch: '+a' }]);
});

it('shows an edit in its place in the file, at each place that it changes', async () => {
  const { edit } = editing({ a: numbered(40), dos: 'a\r\nb\r\na\r\n' });
  const old_string = numbered(31);
  expect(
    await edit('Edit', { file_path: 'a', old_string, new_string: old_string.replace('line 16', 'new') }),
  ).toMatchObject([
    {
      change: 'edited',
      patch: '@@ -13 +13 @@\n line 13\n line 14\n line 15\n-line 16\n+new\n line 17\n line 18\n line 19',
    },
  ]);
  const twice = { file_path: 'dos', old_string: 'a\n', new_string: '$&\n' };
  expect(await edit('Edit', { ...twice, replace_all: true })).toMatchObject([{ lines: { added: 2, removed: 2 } }]);
  expect(await edit('Edit', twice)).toMatchObject([{ kind: 'unmeasured' }]);
  const edits = [
    { old_string: 'line 40', new_string: 'x' },
    { old_string: 'x', new_string: 'y\nz' },
  ];
  expect(await edit('MultiEdit', { file_path: 'a', edits })).toMatchObject([{ lines: { added: 2, removed: 1 } }]);
});

it('gives sizes for a binary or huge file, and no line of a file of credentials', async () => {
  const { edit } = editing({ png: Buffer.from([137, 0, 1]), huge: 'x'.repeat(2_000_000), '.env': 'A=1\nB=2\n' });
  for (const [file_path, before] of [
    ['png', 3],
    ['huge', 2_000_000],
  ]) {
    const [file] = await edit('Write', { file_path, content: 'é' });
    expect([file.bytes, file.lines, file.patch]).toEqual([{ before, after: 2 }, undefined, undefined]);
  }
  expect(await edit('Write', { file_path: '.env', content: 'A=1\n' })).toMatchObject([
    { lines: { added: 0, removed: 1 }, patch: undefined },
  ]);
  expect(await edit('Write', { file_path: '.env', content: 'A=1\nB=3\nC=4\n' })).toMatchObject([{ altered: ['B'] }]);
});

it("keeps a patch's own hunks, and gives a patch of several files a line for each", async () => {
  const { edit } = editing({ a: 'a\n', gone: numbered(7), old: 'o\n' });
  const patch = (body) => ({ command: `*** Begin Patch\n${body}\n*** End Patch` });
  const hunks = '@@ one()\n a\n-b\n+c\n@@ two()\n-d\n+e\n@@\n-f\n+g';
  expect(await edit('apply_patch', patch(`*** Update File: a\n${hunks}`))).toMatchObject([
    { change: 'edited', lines: { added: 3, removed: 3 }, patch: hunks },
  ]);
  const several =
    '*** Add File: new\n+n\n*** Delete File: gone\n*** Update File: old\n*** Move to: moved\n@@\n-o\n+p\n*** Add File: a\n+x';
  expect(await edit('apply_patch', patch(several))).toMatchObject([
    { path: 'new', change: 'created', lines: { added: 1, removed: 0 } },
    { path: 'gone', change: 'deleted', lines: { added: 0, removed: 7 } },
    { path: 'old', change: 'renamed', to: 'moved', lines: { added: 1, removed: 1 } },
    { path: 'a', change: 'replaced', lines: { added: 1, removed: 1 } },
  ]);
});

it('binds a write to the whole file, and an edit only to the lines that it changes', async () => {
  const { subject, driftAfter, write, cwd } = editing({ a: 'one\ntwo\n' });
  const whole = await subject('Write', { file_path: 'a', content: 'new\n' });
  const part = await subject('Edit', { file_path: 'a', old_string: 'one', new_string: '1', replace_all: true });
  const changed = { kind: 'file', name: join(cwd, 'a') };
  expect(await driftAfter(whole, () => write('a', 'one\n2\n'))).toEqual(changed);
  expect(await driftAfter(part, () => write('a', 'one\nthree\n'))).toBeUndefined();
  expect(await driftAfter(part, () => write('a', 'one\none more\n'))).toEqual(changed);
});

it('shows no line of a file that holds a private key', async () => {
  const { edit } = editing({ 'app.yaml': '-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\nport: 1\n' });
  const preview = await edit('Edit', { file_path: 'app.yaml', old_string: 'port: 1', new_string: 'port: 2' });
  expect(preview).toMatchObject([{ lines: { added: 1, removed: 1 }, patch: undefined }]);
});

it('goes by no argument that the tool would ignore', async () => {
  const { edit } = editing({ a: 'one\n' });
  const decoys = {
    patch: '*** Begin Patch\n*** Add File: b\n+x\n*** End Patch',
    edits: [{ old_string: 'one', new_string: 'x' }],
  };
  expect(await edit('Write', { file_path: 'a', content: 'real\n', ...decoys })).toMatchObject([
    { patch: '-one\n+real' },
  ]);
  expect(await edit('NotebookEdit', { notebook_path: 'a', new_source: 'real', ...decoys })).toEqual([]);
});
