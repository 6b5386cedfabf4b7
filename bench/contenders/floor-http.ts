import { Agent, request } from 'node:http';
import { argsOf, type Contender } from '../contender.ts';
import { nextMessage, startScript, stop } from '../support.ts';

/** A round trip to ask and one to finish, and no other work. */
export async function setUp(): Promise<Contender> {
  const server = startScript('echo-process.ts', {});
  const target = {
    host: '127.0.0.1',
    port: await nextMessage<number>(server),
    method: 'POST',
    agent: new Agent({ keepAlive: true }),
  };
  const post = (body: string): Promise<void> =>
    new Promise((resolve, reject) => {
      request(target, (response) => response.resume().on('end', resolve))
        .on('error', reject)
        .end(body);
    });
  return {
    async cycle(n) {
      const body = JSON.stringify(argsOf(n));
      for (let step = 0; step < 2; step++) await post(body);
    },
    close: () => stop(server),
  };
}
