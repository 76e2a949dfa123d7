// Inflates a stream of bytes that may be gzip.
import { gunzip } from '#host/streams';
import { concatBytes } from '../base/bytes.js';
import { InlayError } from '../base/errors.js';

export const isGzip = (head: Uint8Array): boolean => head[0] === 0x1f && head[1] === 0x8b;

/** Inflates the stream if it starts as gzip does. */
export async function* inflated(stream: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const chunks = stream[Symbol.asyncIterator]();
  let head: Uint8Array = new Uint8Array(0);
  async function* all(): AsyncGenerator<Uint8Array> {
    yield head;
    for (let step = await chunks.next(); !step.done; step = await chunks.next()) yield step.value;
  }
  try {
    while (head.length < 2) {
      const { done, value } = await chunks.next();
      if (done) break;
      head = concatBytes([head, value]);
    }
    yield* isGzip(head) ? gunzip(all()) : all();
  } catch (cause) {
    const isDamage = isGzip(head) && /^Z_/.test((cause as { code?: string }).code ?? '');
    if (!isDamage) throw cause;
    throw new InlayError('corrupt-data', `the gzip data is damaged: ${(cause as Error).message}`, { cause });
  } finally {
    // The inflater may be waiting for more from a quiet pipe, and `return` waits with it.
    const closed = chunks.return?.().catch(() => {});
    if (!isGzip(head)) await closed;
  }
}
