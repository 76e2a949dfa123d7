// What the page can do about a question that failed.
import { InlayError, messageOf } from '../../base/errors.js';

/** An `outdated` source must be opened again, and an `unreachable` one may come back. */
export type FailureKind = 'outdated' | 'unreachable' | 'refused';

export class Failure extends Error {
  constructor(
    message: string,
    readonly kind: FailureKind,
  ) {
    super(message);
  }
}

/** The system's code behind an `io` error. */
export const systemCode = (error: InlayError): unknown => Object(error.cause).code;

export function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (!(error instanceof InlayError) || error.code !== 'io') return new Failure(messageOf(error), 'refused');
  return new Failure(error.message, systemCode(error) === 'ESTALE' ? 'outdated' : 'unreachable');
}
