import type { VNode } from 'preact';
import { literal } from '../chat-surface/views/spans.ts';
import type { InsightsPage } from '../server/console/protocol.ts';
import { inUnits, Spans } from './blocks.tsx';
import { useCell } from './cell.ts';
import { Chart } from './chart.tsx';
import { daemonNow } from './connection.ts';
import { Empty, Problem } from './parts.tsx';
import { useQuery } from './query.ts';
import { go, route } from './route.ts';
import { around, language, say } from './words.ts';

const PERIODS = [7, 30, 90];
const DECIDERS = ['rule', 'grant', 'people', 'other'] as const;
const REST_MS = 10_000;

const number = (value: number): string => value.toLocaleString(language(), { maximumFractionDigits: 1 });

function duration(ms: number): string {
  const [count, unit] = inUnits(Math.max(ms, 1000));
  return count.toLocaleString(language(), { style: 'unit', unit, unitDisplay: 'long' });
}

function Charts({ days, total }: InsightsPage): VNode {
  const starts = days.map(({ start }) => start);
  const [calls, cards, wait] = [say('page.insights.calls'), say('page.insights.cards'), say('page.insights.wait')];
  const deciders = DECIDERS.map((name) => ({
    name,
    label: say(`page.insights.${name}`),
    values: days.map((day) => day[name]),
  }));
  const shares = { name: 'people', label: cards, values: days.map((day) => day.cardsPer100) };
  const waits = { name: 'people', label: wait, values: days.map((day) => day.medianWaitMs) };
  return (
    <div class="charts">
      <section class="panel">
        <h2>{calls}</h2>
        <p class="figure">{say('page.insights.total', { count: total.calls })}</p>
        <p class="legend small">
          {deciders.map(({ name, label }) => (
            <span key={name}>
              <i class={name} /> {label} {number(total[name])}
            </span>
          ))}
        </p>
        <Chart title={calls} days={starts} series={deciders} format={number} />
      </section>
      <section class="panel">
        <h2>{cards}</h2>
        <p class="figure">{number(total.cardsPer100 ?? 0)}</p>
        <p class="small">{say('page.insights.cards-about', { count: total.cards })}</p>
        <Chart title={cards} days={starts} series={[shares]} format={number} />
      </section>
      {total.medianWaitMs !== undefined && (
        <section class="panel">
          <h2>{wait}</h2>
          <p class="figure">{duration(total.medianWaitMs)}</p>
          <p class="small">{say('page.insights.wait-about', { time: duration(total.slowWaitMs ?? 0) })}</p>
          <Chart title={wait} days={starts} series={[waits]} format={duration} />
        </section>
      )}
    </div>
  );
}

function AlwaysApproved({ alwaysApproved }: InsightsPage): VNode {
  const how = around('page.insights.approved-about', { key: [literal('rules')], file: [literal('countersign.yaml')] });
  return (
    <section class="panel">
      <h2>{say('page.insights.approved')}</h2>
      <p class="small">{alwaysApproved.length > 0 ? <Spans spans={how} /> : say('page.insights.approved-none')}</p>
      {alwaysApproved.map(({ what, cards, yaml }) => (
        <div key={what} class="part">
          <div class="row">
            <code>{what}</code>
            <b>{say('page.insights.count', { count: cards })}</b>
          </div>
          {yaml ? <pre class="rule-text">{yaml}</pre> : <p class="small">{say('page.insights.no-rule')}</p>}
        </div>
      ))}
    </section>
  );
}

function Budgets({ budgets }: InsightsPage): VNode {
  return (
    <section class="panel">
      <h2>{say('page.insights.budgets')}</h2>
      {budgets.map(({ rule, sum = say('page.insights.budget-calls'), used, max, perMs }) => (
        <label key={rule} class="part budget">
          <code>{rule}</code> {say('page.insights.budget', { used, max, unit: sum, time: duration(perMs) })}
          <meter value={used} max={max} high={0.8 * max} optimum={0} />
        </label>
      ))}
    </section>
  );
}

export function InsightsView(): VNode {
  const { params } = useCell(route);
  const days = PERIODS.find((each) => each === Number(params.days)) ?? 30;
  const loaded = useQuery('insights', { days, midnight: new Date(daemonNow()).setHours(0, 0, 0, 0) }, REST_MS);
  const { data } = loaded;
  return (
    <>
      <fieldset class="buttons periods" aria-label={say('page.insights.period')}>
        {PERIODS.map((count) => (
          <button
            key={count}
            type="button"
            aria-pressed={count === days}
            onClick={() => go({ params: { days: `${count}` } })}
          >
            {say('page.insights.days', { count })}
          </button>
        ))}
      </fieldset>
      <Problem of={loaded} />
      {data?.indexing && <p class="small">{say('page.indexing')}</p>}
      {data && (data.total.calls > 0 ? <Charts {...data} /> : <Empty title={say('page.insights.none')} />)}
      {data && data.total.calls > 0 && <AlwaysApproved {...data} />}
      {data && data.budgets.length > 0 && <Budgets {...data} />}
    </>
  );
}
