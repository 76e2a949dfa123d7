// Encrypts an encoded chunk, in the thread that encoded it.

import { concatBytes } from '../bytes.js';
import { PageType } from '../format/constants.js';
import type { ModuleKey } from '../format/crypto.js';
import { BloomFilterHeader } from '../format/indexes.js';
import { PageHeader } from '../format/page-header.js';
import { ThriftReader } from '../format/thrift-reader.js';
import { encode } from '../format/thrift-writer.js';
import { crc32Of } from '../kernel/checksum.js';
import type { EncodedChunk } from '../write/chunk.js';
import { Module, ModuleCipher } from './modules.js';
import { spend } from './spent.js';

export interface ChunkEncryption {
  key: ModuleKey;
  /** For pages in CTR mode, which have no tag to show damage by. */
  checksums: boolean;
}

/** The most that a page grows by: two modules, a checksum and a longer size. */
export const PAGE_GROWTH = 2 * 32 + 8;

const sizeOf = (parts: Uint8Array[]): number => parts.reduce((total, part) => total + part.length, 0);

/** In place, so the chunk must have PAGE_GROWTH as its `pageRoom`. The offset index is left in the clear, as its offsets are not final yet. */
export async function encryptChunk(chunk: EncodedChunk, { key, checksums }: ChunkEncryption): Promise<EncodedChunk> {
  const cipher = new ModuleCipher(key);
  const { bytes, meta, offsetIndex, columnIndex, bloomFilter } = chunk;
  // The room before the pages keeps what is written behind what is still to be read.
  const encrypted = new Uint8Array(bytes.buffer);
  let size = 0;
  meta.uncompressedSize = 0;
  for (let reader = new ThriftReader(bytes), page = 0; reader.at < bytes.length; ) {
    const header = PageHeader.read(reader);
    const isData = header.type !== PageType.dictionary;
    const plain = bytes.subarray(reader.advance(header.compressedSize), reader.at);
    const body = await cipher.encrypt(isData ? Module.dataPage : Module.dictionaryPage, plain, page);
    header.compressedSize = sizeOf(body);
    if (checksums) header.crc = crc32Of(body);
    const head = await cipher.encrypt(
      isData ? Module.dataHeader : Module.dictionaryHeader,
      encode(PageHeader, header),
      page,
    );
    meta.uncompressedSize += sizeOf(head) + header.uncompressedSize;
    const offset = size;
    for (const part of [...head, ...body]) {
      encrypted.set(part, size);
      size += part.length;
      spend(part);
    }
    if (!isData) continue;
    if (page === 0) meta.dataPageOffset = offset;
    if (offsetIndex) Object.assign(offsetIndex.pages[page], { offset, size: size - offset });
    page++;
  }
  meta.compressedSize = size;
  return {
    bytes: encrypted.fill(0, size).subarray(0, size),
    meta,
    offsetIndex,
    columnIndex: columnIndex && concatBytes(await cipher.encrypt(Module.columnIndex, columnIndex)),
    bloomFilter: bloomFilter && (await encryptBloomFilter(cipher, bloomFilter)),
  };
}

async function encryptBloomFilter(cipher: ModuleCipher, filter: Uint8Array): Promise<Uint8Array> {
  const reader = new ThriftReader(filter);
  BloomFilterHeader.read(reader);
  return concatBytes([
    ...(await cipher.encrypt(Module.bloomHeader, filter.subarray(0, reader.at))),
    ...(await cipher.encrypt(Module.bloomBits, filter.subarray(reader.at))),
  ]);
}
