import { InlayError } from '../../../base/errors.js';
import { inflated } from '../../gzip.js';
import { isWhole, type Reply } from '../http/reply.js';

/**
 * An object that an SDK uploaded gzipped may have `Content-Encoding: gzip,aws-chunked`.
 * Some runtimes' `fetch` undo the gzip, and others, not knowing the second coding, undo neither.
 */
export function undoChunkedGzip(reply: Reply): Reply {
  const codings = reply.header('content-encoding') ?? '';
  return /gzip/i.test(codings) && /aws-chunked/i.test(codings) && isWhole(reply)
    ? { ...reply, chunks: gunzipped(reply) }
    : reply;
}

async function* gunzipped(reply: Reply): AsyncIterable<Uint8Array> {
  try {
    // `inflated` fills the same buffer again for its next chunk.
    for await (const chunk of inflated(reply.chunks)) yield new Uint8Array(chunk);
  } catch (error) {
    throw error instanceof InlayError && error.code !== 'corrupt-data'
      ? error
      : new InlayError('io', "the object's gzip encoding is damaged", { cause: error });
  } finally {
    reply.close();
  }
}
