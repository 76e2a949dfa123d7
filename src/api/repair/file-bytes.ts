// Reads a file that may be damaged anywhere, mostly forwards, a block at a time.

import { corrupt, expectBadInput, type InlayError, throwIfAborted } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import type { Source } from '../../io/store.js';
import { copyIn, withScratch } from '../../kernel/memory.js';
import { type HeaderChecksum, verifyHeaderChecksum } from '../../metadata/checksums.js';
import { PageHeader } from '../../metadata/page-header.js';
import type { ThriftType } from '../../metadata/thrift.js';
import { ThriftReader, Truncated } from '../../metadata/thrift-reader.js';
import type { DecryptionOptions } from '../../parquet/crypto/options.js';
import type { LocatedPage } from '../../parquet/decode/page-bytes.js';
import { endOf, type Segment } from '../../parquet/decode/segments.js';
import { loadRareDecoders } from '../../parquet/encoding/decode/index.js';

const BLOCK_BYTES = 2 ** 18;
/** Requests to a server are worth making long. */
const REMOTE_BLOCK_BYTES = 2 ** 22;
const MAX_STRUCTURE_BYTES = 2 ** 26;

export interface FoundPage extends LocatedPage {
  checksum: HeaderChecksum;
}

/**
 * Returns an error that the file's bytes caused. It throws any other, such as a failed read, which says nothing about
 * the file.
 */
export function asDamage(cause: unknown): InlayError {
  const error = expectBadInput(cause);
  if (error.code === 'io') throw error;
  return error;
}

export class FileBytes {
  readonly name: string;
  private readonly blockSize: number;

  private constructor(
    readonly source: Source,
    readonly size: number,
    private block: Segment,
    readonly limits: Limits,
    readonly signal: AbortSignal | undefined,
    readonly decryption?: DecryptionOptions,
  ) {
    this.name = source.name;
    this.blockSize = source.descriptor ? BLOCK_BYTES : REMOTE_BLOCK_BYTES;
  }

  static async open(
    source: Source,
    limits: Limits,
    signal: AbortSignal | undefined,
    decryption?: DecryptionOptions,
  ): Promise<FileBytes> {
    throwIfAborted(signal);
    await loadRareDecoders();
    const { size, bytes } = await source.tail(8, signal);
    return new FileBytes(source, size, { offset: size - bytes.length, bytes }, limits, signal, decryption);
  }

  /** Gives fewer bytes at the end of the file. */
  async read(offset: number, length: number): Promise<Uint8Array> {
    await yieldToEventLoop();
    throwIfAborted(this.signal);
    const end = Math.min(offset + length, this.size);
    if (end <= offset) return new Uint8Array();
    if (offset < this.block.offset || end > endOf(this.block)) {
      const wanted = Math.min(Math.max(length, this.blockSize), this.size - offset);
      this.block = { offset, bytes: await this.source.read(offset, wanted, this.signal) };
    }
    return this.block.bytes.subarray(offset - this.block.offset, end - this.block.offset);
  }

  /** At least `least` bytes, and as many more as are at hand. */
  async blockFrom(offset: number, least: number): Promise<Segment> {
    const bytes = await this.read(offset, least);
    // Another read may have replaced the block since.
    const { block } = this;
    const isHeld = offset >= block.offset && offset + bytes.length <= endOf(block);
    return { offset, bytes: isHeld ? block.bytes.subarray(offset - block.offset) : bytes };
  }

  /** A structure of unknown length that ends by `limit`, and its bytes. */
  async structure<T>(shape: ThriftType<T>, offset: number, limit = this.size): Promise<[T, Uint8Array]> {
    const most = Math.min(limit - offset, MAX_STRUCTURE_BYTES);
    for (let wanted = 512; ; wanted *= 8) {
      const reader = new ThriftReader(await this.read(offset, Math.min(wanted, most)));
      try {
        return [shape.read(reader), reader.bytes.subarray(0, reader.at)];
      } catch (error) {
        if (!(error instanceof Truncated) || wanted >= most) throw error;
      }
    }
  }

  /** The page whose header lies between `offset` and `limit`. Its body may reach further. */
  async pageAt(offset: number, limit: number): Promise<FoundPage> {
    const [header, bytes] = await this.structure(PageHeader, offset, limit);
    const checksum = withScratch(() => verifyHeaderChecksum(header, copyIn(bytes), bytes.length, false));
    if (header.compressedSize < 0 || header.uncompressedSize < 0) throw corrupt('a page has a negative size');
    const body = offset + bytes.length;
    return { header, checksum, offset, body, end: body + header.compressedSize };
  }
}
