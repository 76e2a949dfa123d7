// Opens any source as UTF-8 text that is read by offset.

import { sharesDescriptors } from '#host/files';
import { budget, free } from '#host/memory';
import { lastingSpool, pipeAt } from '#host/streams';
import { throwIfAborted } from '../../../base/errors.js';
import { type ByteRange, rangeOfBytes } from '../../../io/byte-range.js';
import { inflated, isGzip } from '../../../io/gzip.js';
import type { StreamingSource } from '../../../io/remote/streaming.js';
import { isByteStream, openSource } from '../../../io/sources.js';
import { memorySpool, type Spool } from '../../../io/spool.js';
import type { Source } from '../../../io/store.js';
import { isLocation, schemeOf, storesFor } from '../../../io/stores.js';
import { decoderFor, recoded } from './encoding.js';
import type { OpenTextOptions, TextSource } from './options.js';

export interface Text {
  readonly name: string;
  /** Unknown for a stream until its end. */
  readonly size: number | undefined;
  /** A guess at the size, where that is not known. */
  readonly likelySize?: number;
  /** False for a stream that is not kept, whose bytes are gone once later ones are read. */
  readonly isRepeatable: boolean;
  /** Shorter than asked only at the end. It is valid until `suspend`. */
  range(offset: number, size: number): Promise<ByteRange>;
  /** Call it between the reading of a range and handing out what came of it, a failure included. */
  checkUnchanged?(): void;
  /** Frees the file or connection. Text that was read to its end can still be read again. */
  suspend(): Promise<void>;
}

const READ_BYTES = budget(2 ** 21);
/** Text seldom shrinks by less. */
const GZIP_RATIO = 3;

function seekableText(source: Source, total: number, signal?: AbortSignal): Text {
  return {
    name: source.name,
    size: total,
    isRepeatable: true,
    async range(offset, wanted) {
      const size = Math.min(wanted, total - offset);
      if (sharesDescriptors && source.descriptor) return { descriptor: source.descriptor(), offset, size };
      return rangeOfBytes(size === 0 ? new Uint8Array(0) : await source.read(offset, size, signal));
    },
    checkUnchanged: () => source.checkUnchanged?.(),
    suspend: () => source.close(),
  };
}

/** Each chunk is valid until the next is asked for. */
export async function* chunksOf(source: Source, size: number, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < size; at += READ_BYTES) {
    const chunk = await source.read(at, Math.min(READ_BYTES, size - at), signal);
    yield chunk;
    // A local file gives each read a buffer of its own.
    if (source.descriptor) free([chunk.buffer]);
  }
}

/** Opens the sources of one call, one after another. */
export class TextOpener {
  private readonly storeOf: ReturnType<typeof storesFor>;
  private spool: Spool | undefined;

  /** Text that `isReadTwice` is kept, if it comes as a stream, in one temporary file for all sources. */
  constructor(
    private readonly options: OpenTextOptions,
    private readonly isReadTwice: boolean,
  ) {
    this.storeOf = storesFor(options.storage);
  }

  async open(input: TextSource): Promise<Text> {
    const { signal, encoding } = this.options;
    if (isByteStream(input)) return this.streamed(input as AsyncIterable<Uint8Array>, 'the input');
    const isLocal = isLocation(input) && schemeOf(String(input)) === 'file';
    const pipe = isLocal && pipeAt(String(input), signal);
    if (pipe) return this.streamed(pipe, String(input));
    const source = await openSource(input as Parameters<typeof openSource>[0], this.storeOf);
    if ('stream' in source) return this.streamed((source as StreamingSource).stream(signal), source.name, source);
    try {
      const { size } = await source.tail(0, signal);
      const isPacked = size >= 2 && isGzip(await source.read(0, 2, signal));
      if (!isPacked && !decoderFor(encoding)) return seekableText(source, size, signal);
      return this.streamed(chunksOf(source, size, signal), source.name, source, isPacked ? size * GZIP_RATIO : size);
    } catch (error) {
      await source.close();
      throw error;
    }
  }

  private streamed(stored: AsyncIterable<Uint8Array>, name: string, source?: Source, likelySize?: number): Text {
    const decoder = decoderFor(this.options.encoding);
    const plain = inflated(stored);
    const chunks = decoder ? recoded(plain, decoder) : plain;
    const spool = this.isReadTwice ? (this.spool ??= lastingSpool()) : memorySpool(false);
    const base = spool.size;
    let total: number | undefined;
    return {
      name,
      likelySize,
      isRepeatable: this.isReadTwice,
      get size() {
        return total;
      },
      range: async (offset, size) => {
        while (total === undefined && spool.size - base < offset + size) {
          throwIfAborted(this.options.signal);
          const { done, value } = await chunks.next();
          if (done) total = spool.size - base;
          else spool.append(value);
        }
        return spool.range(base + offset, Math.min(size, (total ?? Infinity) - offset));
      },
      async suspend() {
        await chunks.return(undefined);
        await source?.close();
      },
    };
  }

  close(): void {
    this.spool?.close();
    this.spool = undefined;
  }
}
