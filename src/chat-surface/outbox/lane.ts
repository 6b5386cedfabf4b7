/** The cards that wait for one chat. Agents take turns, so one that floods the chat holds up only its own. */
export class Lane {
  /** In the order of their turns. */
  readonly #byAgent = new Map<string, Set<string>>();

  add(id: string, agent: string): void {
    this.#byAgent.set(agent, (this.#byAgent.get(agent) ?? new Set<string>()).add(id));
  }

  delete(id: string, agent: string): void {
    this.#byAgent.get(agent)?.delete(id);
  }

  /** Takes out one card after another, those that are added meanwhile included. */
  *[Symbol.iterator](): Generator<string> {
    for (const [agent, ids] of this.#byAgent) {
      const [id] = ids;
      if (id !== undefined) {
        ids.delete(id);
        yield id;
      }
      this.#byAgent.delete(agent);
      if (ids.size > 0) this.#byAgent.set(agent, ids);
    }
  }
}
