import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseSettings } from '../../src/config/settings.ts';
import { parseYaml } from '../../src/config/yaml-file.ts';
import { createPolicy } from '../../src/policy/index.ts';
import { asked, call, edit, shell } from '../policy/support.ts';

/** Each YAML example of a page, with the text that follows it. */
function examplesIn(page) {
  const [, ...sections] = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8').split('```yaml\n');
  return sections.map((section) => {
    const end = section.indexOf('```');
    return { settings: parseSettings(parseYaml(section.slice(0, end), page).data), after: section.slice(end) };
  });
}

describe('the manual', () => {
  it('shows a configuration that is valid', () => {
    expect(examplesIn('configuration.md').map(({ settings }) => settings.owners.length)).toEqual([2]);
  });

  it("sends each call of the operator's guide to the people that it names", () => {
    const [{ settings }] = examplesIn('guide-operator.md');
    const decide = (one) => createPolicy(settings).decide(one);
    const terms = [call('deploy'), edit('/srv/shop/cart.ts'), shell('git push')].map((one) => asked(decide(one)).terms);
    expect(decide(shell('npm test')).action).toBe('allow');
    expect(terms.map(({ approvers, askFrom }) => `${approvers} ${askFrom}`)).toEqual([
      'deployers unattended',
      'participants approvers',
      'owners anyone',
    ]);
  });

  it.each(examplesIn('rules.md'))('gives the true verdicts for example %#', ({ settings, after }) => {
    for (const [, tool, rest = '', action, approvers] of after.matchAll(
      /^\| `(\S+) (.*)` \| (allow|ask|deny) ?(\w*) \|$/gm,
    )) {
      const verdict = createPolicy(settings).decide(
        tool === '$' ? shell(rest.replaceAll('\\|', '|')) : call(tool, JSON.parse(rest)),
      );
      expect(verdict.action, rest).toBe(action);
      if (approvers) expect(verdict.action === 'ask' && String(verdict.terms.approvers)).toBe(approvers);
    }
  });
});
