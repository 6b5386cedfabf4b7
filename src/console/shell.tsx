import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { literal } from '../chat-surface/views/spans.ts';
import type { Status } from '../server/console/protocol.ts';
import { Toast } from './actions.tsx';
import { Spans } from './blocks.tsx';
import { useCell } from './cell.ts';
import { type Connection, connection } from './connection.ts';
import { GrantsView } from './grants.tsx';
import { HistoryView } from './history.tsx';
import { InsightsView } from './insights.tsx';
import { OpenView } from './open/view.tsx';
import { go, route, VIEWS } from './route.ts';
import { StatusView } from './status.tsx';
import { around, language, say } from './words.ts';

const COMPONENTS = {
  open: OpenView,
  history: HistoryView,
  insights: InsightsView,
  grants: GrantsView,
  status: StatusView,
};

function bannerOf({ status, problem }: Connection): string | undefined {
  if (problem) return say('page.retrying', { why: problem });
  if (status?.paused) return say('page.banner.paused');
  const down = status?.bots.find((bot) => !bot.connected && !bot.standby);
  return down && say('page.banner.bot-down', { platform: down.platform });
}

function Tabs({ status: { waiting } }: { status: Status }): VNode {
  const { view } = useCell(route);
  return (
    <nav aria-label={say('page.views')}>
      {VIEWS.map((name) => (
        <button key={name} type="button" aria-current={name === view && 'page'} onClick={() => go({ view: name })}>
          {say(`page.view.${name}`)}
          {name === 'open' && waiting > 0 && (
            <span class="count"> {waiting.toLocaleString(language(), { notation: 'compact' })}</span>
          )}
        </button>
      ))}
    </nav>
  );
}

function Outside({ why }: { why: string }): VNode {
  const ways = [
    around('page.outside.telegram', { command: [literal('/console')] }),
    around('page.outside.others', { command: [literal('/countersign console')] }),
    around('page.outside.terminal', { command: [literal('console')], serve: [literal('countersign serve')] }),
  ];
  return (
    <section class="panel">
      <h2>{why}</h2>
      <p>{say('page.outside.how')}</p>
      <ul>
        {ways.map((spans) => (
          <li>
            <Spans spans={spans} />
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Shell(): VNode {
  const state = useCell(connection);
  const { status, problem, outside } = state;
  const { view } = useCell(route);
  const View = COMPONENTS[view];
  const banner = bannerOf(state);
  const badge = problem ? say('page.offline') : status?.waiting;
  useLayoutEffect(() => {
    document.title = badge ? `(${badge.toLocaleString()}) countersign` : 'countersign';
  }, [badge]);
  return (
    <>
      <header>
        <h1>
          <img src="icon.svg" alt="" width="22" height="22" />
          countersign
        </h1>
        {status && <Tabs status={status} />}
        {(status || problem) && (
          <span class={problem ? 'health down' : 'health up'}>{say(problem ? 'page.offline' : 'page.live')}</span>
        )}
      </header>
      <main class={status && view}>
        {banner && (
          <p class="banner" role="alert">
            {banner}
          </p>
        )}
        {outside && <Outside why={outside} />}
        {status && <View status={status} />}
        <Toast />
      </main>
    </>
  );
}
