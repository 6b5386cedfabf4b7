import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request, type ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { tempDir } from '../support/temp.ts';

const PATH = '/approvals';

function selfSigned() {
  const cwd = tempDir();
  const options = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout key -out cert';
  execFileSync('openssl', ['req', ...options.split(' ')], { cwd, stdio: 'ignore' });
  return { key: readFileSync(join(cwd, 'key')), cert: readFileSync(join(cwd, 'cert')) };
}

/** An HTTPS reverse proxy on loopback that strips a path. It can fail the API's requests, open ones included. */
export async function startRelay() {
  let fault: 'drop' | 'stall' | '502' | undefined;
  const open = new Set<ServerResponse>();
  function fail(response: ServerResponse) {
    open.delete(response);
    if (fault === 'drop') response.destroy();
    if (fault === '502') response.writeHead(502, { 'content-type': 'text/html' }).end('<h1>502 Bad Gateway</h1>');
  }
  const server = createServer(selfSigned(), (incoming, response) => {
    const { url = '', method, headers } = incoming;
    if (fault && method === 'POST') return fail(response);
    open.add(response);
    const onward = request(relay.target + url.slice(PATH.length), { method, headers }, (answer) => {
      if (open.delete(response)) answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    incoming.pipe(onward).on('error', () => response.destroy());
    response.on('close', () => response.writableFinished || onward.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const relay = {
    url: `https://127.0.0.1:${server.address().port}${PATH}`,
    target: '',
    fail(how?: typeof fault) {
      fault = how;
      if (how) open.forEach(fail);
    },
  };
  return relay;
}
