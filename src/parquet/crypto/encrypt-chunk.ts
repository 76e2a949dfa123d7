// Encrypts an encoded chunk, in the thread that encoded it.

import { concatBytes } from '../../base/bytes.js';
import { crc32Of } from '../../kernel/checksum.js';
import { PageType } from '../../metadata/constants.js';
import type { ModuleKey } from '../../metadata/crypto.js';
import { BloomFilterHeader } from '../../metadata/indexes.js';
import { PageHeader } from '../../metadata/page-header.js';
import { ThriftReader } from '../../metadata/thrift-reader.js';
import { encode } from '../../metadata/thrift-writer.js';
import { countPages, type EncodedChunk } from '../encode/chunk.js';
import type { EncodedPages } from '../encode/serialize-pages.js';
import { freeSoon } from './free-soon.js';
import { Module, ModuleCipher } from './modules.js';

export interface ChunkEncryption {
  key: ModuleKey;
  /** For pages in CTR mode, which have no tag to show damage by. */
  checksums: boolean;
}

/** The most that a page grows by: two modules, a checksum and a longer size. */
export const PAGE_GROWTH = 2 * 32 + 8;

const sizeOf = (parts: Uint8Array[]): number => parts.reduce((total, part) => total + part.length, 0);

/** In place, so the pages must have PAGE_GROWTH as their `pageRoom`. `page` data pages of their chunk come before them. */
export async function encryptPages(
  bytes: Uint8Array,
  { key, checksums }: ChunkEncryption,
  page = 0,
): Promise<EncodedPages> {
  const cipher = new ModuleCipher(key);
  // The room before the pages keeps what is written behind what is still to be read.
  const encrypted = new Uint8Array(bytes.buffer);
  const sizes: number[] = [];
  let size = 0;
  let uncompressedSize = 0;
  for (const reader = new ThriftReader(bytes); reader.at < bytes.length; ) {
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
    uncompressedSize += sizeOf(head) + header.uncompressedSize;
    sizes.push(sizeOf(head) + header.compressedSize);
    for (const part of [...head, ...body]) {
      encrypted.set(part, size);
      size += part.length;
      freeSoon(part);
    }
    if (isData) page++;
  }
  return { bytes: encrypted.fill(0, size).subarray(0, size), sizes, uncompressedSize };
}

/** The offset index is left in the clear, as its offsets are not final yet. Any parts are encrypted where they are made. */
export async function encryptChunk(chunk: EncodedChunk, encryption: ChunkEncryption): Promise<EncodedChunk> {
  const cipher = new ModuleCipher(encryption.key);
  const { meta, offsetIndex, columnIndex, bloomFilter, parts } = chunk;
  const run = await encryptPages(chunk.bytes, encryption);
  // The pages have grown, so they are counted anew. Only a dictionary puts the first data page above 0.
  if (meta.dataPageOffset > 0) meta.dataPageOffset = run.sizes.shift()!;
  meta.compressedSize = meta.dataPageOffset;
  meta.uncompressedSize = 0;
  countPages(chunk, run, offsetIndex?.pages.splice(0) ?? []);
  return {
    bytes: run.bytes,
    meta,
    offsetIndex,
    columnIndex: columnIndex && concatBytes(await cipher.encrypt(Module.columnIndex, columnIndex)),
    bloomFilter: bloomFilter && (await encryptBloomFilter(cipher, bloomFilter)),
    parts,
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
