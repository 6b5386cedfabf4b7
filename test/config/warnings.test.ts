import { expect, it } from 'vitest';
import { parseSettings } from '../../src/config/settings.ts';
import { warningsOf } from '../../src/config/warnings.ts';
import { parseYaml } from '../../src/config/yaml-file.ts';

const read = (yaml) => parseSettings(parseYaml(yaml, 'countersign.yaml').data);

it('warns of a rule for an agent that does not exist', () => {
  expect(
    warningsOf(read('agents: { ci: { keyEnv: K } }\nrules: [{ agent: [cj, "c*", default], action: deny }]')),
  ).toEqual(['"rule 1" names "cj", which is no agent; did you mean ci?']);
});

it('warns of an ask that an earlier allow overtakes, and of no other', () => {
  const ask = '{ name: prod, tool: deploy, args: { env: prod }, action: ask }';
  expect(warningsOf(read(`rules: [{ tool: "dep*", action: allow }, ${ask}]`))).toEqual([
    '"rule 1" allows calls before "prod" can ask about them. Move "prod" above it.',
  ]);
  expect(warningsOf(read(`rules: [{ tool: deploy, agent: ci, action: allow }, ${ask}, { action: allow }]`))).toEqual(
    [],
  );
});

it('reads a bare zero and a language with its region without complaint', () => {
  expect(read('language: zh-CN\nlimits: { grace: 0, cooldown: 0 }')).toMatchObject({
    language: 'zh',
    limits: { graceMs: 0, cooldownMs: 0 },
  });
});
