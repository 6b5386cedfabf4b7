import type { VNode } from 'preact';
import type { Status } from '../server/console/protocol.ts';
import { Button, Steady } from './actions.tsx';
import { call, signOut } from './api.ts';
import { Blocks } from './blocks.tsx';
import { showOutside } from './connection.ts';
import { Problem } from './parts.tsx';
import { useQuery } from './query.ts';
import { say } from './words.ts';

function Bot({ platform, name, connected, standby, problem }: Status['bots'][number]): VNode {
  const state = connected ? 'up' : standby ? 'standby' : 'down';
  return (
    <div class="row part">
      <div class="grow">
        <b class="platform">{platform}</b> {name && <code>{name}</code>}
        {problem && <p class="small">{problem}</p>}
      </div>
      <span class={`health ${state}`}>{say(`page.bot.${state}`)}</span>
    </div>
  );
}

async function setPaused(paused: boolean): Promise<void> {
  if (!paused || confirm(say('page.pause.confirm'))) await call('pause', { paused });
}

async function leave(everywhere: boolean): Promise<void> {
  await signOut(everywhere);
  showOutside(say('page.signed-out'));
}

export function StatusView({ status: { bots, paused, you } }: { status: Status }): VNode {
  const sessions = useQuery('sessions', {});
  return (
    <>
      <section class="panel row">
        <div class="grow">
          <h2>{say(paused ? 'page.paused' : 'page.running')}</h2>
          <p class="small">{say('page.pause.about')}</p>
        </div>
        <Steady subject={paused}>
          <Button act={() => setPaused(!paused)}>{say(paused ? 'page.resume' : 'page.pause')}</Button>
        </Steady>
      </section>
      <section class="panel">
        <h2>{say('page.bots')}</h2>
        {bots.length === 0 && <p class="small">{say('page.bots.none')}</p>}
        {bots.map((bot) => (
          <Bot key={bot.platform} {...bot} />
        ))}
      </section>
      <section class="panel">
        <h2>{say('sessions.title')}</h2>
        <Problem of={sessions} />
        {sessions.data?.items.length === 0 && <p class="small">{say('sessions.none')}</p>}
        {sessions.data?.items.map(({ id, blocks }) => (
          <div key={id} class="part">
            <Blocks blocks={blocks} />
          </div>
        ))}
      </section>
      <section class="panel">
        <h2>
          {say('page.signed-in')} <code>{you}</code>
        </h2>
        <p class="small">{say('page.sign-out.about')}</p>
        <div class="buttons">
          <Button act={() => leave(false)}>{say('page.sign-out')}</Button>
          <Button act={() => leave(true)}>{say('page.sign-out.everywhere')}</Button>
        </div>
      </section>
    </>
  );
}
