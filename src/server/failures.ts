import type { FastifyError } from 'fastify';
import { CountersignError, type ErrorCode } from '../base/errors.ts';

const STATUS: Record<ErrorCode, number> = {
  'bad-request': 400,
  unauthorized: 401,
  'not-found': 404,
  'call-conflict': 409,
  'not-approved': 409,
  'fingerprint-mismatch': 409,
  'lease-inactive': 409,
  'lease-expired': 409,
  'no-opinion': 412,
  'preview-needed': 428,
  'limit-exceeded': 429,
  'bad-config': 500,
  unavailable: 503,
  unreachable: 503,
};

export interface Failure {
  status: number;
  error: { code: ErrorCode; message: string };
}

function failure(code: ErrorCode, message: string, status = STATUS[code]): Failure {
  return { status, error: { code, message } };
}

/** What a caller is told of an error. It is undefined for one that we did not foresee. */
export function failureOf(error: unknown): Failure | undefined {
  if (error instanceof CountersignError) return failure(error.code, error.message);
  const { statusCode = 500, message } = error as FastifyError;
  if (statusCode === 413) return failure('limit-exceeded', 'The body is larger than the limit of 4 MiB.', 413);
  return statusCode < 500 ? failure('bad-request', message, statusCode) : undefined;
}

export const UNFORESEEN = failure(
  'unavailable',
  'The daemon failed, and the call is refused. Its log has the cause.',
  500,
);
