// Turns a stream as it is stored into a stream of UTF-8.
import { gunzip } from '#host/convert/in';
import { InlayError } from '../../errors.js';
import { show } from '../../show.js';
import { concatBytes } from '../../table/reshape.js';

export const isGzip = (head: Uint8Array): boolean => head[0] === 0x1f && head[1] === 0x8b;

export function decoderFor(encoding: string | undefined): TextDecoder | undefined {
  try {
    const decoder = encoding === undefined ? undefined : new TextDecoder(encoding, { fatal: true });
    return decoder?.encoding === 'utf-8' ? undefined : decoder;
  } catch (cause) {
    const reason = `encoding must be a label such as "windows-1252" or "utf-16le", not ${show(encoding)}`;
    throw new InlayError('invalid-option', reason, { cause });
  }
}

const loneSurrogate = (): InlayError => new InlayError('invalid-file', 'the text has a lone surrogate');

export async function* asBytes(chunks: AsyncIterable<unknown>): AsyncGenerator<Uint8Array> {
  const encoder = new TextEncoder();
  // A pair of surrogates may be split between two strings.
  let held = '';
  for await (const chunk of chunks) {
    if (ArrayBuffer.isView(chunk)) yield new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    else if (typeof chunk === 'string') {
      const text = held + chunk;
      held = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
      const whole = text.slice(0, text.length - held.length);
      if (!whole.isWellFormed()) throw loneSurrogate();
      yield encoder.encode(whole);
    } else throw new InlayError('invalid-option', `a stream of text must give bytes or strings, not ${show(chunk)}`);
  }
  if (held !== '') throw loneSurrogate();
}

/** Inflates the stream if it starts as gzip does. */
export async function* inflated(chunks: AsyncGenerator<Uint8Array>): AsyncGenerator<Uint8Array> {
  let head: Uint8Array = new Uint8Array(0);
  async function* all(): AsyncGenerator<Uint8Array> {
    yield head;
    yield* chunks;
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
    await chunks.return(undefined);
  }
}

export async function* recoded(chunks: AsyncIterable<Uint8Array>, decoder: TextDecoder): AsyncGenerator<Uint8Array> {
  const encoder = new TextEncoder();
  const recode = (chunk?: Uint8Array): Uint8Array => {
    try {
      return encoder.encode(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch (cause) {
      throw new InlayError('invalid-file', `the bytes are not ${decoder.encoding}, as --encoding says`, { cause });
    }
  };
  for await (const chunk of chunks) yield recode(chunk);
  yield recode();
}
