// What the daemon builds on. Programs use the package's own entry.

export type { BotStatus } from '../chat-surface/bot.ts';
export type { Agent, AgentGate } from './agent-gate.ts';
export { historyAfter } from './history.ts';
export { Service } from './service.ts';
