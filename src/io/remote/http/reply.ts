import { InlayError } from '../../../base/errors.js';
import { take } from '../bytes.js';
import { causeOf, TransientError } from '../failures.js';

/** Its receiver reads `chunks` or calls `close`. */
export interface Reply {
  status: number;
  header(name: string): string | undefined;
  redirectedTo?: string;
  chunks: AsyncIterable<Uint8Array>;
  close(): void;
}

export function isEncoded(reply: Reply): boolean {
  return /gzip|deflate|br|zstd/i.test(reply.header('content-encoding') ?? '');
}

/** The length of the body, unless it counts compressed bytes. */
export function lengthOf(reply: Reply): number | undefined {
  const length = reply.header('content-length') ?? '';
  return /^\d+$/.test(length) && !isEncoded(reply) ? Number(length) : undefined;
}

/** Whether a reply gives bytes of the file, or says that the range lies outside it. */
export function isReadable({ status }: Reply): boolean {
  return status === 200 || status === 206 || status === 416;
}

/** A few servers send a range with status 200. */
export function isWhole(reply: Reply): boolean {
  return reply.status === 200 && !reply.header('content-range');
}

/** Where a range starts and ends, and the size of its file, as far as Content-Range tells. */
export function contentRangeOf(reply: Reply): { start?: number; end?: number; total?: number } {
  const [, start, last, total] =
    /^bytes[ =](?:(\d+)-(\d+)|\*)\/(\d+)?/i.exec(reply.header('content-range') ?? '') ?? [];
  return {
    start: start ? Number(start) : undefined,
    end: last ? Number(last) + 1 : undefined,
    total: total ? Number(total) : undefined,
  };
}

/** Bytes past the range that a reply declares are none of the file's. */
export function cutToRange(reply: Reply): Reply {
  const { start, end } = contentRangeOf(reply);
  return start === undefined || isEncoded(reply) ? reply : { ...reply, chunks: take(reply.chunks, end! - start) };
}

const MEANINGS: Record<number, string> = {
  401: 'access denied',
  403: 'access denied',
  404: 'no such file',
  410: 'no such file',
  429: 'too many requests',
};

/** The error for a reply that is no success. `detail` is the server's explanation, already free of secrets. */
export function refusal(file: string, reply: Reply, detail?: string, kind?: 'transient' | 'throttled'): InlayError {
  const { status } = reply;
  const reason = `${MEANINGS[status] ?? 'the request failed'} (HTTP ${status}${detail ? `, ${detail}` : ''})`;
  const cause = causeOf(reason, status === 404 || status === 410 ? { status, code: 'ENOENT' } : { status });
  if (kind || status === 408 || status === 429 || (status >= 500 && status !== 501)) {
    const retryAfter = delayOf(reply.header('retry-after') ?? '');
    return new TransientError(file, reason, { cause, retryAfter, isThrottled: kind === 'throttled' || status === 429 });
  }
  return new InlayError('io', reason, { file, cause });
}

/** Retry-After holds seconds or a date. */
function delayOf(retryAfter: string): number {
  const delay = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Math.max(delay || 0, 0);
}
