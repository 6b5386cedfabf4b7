import type { Grant } from '../../core/model/approval.ts';
import type { Format } from '../adapter.ts';
import { grantButtonData } from '../buttons.ts';
import type { Block, Button, Message } from '../message.ts';
import { labelled } from './context.ts';
import { coverageOf, textsOf } from './coverage.ts';
import { plainMessage } from './lists.ts';
import { drawToFit, Pen } from './pen.ts';
import { bold, clock, heading, joined, line, small } from './spans.ts';
import { personOf } from './status.ts';
import type { Words } from './words.ts';

const GRANTS_A_PAGE = 6;
const BUTTONS_A_ROW = 3;

/** The page that begins with the grant at `wanted`, or the last one if the list has since become shorter. */
export function grantPage(grants: Grant[], wanted: number, format: Format, words: Words): Message {
  const { say } = words;
  const total = grants.length;
  const title = say('grants.title');
  if (total === 0) return plainMessage(title, [line(say('notice.no-grants'))]);
  const start = wanted < total ? wanted : Math.max(0, total - GRANTS_A_PAGE);

  const page = (count: number, pen: Pen): Message => {
    const end = start + count;
    const shown = grants.slice(start, end);
    const revoking = shown.map(({ id }, index) => ({
      label: `(${start + index + 1}) ${say('button.revoke')}`,
      data: grantButtonData({ action: 'revoke', start, id }),
    }));
    const others: (Button | false)[] = [
      start > 0 && {
        label: say('grants.previous'),
        data: grantButtonData({ action: 'grants', start: Math.max(0, start - GRANTS_A_PAGE) }),
      },
      end < total && { label: say('grants.next'), data: grantButtonData({ action: 'grants', start: end }) },
      total > 1 && { label: say('grants.revoke-all'), data: grantButtonData({ action: 'revoke-all', start: 0 }) },
    ];
    const rows = [
      revoking.slice(0, BUTTONS_A_ROW),
      revoking.slice(BUTTONS_A_ROW),
      others.filter((one) => one !== false),
    ];
    const about = joined(' · ', [
      say('grants.about'),
      count < total && say('grants.page', { first: start + 1, last: end, total }),
    ]);
    const entries = shown.flatMap((grant, index) => grantEntry(grant, start + index + 1, pen));
    return plainMessage(
      title,
      [heading(title), small(about), ...entries],
      rows.filter((row) => row.length > 0),
    );
  };
  const fits = (message: Message): boolean => format.fits(message);
  let count = Math.min(GRANTS_A_PAGE, total - start);
  while (count > 1 && !fits(page(count, new Pen(words, Infinity)))) count--;
  return drawToFit(words, (pen) => page(count, pen), fits);
}

function grantEntry(grant: Grant, number: number, pen: Pen): Block[] {
  const { around, say } = pen.words;
  const { agent, project } = grant.scope;
  const amounts = Object.entries(grant.ceiling ?? {}).map(([resource, amount]) => `${amount} ${resource}`);
  const details = [
    agent && labelled(pen, 'label.agent', pen.inline(agent)),
    project && !textsOf(grant.coverage).includes(project) && labelled(pen, 'grants.project', pen.inline(project)),
    grant.rule && labelled(pen, 'label.rule', pen.inline(grant.rule)),
    amounts.length > 0 && around('grants.ceiling', { amounts: pen.list(amounts, ', ') }),
    around('grants.given', { date: [clock(grant.createdAt)] }),
    around('grants.issuer', { who: personOf(grant.issuer, grant.issuerName, pen) }),
    grant.expiresAt === undefined ? say('grants.forever') : around('grants.until', { time: [clock(grant.expiresAt)] }),
    say('grants.uses', { count: grant.uses }),
  ];
  return [line(bold(`(${number})`), ' ', coverageOf(grant.coverage, pen)), small(joined(' · ', details))];
}
