import type { Call } from '../../base/types.ts';
import { partsOfOffer } from '../../core/model/permission.ts';
import type { Policy } from '../../core/model/policy-port.ts';
import { checkoutFor, describeUse } from '../../integrations/hooks/describe.ts';
import type { Card } from '../../policy/insights.ts';
import { type RecordedCall, readTranscript } from './transcripts.ts';

/** What today's rules make of recorded work, with an owner who taps "Always allow" wherever it is offered. */
export class Tally {
  calls = 0;
  denied = 0;
  /** Lines, calls and files that could not be read. */
  unreadable = 0;
  /** Every call that the rules ask about. */
  readonly asking: Call[] = [];
  /** Those of them that no earlier grant covers. */
  readonly cards: Card[] = [];
  readonly #policy: Policy;
  readonly #seen = new Set<string>();
  readonly #grants = new Set<string>();

  constructor(policy: Policy) {
    this.#policy = policy;
  }

  async add(transcript: string): Promise<void> {
    const skip = (): void => void this.unreadable++;
    try {
      for await (const recorded of readTranscript(transcript))
        await (recorded ? this.#count(recorded).catch(skip) : skip());
    } catch {
      skip();
    }
  }

  async #count(recorded: RecordedCall): Promise<void> {
    // A resumed or forked session repeats the calls before it.
    const key = recorded.id && `${recorded.project} ${recorded.id}`;
    if (key && this.#seen.has(key)) return;
    if (key) this.#seen.add(key);
    const call = await callOf(recorded);
    const verdict = call && this.#policy.decide(call);
    this.calls++;
    if (verdict?.action === 'deny') this.denied++;
    if (!call || verdict?.action !== 'ask' || verdict.onlyLooks) return;

    this.asking.push(call);
    const needed = partsOfOffer(verdict.grant).map((grant) => `${call.scope.project} ${grant.key}`);
    if (needed.length > 0 && needed.every((grant) => this.#grants.has(grant))) return;
    for (const grant of needed) this.#grants.add(grant);
    this.cards.push({ tool: call.tool, isCommand: call.display?.kind === 'command', cause: verdict.cause });
  }
}

/** The call that the agent's hook would send, if it sends this tool at all. */
async function callOf({ agent, tool, input, cwd, project }: RecordedCall): Promise<Call | undefined> {
  if (!new RegExp(agent.settings.registrations[0]?.matcher ?? '').test(tool)) return undefined;
  const payload = { hook_event_name: 'PreToolUse', session_id: 'replay', tool_name: tool, tool_input: input, cwd };
  const event = agent.read(payload, {});
  if (event.type !== 'before') return undefined;
  const use = { ...event.use, project };
  const { args, display } = await describeUse(use);
  const scope = { tenant: 'default', user: 'default', agent: 'default', project: checkoutFor(use).project };
  return { scope, kind: 'dispatch', tool: use.tool, server: use.server, args, display, effects: [], estimate: {} };
}
