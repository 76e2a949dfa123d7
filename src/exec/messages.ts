// What passes between the calling thread and a worker. Replies come in the order of the requests.
import { detailsOf, type ErrorCode, type ErrorDetails, InlayError } from '../base/errors.js';

/** A worker keeps the values that jobs share in numbered slots. `shared` is sent only to fill one. */
export interface JobReference {
  name: string;
  slot?: number;
  shared?: object;
}

export interface WorkerRequest extends JobReference {
  input: unknown;
  next?: JobReference;
}

export interface PlainError extends ErrorDetails {
  code: ErrorCode;
  reason: string;
}

export type WorkerReply = 'ready' | { output: unknown } | { error: PlainError };

export interface WorkerHandle {
  post(request: WorkerRequest, transfer: ArrayBufferLike[]): void;
  /** Whether the worker holds the process open. */
  keepAlive(keep: boolean): void;
  stop(): void;
}

export function plainError(error: InlayError): PlainError {
  const cause = error.cause instanceof Error ? error.cause : undefined;
  return { code: error.code, reason: error.reason, ...detailsOf(error), cause };
}

export function reviveError({ code, reason, ...details }: PlainError): InlayError {
  return new InlayError(code, reason, details);
}

export type PostReply = (reply: WorkerReply, transfer: ArrayBufferLike[]) => void;

/** A worker's side: takes the means to reply, and gives what takes each request. */
export type Responder = (post: PostReply) => (request: WorkerRequest) => void;
