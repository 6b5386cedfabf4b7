import { describe, expect, it } from 'vitest';
import { AGENTS } from './support/agents.ts';
import { RISKY, setUpDesk } from './support/desk.ts';

describe.each(AGENTS)('$name with no terminal', (agent) => {
  it('runs what a rule allows, holds the rest, and obeys each answer', async () => {
    const script = [agent.shell('cat README.md'), agent.shell(RISKY), agent.shell('rm README.md')];
    const desk = await setUpDesk(agent, script);
    script.push(agent.write(`${desk.project}/notes.txt`, 'Remember the milk'), 'All done.');
    const output = desk.headless();

    await desk.card('echo once');
    expect(await desk.heard(1)).toContain('A shop.');
    expect(desk.read('ran')).toBe('');
    await desk.answer('Approve', 'echo once');
    await desk.answer('Deny', 'rm README.md');
    expect(await desk.heard(3)).toContain('a person denied');
    await desk.answer('Approve', 'Remember the milk');

    expect(await output).toContain('All done.');
    expect(['ran', 'README.md', 'notes.txt'].map((file) => desk.read(file).trim())).toEqual([
      'once',
      'A shop.',
      'Remember the milk',
    ]);
  });

  it('runs nothing while the daemon is down', async () => {
    const desk = await setUpDesk(agent, [agent.shell(RISKY), 'All done.']);
    await desk.daemon.stop();
    expect(await desk.headless()).toContain('All done.');
    expect(await desk.heard(1)).toContain('unreachable');
    expect(desk.read('ran')).toBe('');
  });
});
