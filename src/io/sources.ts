// Sources for the files that users hold themselves.
import { InlayError, ioError } from '../base/errors.js';
import { show } from '../base/show.js';
import { unlessAborted } from './abort.js';
import type { Source, Store } from './store.js';
import { isLocation } from './stores.js';

/** Any file that can be read at an offset. */
export interface CustomSource {
  size: number;
  read(offset: number, length: number): Promise<Uint8Array | ArrayBuffer> | Uint8Array | ArrayBuffer;
  /** For messages. */
  name?: string;
}

/** One file: a path or URL, its bytes, or a way to read them. */
export type FileInput = string | URL | ArrayBufferView | ArrayBufferLike | Blob | CustomSource;

/** A Node `Readable`, a web stream, or any other source of chunks. A read's messages use its `name`, if it has one. */
export type ByteStream = AsyncIterable<Uint8Array | string> | ReadableStream<Uint8Array>;

export const isByteStream = (source: unknown): source is ByteStream => Symbol.asyncIterator in Object(source);

/** A Node stream that fails with no listener ends the process. With one, it keeps the error for its reader. */
export function holdStreamErrors(sources: readonly unknown[]): void {
  for (const source of sources)
    if (isByteStream(source)) (source as { on?(name: string, listener: () => void): void }).on?.('error', () => {});
}

function asBytes(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return /ArrayBuffer]$/.test(Object.prototype.toString.call(value)) ? new Uint8Array(value as ArrayBuffer) : undefined;
}

function bytesSource(bytes: Uint8Array, name = 'the given bytes'): Source {
  return {
    name,
    gap: 0,
    tail: async () => ({ size: bytes.length, bytes }),
    read: async (offset, length) => bytes.subarray(offset, offset + length),
    close: async () => {},
  };
}

/** Nothing is known of what a read costs, so nothing is read on a guess. */
function customSource(custom: CustomSource, gap = 0, isFresh = false): Source {
  const { size, name = 'the given source' } = custom;
  /** A caller may fill the same buffer for its next read, so its bytes are copied before anything else can run. */
  function readAndKeep(offset: number, length: number): unknown {
    const keep = (result: unknown): unknown => (isFresh ? result : (asBytes(result)?.slice() ?? result));
    const result = custom.read(offset, length);
    return asBytes(result) ? keep(result) : Promise.resolve(result).then(keep);
  }
  async function read(offset: number, length: number, signal?: AbortSignal): Promise<Uint8Array> {
    try {
      const result = await unlessAborted(() => readAndKeep(offset, length), signal);
      const bytes = asBytes(result);
      if (bytes?.length === length) return bytes;
      throw new InlayError('io', `read(${offset}, ${length}) gave ${show(bytes ?? result)}`);
    } catch (error) {
      throw ioError(error, name);
    }
  }
  return {
    name,
    gap,
    read,
    async tail(wanted, signal) {
      const length = Math.min(size, Math.max(8, Math.min(wanted, gap)));
      return { size, bytes: await read(size - length, length, signal) };
    },
    close: async () => {},
  };
}

export async function openSource(input: FileInput, storeOf: (location: string) => Promise<Store>): Promise<Source> {
  if (isLocation(input)) return (await storeOf(String(input))).open(String(input));
  const bytes = asBytes(input);
  if (bytes) return bytesSource(bytes);
  const { size, read, slice, name } = (input ?? {}) as CustomSource & Blob;
  if (Number.isSafeInteger(size) && size >= 0) {
    if (typeof read === 'function') return customSource(input as CustomSource);
    const readBlob = (offset: number, length: number): Promise<ArrayBuffer> =>
      (input as Blob).slice(offset, offset + length).arrayBuffer();
    if (typeof slice === 'function') return customSource({ size, name, read: readBlob }, 2 ** 16, true);
  }
  const advice = Object(input).body?.getReader ? '; give its body' : '';
  throw new InlayError(
    'invalid-option',
    `a source is a path, URL, bytes, Blob or { size, read }, not ${show(input)}${advice}`,
  );
}
