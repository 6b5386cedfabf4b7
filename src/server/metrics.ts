import type { FastifyInstance } from 'fastify';
import type { Change } from '../core/engine.ts';
import type { Service } from '../library/index.ts';
import type { Webhooks } from './webhooks/index.ts';

/** What this process has done. Plain numbers, so that a request pays almost nothing for being counted. */
class Tallies {
  requests = 0;
  cards = 0;
  answers = 0;
  answerMs = 0;
  /** By state and source, with a space between. */
  readonly decisions = new Map<string, number>();
  readonly outcomes = new Map<string, number>();

  count({ entry, record, local }: Change): void {
    // Each replica counts its own, so that a sum over them is right. Questions and notices are not counted.
    if (!local || entry.kind) return;
    if (entry.event === 'requested') this.requests++;
    else if (entry.event === 'pushed') this.cards++;
    else if (entry.event === 'finished') increment(this.outcomes, String(entry.outcome));
    else if (entry.event === 'settled') {
      increment(this.decisions, `${entry.state} ${entry.source}`);
      if (entry.source !== 'answer') return;
      this.answers++;
      this.answerMs += Math.max(0, entry.at - (record?.status.pushedAt ?? entry.at));
    }
  }
}

function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

/** No label holds a name, a tenant or anything that an agent wrote. That is why the route needs no key. */
async function scrape(
  service: Service,
  tallies: Tallies,
  webhooks?: Webhooks,
): Promise<{ type: string; text: string }> {
  const { Counter, Gauge, Registry } = await import('prom-client');
  const registry = new Registry();
  const registers = [registry];
  const counter = (name: string, help: string, ...labelNames: string[]): InstanceType<typeof Counter> =>
    new Counter({ name, help, labelNames, registers });
  const gauge = (name: string, help: string, ...labelNames: string[]): InstanceType<typeof Gauge> =>
    new Gauge({ name, help, labelNames, registers });

  counter('countersign_requests_total', 'Calls that were asked about.').inc(tallies.requests);
  counter('countersign_cards_total', 'Requests that were put to a person.').inc(tallies.cards);
  counter('countersign_answers_total', 'Requests that a person settled.').inc(tallies.answers);
  counter('countersign_answer_seconds_total', 'Time from card to answer, summed.').inc(tallies.answerMs / 1000);
  const decisions = counter('countersign_decisions_total', 'Requests that settled.', 'state', 'source');
  for (const [key, count] of tallies.decisions) decisions.labels(...key.split(' ')).inc(count);
  const outcomes = counter('countersign_outcomes_total', 'Approved calls, by how they ended.', 'outcome');
  for (const [outcome, count] of tallies.outcomes) outcomes.inc({ outcome }, count);

  const { store } = service;
  const head = await store
    .probe()
    .then(() => store.head())
    .catch(() => undefined);
  gauge('countersign_store_up', 'Whether the store takes writes.').set(Number(head !== undefined));
  gauge('countersign_store_damaged', 'Whether a row could not be read.').set(
    Number(store.badRows.problem !== undefined),
  );
  if (head) {
    const waiting = Object.values(head.open).reduce((sum, count) => sum + count, 0);
    gauge('countersign_waiting', 'Unsettled requests in the store, queued ones included.').set(waiting);
    gauge('countersign_paused', 'Whether every call is refused.').set(Number(head.paused));
  }
  const connected = gauge('countersign_bot_connected', 'Whether this process is connected as the bot.', 'platform');
  const standby = gauge('countersign_bot_standby', 'Whether another replica runs the bot.', 'platform');
  const sends = gauge('countersign_bot_sending', 'Whether the platform takes cards.', 'platform');
  const queued = gauge('countersign_cards_queued', 'Cards that wait to be sent or edited.', 'platform');
  const failures = counter('countersign_send_failures_total', 'Attempts to send a card that failed.', 'platform');
  for (const bot of service.bots()) {
    sends.set({ platform: bot.platform }, Number(bot.sending?.works ?? false));
    queued.inc({ platform: bot.platform }, bot.sending?.queued ?? 0);
    failures.inc({ platform: bot.platform }, bot.sending?.failures ?? 0);
    connected.set({ platform: bot.platform }, Number(bot.connected));
    standby.set({ platform: bot.platform }, Number(bot.standby));
  }
  gauge('countersign_webhooks_failing', 'Agents whose last webhook failed.').set(webhooks?.failing() ?? 0);

  // prom-client's default metrics would wake an idle daemon a hundred times a second.
  const { user, system } = process.cpuUsage();
  counter('process_cpu_seconds_total', 'User and system CPU time.').inc((user + system) / 1e6);
  gauge('process_resident_memory_bytes', 'Resident memory.').set(process.memoryUsage.rss());
  gauge('process_start_time_seconds', 'When the process started.').set(Math.round(performance.timeOrigin / 1000));
  return { type: registry.contentType, text: await registry.metrics() };
}

/** Serves `/metrics` for Prometheus. Its library is loaded at the first scrape. */
export function addMetrics(app: FastifyInstance, service: Service, webhooks?: () => Webhooks): void {
  const tallies = new Tallies();
  service.engine.subscribe((change) => tallies.count(change));
  app.get('/metrics', async (_request, reply) => {
    const { type, text } = await scrape(service, tallies, webhooks?.());
    return reply.type(type).send(text);
  });
}
