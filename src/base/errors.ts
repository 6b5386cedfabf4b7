export type ErrorCode =
  | 'bad-config'
  | 'bad-request'
  | 'unauthorized'
  | 'not-found'
  | 'call-conflict'
  | 'preview-needed'
  | 'no-opinion'
  | 'limit-exceeded'
  | 'not-approved'
  | 'fingerprint-mismatch'
  | 'lease-inactive'
  | 'lease-expired'
  | 'unavailable'
  | 'unreachable';

/** A failure with a stable code. Its message names the cause and the fix, and holds no secret. */
export class CountersignError extends Error {
  override readonly name: string = 'CountersignError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The result, or undefined if it throws. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
