// Inflates a stream of bytes that may be gzip.
import { concatBytes } from '../base/bytes.js';

export const isGzip = (head: Uint8Array): boolean => head[0] === 0x1f && head[1] === 0x8b;

/** Inflates the stream if it starts as gzip does. Each chunk is valid until the next is asked for. */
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
    yield* isGzip(head) ? (await import('./gunzip.js')).gunzip(all()) : all();
  } finally {
    await chunks.return?.().catch(() => {});
  }
}
