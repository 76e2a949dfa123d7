// Tests a condition on a chunk's dictionary, where that holds all of its values.

import { expectBadInput } from '../../base/errors.js';
import { matchingSlots } from '../../compute/predicate/evaluate.js';
import type { ValueTest } from '../../compute/predicate/predicate.js';
import type { ChunkReader } from '../../file/read/chunk-reader.js';
import { decryptedPages } from '../../file/read/decode-leaves.js';
import type { GroupReader } from '../../file/read/group-reader.js';
import { withScratch } from '../../kernel/memory.js';
import { Encoding, PageType, usesDictionary } from '../../metadata/constants.js';
import type { ColumnMetaData } from '../../metadata/footer.js';
import { loadDecompressor } from '../../parquet/codec/load.js';
import { convertValues } from '../../parquet/decode/convert.js';
import { contentsOf, wholePage } from '../../parquet/decode/page.js';
import { copierOf, headerChecksumRule, plainPages } from '../../parquet/decode/page-bytes.js';
import { vectorOfValues } from '../../parquet/decode/stored-values.js';
import { decodePlain } from '../../parquet/encoding/decode/plain.js';
import type { Probe } from './judge.js';

/** A larger dictionary that is most of its chunk saves too little for being decoded twice. */
const SMALL_BYTES = 2 ** 16;
const LEVEL_ENCODINGS: number[] = [Encoding.rle, Encoding.bitPacked];

function isWhollyInDictionary({ encodings, encodingCounts = [] }: ColumnMetaData): boolean {
  const counts = encodingCounts.filter(({ pageType, count }) => pageType !== PageType.dictionary && count > 0);
  if (counts.length > 0) return counts.every(({ encoding }) => usesDictionary(encoding));
  // With the newer name for its encoding, PLAIN may stand for the dictionary page or for a fallback.
  const forValues = encodings.filter((encoding) => !LEVEL_ENCODINGS.includes(encoding));
  return forValues.length > 0 && forValues.every((encoding) => encoding === Encoding.plainDictionary);
}

export function hasUsefulDictionary({ meta, range: [start, end] }: ChunkReader): boolean {
  const size = meta.dataPageOffset - start;
  return (
    size > 0 && size < end - start && size <= Math.max(SMALL_BYTES, (end - start) / 2) && isWhollyInDictionary(meta)
  );
}

export async function dictionaryRulesOut(group: GroupReader, { test, leaf }: Probe<ValueTest>): Promise<boolean> {
  const { checksums, limits, file } = group.access;
  const chunk = group.chunk(leaf);
  const [start, end] = [chunk.range[0], chunk.meta.dataPageOffset];
  const { codec } = chunk;
  const [segments, decompress] = await Promise.all([
    chunk.hold([[start, end]]),
    codec === 'none' ? undefined : loadDecompressor(codec),
  ]);
  try {
    const pagesOf = chunk.encrypted ? await decryptedPages(chunk.encrypted, [], segments) : plainPages;
    return withScratch(() => {
      const pages = pagesOf(
        copierOf(segments),
        end,
        headerChecksumRule(checksums, file.ownChecksums?.hasHeaderChecksums),
      );
      const page = pages.pageAt(start);
      const { numValues, encoding } = contentsOf(page.header, limits);
      if (page.header.type !== PageType.dictionary || !(encoding === Encoding.plain || usesDictionary(encoding)))
        return false;
      const body = wholePage(page.header, pages.loadBody(page, 0), { leaf, decompress, checksums, limits });
      const values = vectorOfValues(
        leaf,
        convertValues(leaf, decodePlain(body, numValues, leaf, limits), numValues),
        numValues,
      );
      return matchingSlots({ ...test, path: [] }, leaf.type, values).length === 0;
    });
  } catch (error) {
    // Reading the chunk reports what is wrong with it.
    expectBadInput(error);
    return false;
  }
}
