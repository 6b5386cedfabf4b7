export type Invariant =
  | 'nothing runs without a valid approval'
  | 'nothing runs twice'
  | 'only the right people decide'
  | 'each ending has its cause'
  | 'what is acknowledged is stored'
  | 'what is valid is accepted'
  | 'every request settles'
  | 'a session shows one card at a time'
  | 'a card appears only where it belongs'
  | 'every card ends up true'
  | 'no secret is shown'
  | 'a refusal says to leave it alone'
  | 'the audit is whole'
  | 'no error is unexpected';

export function hold(invariant: Invariant, condition: unknown, detail: string): asserts condition {
  if (!condition) throw new Error(`Broken: ${invariant} (${detail})`);
}
