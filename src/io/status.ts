// What a failure says about the file that a request was for.
import { isMissing } from './changed.js';

/** The HTTP or FTP status of a failed request, or 0 if no reply came. */
export const statusOf = (error: unknown): number => Object(Object(error).cause).status ?? 0;

/** Without the right to list, S3 answers 403 for a key that is not there, also to a plain HTTP client. */
export const mayBeMissing = (error: unknown): boolean => isMissing(error) || statusOf(error) === 403;

/** For a `catch`: gives undefined for a missing file, and throws any other failure again. */
export function ignoreMissing(error: unknown): undefined {
  if (!isMissing(error)) throw error;
}
