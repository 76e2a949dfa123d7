// Takes a column chunk as it is stored, with only those of its statistics and indexes that can be believed.

import { free } from '#host/memory';
import { InlayError } from '../../base/errors.js';
import { threshold } from '../../base/test-mode.js';
import { readChecked } from '../../file/read/checksums.js';
import { type ChunkReader, decodeIndex } from '../../file/read/chunk-reader.js';
import { joinSegments, releaseSegments } from '../../file/read/fetcher.js';
import type { ParquetFile } from '../../file/read/file.js';
import { hasTrustedOrder, trustedStatistics } from '../../file/read/trust.js';
import { restated } from '../../file/write/restated.js';
import type { ColumnMetaData } from '../../metadata/footer.js';
import { ColumnIndex, type PageLocation } from '../../metadata/indexes.js';
import { loadDecompressor } from '../../parquet/codec/load.js';
import { matchesPages } from '../../parquet/decode/check-locations.js';
import type { EncodedChunk } from '../../parquet/encode/chunk.js';
import { orderOf } from '../../parquet/encode/order.js';
import { flawsOf, isCarefulWriter } from '../../parquet/writers.js';
import { parseBloomHeader } from '../../scan/prune/bloom.js';
import { isColumnIndexTrusted } from '../../scan/prune/pages.js';
import type { Leaf } from '../../schema/columns.js';

/** Page headers hold statistics too, and are copied with their pages. Where those are in doubt, the rows must be written anew. */
export function hasDoubtfulPages(file: ParquetFile, leaf: Leaf, meta: ColumnMetaData): boolean {
  const flaws = flawsOf(file.meta, leaf, meta);
  if (flaws.includes('pageBounds') || flaws.includes('nullCounts')) return true;
  // Inlay puts no statistics in a header, and no reader uses the bounds of a type that has no order.
  if (file.ownChecksums?.hasHeaderChecksums || orderOf(leaf) === undefined) return false;
  const { min, max, signedMin, signedMax } = meta.statistics ?? {};
  if ((min || max) && !hasTrustedOrder(file, leaf)) return true;
  if (flaws.includes('chunkBounds') || !(min || max || signedMin || signedMax)) return false;
  const { stored, isMaxCut } = trustedStatistics(file, leaf, meta);
  return !stored || (isMaxCut && !isCarefulWriter(file.meta));
}

async function isOffsetIndexRight(reader: ChunkReader, pages: PageLocation[], bytes: Uint8Array): Promise<boolean> {
  const { leaf, codec, access } = reader;
  const decompress = codec === 'none' || leaf.maxRep === 0 ? undefined : await loadDecompressor(codec);
  try {
    return matchesPages(pages, bytes, { leaf, decompress, checksums: access.checksums, limits: access.limits });
  } catch (error) {
    throw error instanceof InlayError ? reader.located(error) : error;
  }
}

interface StoredBytes {
  bytes: Uint8Array;
  /** Frees the bytes, once nothing uses them. */
  release(): void;
}

async function readStored({ range, access: { file, fetcher } }: ChunkReader): Promise<StoredBytes> {
  const [start, end] = range;
  // A large chunk of a local file is read on its own, so that it can be freed once it is written.
  if (file.source.descriptor && end - start > threshold(2 ** 16)) {
    const bytes = await file.source.read(start, end - start);
    return { bytes, release: () => free([bytes.buffer]) };
  }
  const segments = await fetcher.segments(range);
  return { bytes: joinSegments(segments), release: () => releaseSegments(segments) };
}

export async function copyChunk(reader: ChunkReader): Promise<EncodedChunk & StoredBytes> {
  const { chunk, meta, range, leaf, access } = reader;
  const { file } = access;
  const [start] = range;
  const isOrdered = hasTrustedOrder(file, leaf) && file.meta.columnOrders!.at(leaf.index)!.byType;
  const part = (offset = 0, length = 0): Promise<Uint8Array> | undefined =>
    offset >= 4 && length > 0 && offset + length <= file.trailer.footerStart
      ? readChecked(access, offset, length, 'an index').catch((error) => Promise.reject(reader.located(error)))
      : undefined;
  const [{ bytes, release }, locations, columnIndex, bloomFilter] = await Promise.all([
    readStored(reader),
    reader.pages(),
    isOrdered ? part(chunk.columnIndexOffset, chunk.columnIndexLength) : undefined,
    flawsOf(file.meta, leaf, meta).includes('bloomFilter')
      ? undefined
      : part(meta.bloomFilterOffset, meta.bloomFilterLength),
  ]);
  const pages = locations?.map((page) => ({ ...page, offset: page.offset - start }));
  // Indexes that Inlay made of its own pages have just matched their checksums.
  const hasHeaderChecksums = file.ownChecksums?.hasHeaderChecksums;
  const keepsOffsets = pages && (hasHeaderChecksums || (await isOffsetIndexRight(reader, pages, bytes)));
  const keepsBounds =
    keepsOffsets &&
    columnIndex &&
    (hasHeaderChecksums ||
      isColumnIndexTrusted({ file, leaf, meta }, reader.rows, pages, decodeIndex(ColumnIndex, columnIndex)));
  const bloom = bloomFilter && parseBloomHeader(bloomFilter);
  return {
    bytes,
    release,
    meta: {
      ...restated(file, leaf, meta),
      compressedSize: bytes.length,
      dataPageOffset: Math.max(meta.dataPageOffset - start, 0),
      dictionaryPageOffset: meta.dictionaryPageOffset === start ? 0 : undefined,
    },
    offsetIndex: keepsOffsets ? { pages } : undefined,
    columnIndex: keepsBounds ? columnIndex : undefined,
    bloomFilter: bloom && bloom.start + bloom.size <= bloomFilter.length ? bloomFilter : undefined,
    hasHeaderChecksums,
  };
}
