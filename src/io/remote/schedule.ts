import { aborted, InlayError, located, throwIfAborted } from '../../base/errors.js';
import { onAbort } from '../abort.js';
import type { StorageOptions } from '../store.js';
import { TransientError } from './failures.js';

const FIRST_BACKOFF_MS = 100;
const LONGEST_BACKOFF_MS = 10_000;
/** The Hugging Face Hub counts requests in windows of five minutes. */
export const LONGEST_RETRY_AFTER_MS = 300_000;
const RETRIES = 4;
/** Their waits add up to between 36 and 73 seconds. */
const THROTTLED_RETRIES = 13;
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Decides when the requests of one store run: a bounded number at once, and again after a transient failure. */
export class RequestScheduler {
  readonly timeout: number;
  private readonly retries: number | undefined;
  private free: number;
  private readonly waiting = new Set<() => void>();

  constructor(options: StorageOptions, usualConcurrency: number) {
    this.timeout = Math.min(options.timeout ?? 30_000, LONGEST_TIMER_MS);
    this.retries = options.retries;
    this.free = options.concurrency ?? usualConcurrency;
  }

  /**
   * A request keeps its place among the concurrent ones while it backs off, so a struggling server gets no new ones. An
   * attempt calls `advanced` when it has gained bytes that the next will not ask for, which renews its retries.
   */
  async run<T>(
    file: string,
    signal: AbortSignal | undefined,
    attempt: (advanced: () => void) => Promise<T>,
  ): Promise<T> {
    if (this.free > 0) this.free--;
    else await this.turn(file, signal);
    try {
      return await this.repeat(file, signal, attempt);
    } finally {
      const [next] = this.waiting;
      if (next) {
        this.waiting.delete(next);
        next();
      } else this.free++;
    }
  }

  /**
   * As `run`, but outside the limit on concurrency. That is for a request for credentials, which the requests inside
   * the limit are waiting for.
   */
  async repeat<T>(
    file: string,
    signal: AbortSignal | undefined,
    attempt: (advanced: () => void) => Promise<T>,
  ): Promise<T> {
    for (const failures: TransientError[] = []; ; ) {
      try {
        throwIfAborted(signal);
        return await attempt(() => (failures.length = 0));
      } catch (error) {
        await this.backOff(file, signal, error, failures);
      }
    }
  }

  /**
   * Streams a file from `open(offset)`, going on from the same byte after a transient failure. It is outside the limit
   * on concurrency, because its reader may hold it for any time.
   */
  async *stream(file: string, signal: AbortSignal | undefined, open: (offset: number) => AsyncIterable<Uint8Array>) {
    const failures: TransientError[] = [];
    for (let offset = 0; ; ) {
      try {
        throwIfAborted(signal);
        for await (const chunk of open(offset)) {
          offset += chunk.length;
          failures.length = 0;
          yield chunk;
          throwIfAborted(signal);
        }
        return;
      } catch (error) {
        await this.backOff(file, signal, error, failures);
      }
    }
  }

  /** Waits if another attempt is due, and throws if not. */
  private async backOff(file: string, signal: AbortSignal | undefined, error: unknown, failures: TransientError[]) {
    if (signal?.aborted) throw aborted(signal, file);
    if (!(error instanceof TransientError)) throw located(error, { file });
    const count = failures.push(error);
    // A server that names a long wait and then refuses again gets no more patience than any other.
    const isThrottled = failures.some((failure) => failure.isThrottled) && error.retryAfter <= LONGEST_BACKOFF_MS;
    if (
      count > (this.retries ?? (isThrottled ? THROTTLED_RETRIES : RETRIES)) ||
      error.retryAfter > LONGEST_RETRY_AFTER_MS
    ) {
      const attempts = count > 1 ? ` (tried ${count} times)` : '';
      throw new InlayError('io', error.reason + attempts, { file, cause: error.cause });
    }
    const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** (count - 1), LONGEST_BACKOFF_MS);
    await pause(file, signal, error.retryAfter + backoff * (0.5 + Math.random() / 2));
  }

  private turn(file: string, signal: AbortSignal | undefined): Promise<void> {
    return waitFor(file, signal, (done) => {
      this.waiting.add(done);
      return () => this.waiting.delete(done);
    });
  }
}

export function pause(file: string, signal: AbortSignal | undefined, milliseconds: number): Promise<void> {
  return waitFor(file, signal, (done) => {
    const timer = setTimeout(done, milliseconds);
    return () => clearTimeout(timer);
  });
}

/** `start` begins a wait, and returns the function that calls it off. */
export function waitFor(file: string, signal: AbortSignal | undefined, start: (done: () => void) => () => void) {
  return new Promise<void>((resolve, reject) => {
    if (signal?.aborted) throw aborted(signal, file);
    const forget = onAbort(signal, () => {
      callOff();
      reject(aborted(signal!, file));
    });
    const callOff = start(() => {
      forget();
      resolve();
    });
  });
}
