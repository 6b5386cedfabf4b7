// The History and Insights views' data, with its foreign text made fit to show.

import { stringify } from 'yaml';
import { parseIdentity } from '../../base/identity.ts';
import { glimpse, reveal } from '../../chat-surface/views/reveal.ts';
import type { History } from '../../history/index.ts';
import { type Drawing, historyEntry } from './items.ts';
import type { HistoryFilter, Input, InsightsPage, Option, Output } from './protocol.ts';

const PAGE_ITEMS = 20;
const LONGEST_NAME = 80;

type Reading = Drawing & { history: History };

/** Someone in `people` is one choice, whichever platform they answered on. */
function personOf({ engine }: Reading, identity: string): string {
  const who = parseIdentity(identity);
  return who ? engine.policy.personOf(who) : identity;
}

export async function historyPage(reading: Reading, { person, ...filter }: HistoryFilter): Promise<Output<'history'>> {
  const { history } = reading;
  const identities = person
    ? (await history.filters()).people.filter((each) => personOf(reading, each) === person)
    : undefined;
  const { records, next, indexing } = await history.search({ ...filter, person: identities, limit: PAGE_ITEMS });
  return { items: records.map((record) => historyEntry(reading, record)), next, indexing };
}

export async function historyFilters(reading: Reading): Promise<Output<'history-filters'>> {
  const { people, agents } = await reading.history.filters();
  const persons = new Set(people.map((identity) => personOf(reading, identity)));
  const optionOf = (value: string): Option => ({ value, label: glimpse(value, LONGEST_NAME) });
  return { people: [...persons].sort().map(optionOf), agents: agents.map(optionOf) };
}

export async function insightsPage({ engine, history }: Reading, query: Input<'insights'>): Promise<InsightsPage> {
  const { alwaysApproved, ...counted } = await history.insights(query);
  return {
    ...counted,
    alwaysApproved: alwaysApproved.map(({ what, cards, rules }) => ({
      what: glimpse(what, LONGEST_NAME),
      cards,
      yaml: rules
        ?.map((rule) => reveal(`- ${stringify(rule, { collectionStyle: 'flow', lineWidth: 0 }).trim()}`))
        .join('\n'),
    })),
    budgets: await engine.budgets(),
  };
}
