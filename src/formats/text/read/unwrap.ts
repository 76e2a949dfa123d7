// Turns a stream as it is stored into a stream of UTF-8.

import { gunzip } from '#host/streams';
import { concatBytes } from '../../../base/bytes.js';
import { InlayError, invalidOption } from '../../../base/errors.js';
import { optionName } from '../../../base/option-hint.js';
import { show } from '../../../base/show.js';

export const isGzip = (head: Uint8Array): boolean => head[0] === 0x1f && head[1] === 0x8b;

export function decoderFor(encoding: string | undefined): TextDecoder | undefined {
  try {
    const decoder = encoding === undefined ? undefined : new TextDecoder(encoding, { fatal: true });
    return decoder?.encoding === 'utf-8' ? undefined : decoder;
  } catch {
    throw invalidOption('encoding', `must be a label such as "windows-1252" or "utf-16le", not ${show(encoding)}`);
  }
}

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

export async function* recoded(chunks: AsyncIterable<Uint8Array>, decoder: TextDecoder): AsyncGenerator<Uint8Array> {
  const encoder = new TextEncoder();
  const recode = (chunk?: Uint8Array): Uint8Array => {
    try {
      return encoder.encode(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch (cause) {
      throw new InlayError('invalid-file', `the bytes are not ${decoder.encoding}, as ${optionName('encoding')} says`, {
        cause,
      });
    }
  };
  for await (const chunk of chunks) yield recode(chunk);
  yield recode();
}
