// Programs that talk to other machines.

import type { Command } from '../command.ts';
import type { Table } from '../table.ts';
import { isKnown } from '../values.ts';

const SAVES_BY_NAME = '-O --remote-name --remote-name-all -J';

function transfer(command: Command): void {
  const { findings, program } = command;
  const method = command.values('-X --request --method').find((one) => !/^(get|head|options)$/i.test(one));
  const header = command.values('-H --header').find((one) => /^@|method/i.test(one) || !isKnown(one));
  if (method ?? header) findings.surprise('publish', 'option', method ?? header ?? '');
  if (command.values('-w --write-out').some((format) => /^@|%output/.test(format))) findings.giveUp('--write-out');
  if (command.options.some(({ effect }) => effect === 'publish'))
    for (const word of command.words) findings.mentions(word);
  const addresses = [...command.operands, ...command.values('--url')];
  if (addresses.length === 0) command.does('unknown');
  if (findings.part.does.includes('publish')) return;
  for (const address of addresses) {
    if (/^file:/i.test(address)) findings.reads(address.replace(/^file:(\/\/)?/i, ''));
    findings.fetches(address.includes('://') ? address : `http://${address}`);
    const saves = program === 'curl' ? command.has(SAVES_BY_NAME) : !command.has('-O --output-document --spider');
    if (saves)
      findings.writes(
        `./${address
          .replace(/[?#].*/s, '')
          .split('/')
          .at(-1)}`,
      );
  }
}

function remoteShell(command: Command): void {
  const [, ...remote] = command.operands;
  command.reaches(remote.length > 0 ? remote.length - 1 : -Infinity);
  if (remote.length > 0) command.runsLine(remote.join(' '));
}

export const NETWORK: Table = {
  curl: {
    options: {
      text: '-X --request -H --header -w --write-out -m --max-time --connect-timeout --retry --retry-delay -A --user-agent -e -r --range --url --max-redirs',
      flag: '--head --location --fail --include --insecure --compressed',
      publish:
        '-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string -T --upload-file -Q --quote',
      writes:
        '-o --output -D --dump-header -c --cookie-jar --output-dir --trace --trace-ascii --stderr --libcurl --etag-save --hsts --alt-svc',
      reads: '-b --cookie --cacert',
      secret: '-u --user -n --netrc --netrc-file -E --cert --key --oauth2-bearer --variable',
      code: '-K --config',
      system:
        '--unix-socket --abstract-unix-socket -x --proxy --preproxy --socks5 --resolve --connect-to --request-target --url-query',
    },
    judge: transfer,
  },
  wget: {
    options: {
      text: '--method --header -T --timeout -t --tries -U',
      publish: '--post-data --post-file --body-data --body-file',
      writes: '-O --output-document -o --output-file -a -P --directory-prefix --save-cookies',
      code: '-e --execute -i --input-file --config --use-askpass',
      unknown: '-r --recursive -m --mirror',
    },
    judge: transfer,
  },
  'ping|dig|nslookup|host|traceroute|whois': { does: 'unknown', operands: 'text' },
  'ssh|mosh': { does: 'publish', stops: true, options: { text: '-p -i -o -l -F -J -L -R -D' }, judge: remoteShell },
  'scp|sftp|ftp|rclone|nc|ncat|netcat|socat|telnet|ssh-copy-id|ngrok|cloudflared|tailscale|mail|sendmail|http|https|xh|grpcurl':
    'publish',
};
