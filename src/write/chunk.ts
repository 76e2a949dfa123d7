// Encodes one column of one row group. The result depends on the values and settings alone, not on where it will lie.

import { CODEC_NAMES, type Compressor } from '../codec/codec.js';
import { Encoding, PageType } from '../format/constants.js';
import type { ColumnMetaData } from '../format/footer.js';
import { ColumnIndex, type OffsetIndex } from '../format/indexes.js';
import { PageHeader } from '../format/page-header.js';
import { BLANK_SEAL, sealPageHeader } from '../format/seals.js';
import { encode } from '../format/thrift-writer.js';
import { crc32 } from '../kernel/checksum.js';
import { viewAt, withScratch } from '../kernel/memory.js';
import type { Leaf } from '../schema/columns.js';
import { isGeo } from '../schema/types.js';
import { geometries } from '../table/optional.js';
import type { Vector } from '../table/vector.js';
import { bloomFilter } from './bloom.js';
import { choose } from './choose.js';
import type { Page } from './pages.js';
import type { ChunkSettings } from './settings.js';
import { shred } from './shred.js';
import { summarize } from './statistics.js';

/** Offsets count from the start of `bytes`. */
export interface EncodedChunk {
  /** The pages, each after its header. */
  bytes: Uint8Array;
  meta: Omit<ColumnMetaData, 'path'>;
  offsetIndex?: OffsetIndex;
  /** These two are as the file holds them. */
  columnIndex?: Uint8Array;
  bloomFilter?: Uint8Array;
  /** Every page header is known to hold a checksum of itself. */
  isSealed?: boolean;
  /** Its distinct values or categories, if they were counted. */
  distinctCount?: number;
}

/** `vectors` are those of the leaf's top-level field, and hold one row or more. `compressor` is that of the settings' codec. */
export function encodeChunk(
  leaf: Leaf,
  vectors: readonly Vector[],
  settings: ChunkSettings,
  compressor?: Compressor,
): EncodedChunk {
  return withScratch(() => {
    const column = shred(leaf, vectors);
    const format = { version: settings.pageVersion, compressor, level: settings.level };
    const { cuts, distinct, maker } = choose(column, settings, format);
    const { encoding } = maker;
    const dictionary = maker.dictionaryPage();
    const pages = dictionary ? [dictionary] : [];
    for (const cut of cuts) pages.push(maker.dataPage(cut));
    const { bytes, offsets, uncompressedSize } = joinPages(pages, settings);
    const dataOffsets = dictionary ? offsets.slice(1) : offsets;
    // A category that no row has must not become a bound.
    const used = settings.holdsCategories ? undefined : distinct;
    const summary = settings.statistics ? summarize(column, cuts, used, settings.hasTotalOrder) : undefined;

    const encodingCounts = [{ pageType: pages[pages.length - 1].header.type, encoding, count: cuts.length }];
    if (dictionary) encodingCounts.unshift({ pageType: PageType.dictionary, encoding: Encoding.plain, count: 1 });
    const encodings = encodingCounts.map((counted) => counted.encoding);
    if (leaf.maxDef > 0 && encoding !== Encoding.rle) encodings.push(Encoding.rle);
    const meta = {
      physical: leaf.physical,
      encodings,
      codec: CODEC_NAMES.indexOf(maker.compresses ? settings.codec : 'none'),
      numValues: column.slots,
      uncompressedSize,
      compressedSize: bytes.length,
      dataPageOffset: dataOffsets[0],
      dictionaryPageOffset: dictionary && 0,
      statistics: summary?.statistics,
      encodingCounts,
      sizeStatistics: summary?.sizeStatistics,
      geospatialStatistics:
        summary && isGeo(leaf.type)
          ? geometries().geoStatistics(leaf.type, column.dense.values, column.dense.count)
          : undefined,
    };
    const chunk: EncodedChunk = { bytes, meta, isSealed: settings.checksums, distinctCount: distinct?.entries.count };
    if (settings.pageIndex) {
      const locations = cuts.map(({ firstRow }, i) => ({
        offset: dataOffsets[i],
        size: dataOffsets[i + 1] - dataOffsets[i],
        firstRow,
      }));
      chunk.offsetIndex = { pages: locations, unencodedBytes: summary?.unencodedBytes };
      chunk.columnIndex = summary?.columnIndex && encode(ColumnIndex, summary.columnIndex);
    }
    if (settings.bloomRate) chunk.bloomFilter = bloomFilter(distinct?.entries ?? column.dense, settings.bloomRate);
    return chunk;
  });
}

/** `offsets` has the start of each page, then the end of the last. */
function joinPages(pages: Page[], { checksums, pageRoom = 0 }: ChunkSettings) {
  const offsets = [0];
  let uncompressedSize = 0;
  const headers = pages.map(({ header, body }, i) => {
    if (checksums) header.crc = crc32(body, header.compressedSize);
    if (checksums) header.seal = BLANK_SEAL;
    const encoded = encode(PageHeader, header);
    if (checksums) sealPageHeader(encoded, i === pages.length - 1);
    offsets.push(offsets[i] + encoded.length + header.compressedSize);
    uncompressedSize += encoded.length + header.uncompressedSize;
    return encoded;
  });
  const room = pageRoom * pages.length;
  const bytes = new Uint8Array(room + offsets[pages.length]).subarray(room);
  for (let i = 0; i < pages.length; i++) {
    bytes.set(headers[i], offsets[i]);
    bytes.set(viewAt(pages[i].body, pages[i].header.compressedSize), offsets[i] + headers[i].length);
  }
  return { bytes, offsets, uncompressedSize };
}
