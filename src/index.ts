export type { Clock } from './base/clock.ts';
export { CountersignError, type ErrorCode } from './base/errors.ts';
export type * from './base/types.ts';
export { type Adapter, PlatformError } from './chat-surface/adapter.ts';
export type { BotStatus } from './chat-surface/bot.ts';
export {
  type CallContext,
  type CallOptions,
  type Guarded,
  type Guardian,
  type GuardOptions,
  NotApprovedError,
} from './client/guard.ts';
export type { NoticeOptions, Questioner, QuestionOptions, QuestionView } from './client/questions.ts';
export type { SettingsInput } from './config/settings.ts';
export type { Attendance, Sink } from './core/engine.ts';
export type { Answer, AnswerRefusal, AnswerResult } from './core/model/answer.ts';
export type { Approval, Grant } from './core/model/approval.ts';
export { fingerprint, type Invocation } from './core/model/fingerprint.ts';
export type { Constraints, Lease, Replay, StandingTerms } from './core/model/leases.ts';
export type { Use } from './core/model/permission.ts';
export type { SeatScope } from './core/model/seats.ts';
export type { AuditEntry } from './core/model/store-port.ts';
export type { ApprovalRequest, Approvals, Outcome } from './library/approvals.ts';
export { type Countersign, type CountersignOptions, createCountersign } from './library/countersign.ts';
export type { Leases } from './library/leases.ts';
export type { Surface } from './library/surface.ts';
export { clipForCard, sanitizeForCard } from './text/sanitize.ts';
