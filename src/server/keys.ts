import { sha256 } from '../base/canonical.ts';
import { CountersignError } from '../base/errors.ts';
import type { Agent, AgentGate, Service } from '../library/index.ts';

export interface AgentKey extends Agent {
  key: string;
}

function keyIn(authorization = ''): string | undefined {
  return /^bearer +(\S+) *$/i.exec(authorization)?.[1];
}

/** Turns a key into the gate of its agent. */
export class Keyring {
  onReplace?: () => void;
  readonly #service: Service;
  /** By digest, so that the time of a look-up says nothing about a key. */
  #gates = new Map<string, AgentGate>();

  constructor(service: Service, keys: AgentKey[]) {
    this.#service = service;
    this.replace(keys);
  }

  replace(keys: AgentKey[]): void {
    this.#service.apiKeysOf = (agent) => keys.flatMap((each) => (each.agent === agent ? each.key : []));
    this.#gates = new Map(keys.map(({ key, agent, tenant }) => [sha256(key), this.#service.gate({ agent, tenant })]));
    this.onReplace?.();
  }

  /** Whether a key that was let in still opens the same agent's gate. */
  stillOpens(authorization: string | undefined, gate: AgentGate): boolean {
    return this.#gates.get(sha256(keyIn(authorization) ?? ''))?.key === gate.key;
  }

  gateFor(authorization: string | undefined): AgentGate {
    const key = keyIn(authorization);
    const gate = key && this.#gates.get(sha256(key));
    if (gate) return gate;
    const problem = key ? 'The daemon does not know this key.' : 'No key was sent: send `Authorization: Bearer <key>`.';
    const fix = "Use the agent's key: COUNTERSIGN_API_KEY, or the file api-key in the daemon's data folder.";
    throw new CountersignError('unauthorized', `${problem} ${fix}`);
  }
}
