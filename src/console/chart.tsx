import type { VNode } from 'preact';
import { HOUR_MS } from '../base/time-units.ts';
import { language, say } from './words.ts';

interface Series {
  /** Also the class that gives it its colour. */
  name: string;
  label: string;
  /** One for each day. */
  values: (number | undefined)[];
}

interface Props {
  title: string;
  /** When each day began. */
  days: number[];
  series: Series[];
  format(value: number): string;
}

// Noon, since a change of the clocks moves a day's start by an hour.
const dayOf = (start: number): string =>
  new Date(start + 12 * HOUR_MS).toLocaleDateString(language(), { month: 'short', day: 'numeric' });

/** A bar a day, with its series stacked, and the same as a table. */
export function Chart({ title, days, series, format }: Props): VNode {
  const top = Math.max(1, ...days.map((_, day) => series.reduce((sum, { values }) => sum + (values[day] ?? 0), 0)));
  const said = (value?: number): string => (value === undefined ? '–' : format(value));
  const tipOf = (start: number, day: number): string =>
    [dayOf(start), ...series.map(({ label, values }) => `${label}: ${said(values[day])}`)].join('\n');
  return (
    <>
      <div class="chart" role="img" aria-label={title}>
        <small>{format(top)}</small>
        <div class="bars">
          {days.map((start, day) => (
            <div key={start} title={tipOf(start, day)}>
              {series.map(({ name, values }) => (
                <i key={name} class={name} style={{ height: `${(100 * (values[day] ?? 0)) / top}%` }} />
              ))}
            </div>
          ))}
        </div>
        <div class="row">
          <small>{dayOf(days[0] ?? 0)}</small>
          <small>{dayOf(days.at(-1) ?? 0)}</small>
        </div>
      </div>
      <details class="numbers">
        <summary>{say('page.insights.numbers')}</summary>
        <table>
          <tr>
            {[say('page.insights.day'), ...series.map(({ label }) => label)].map((label) => (
              <th key={label}>{label}</th>
            ))}
          </tr>
          {days.map((start, day) => (
            <tr key={start}>
              <td>{dayOf(start)}</td>
              {series.map(({ name, values }) => (
                <td key={name}>{said(values[day])}</td>
              ))}
            </tr>
          ))}
        </table>
      </details>
    </>
  );
}
