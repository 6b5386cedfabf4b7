import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { tempDir } from '../support/temp.ts';

/** Starts the unit's command in its folder, with only its variables, as a user's systemd would. */
const SCRIPT = String.raw`#!${process.execPath}
const fs = require('node:fs');
const [scope, verb] = process.argv.slice(2);
const pidFile = __dirname + '/pid';
if (scope !== '--user') process.exit(1);
fs.appendFileSync(__dirname + '/calls', verb + '\n');
if (verb === 'stop' && fs.existsSync(pidFile)) {
  process.kill(Number(fs.readFileSync(pidFile, 'utf8')));
  fs.rmSync(pidFile);
}
if (verb === 'start') {
  const unit = fs.readFileSync(process.env.HOME + '/.config/systemd/user/countersign.service', 'utf8');
  const values = (key) => [...unit.matchAll(new RegExp('^' + key + '=(.*)', 'gm'))].map((line) => line[1].replaceAll('%%', '%'));
  const wordsOf = (line) => line.match(/"(\\.|[^"])*"|\S+/g).map((word) => (word[0] === '"' ? JSON.parse(word) : word));
  const [program, ...words] = wordsOf(values('ExecStart')[0]);
  const env = Object.fromEntries(values('Environment').flatMap(wordsOf).map((pair) => pair.split(/=(.*)/)));
  const options = { cwd: values('WorkingDirectory')[0], env: { HOME: process.env.HOME, ...env }, detached: true, stdio: 'ignore' };
  const daemon = require('node:child_process').spawn(program, words, options);
  fs.writeFileSync(pidFile, String(daemon.pid));
  daemon.unref();
}
`;

export function fakeSystemctl() {
  const folder = tempDir();
  writeFileSync(join(folder, 'systemctl'), SCRIPT, { mode: 0o755 });
  const read = (name) => readFileSync(join(folder, name), 'utf8');
  onTestFinished(() => void (existsSync(join(folder, 'pid')) && process.kill(Number(read('pid')), 'SIGKILL')));
  return { PATH: folder + delimiter + process.env.PATH, calls: () => read('calls').trim().split('\n') };
}
