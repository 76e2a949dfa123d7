// Tests which columns a page could belong to.

import { crc32Of } from '../../kernel/checksum.js';
import { alloc, copyIn, withScratch } from '../../kernel/memory.js';
import { PageType, usesDictionary } from '../../metadata/constants.js';
import type { CodecName, Decompress } from '../../parquet/codec/codec.js';
import { loadDecompressor } from '../../parquet/codec/load.js';
import type { Leaf } from '../../schema/columns.js';
import { asDamage, type FileBytes, type FoundPage } from './file-bytes.js';
import { pageValues } from './page-values.js';

/** What a page holds if it belongs to a given column. */
export interface PageFit {
  entries: number;
  /** A dictionary has none. */
  rows: number;
  startsRow: boolean;
  needsDictionary: boolean;
  /** Undefined where the page does not show it. */
  codec?: CodecName;
}

const COMPRESSING: CodecName[] = ['snappy', 'zstd', 'gzip', 'lz4', 'lz4-hadoop', 'brotli', 'lzo'];

/** Runs a decoder on bytes that may be anything. Undefined if it refuses them. */
function tryDecoding<T>(work: () => T): T | undefined {
  try {
    return withScratch(work);
  } catch (error) {
    return void asDamage(error);
  }
}

export class PageFitter {
  private readonly codecs: CodecName[];
  private readonly known = new Map<
    FoundPage,
    { codec?: CodecName; isDamaged: boolean; fits: Map<string, PageFit | undefined> }
  >();

  /** The `likely` codecs are tried first. */
  constructor(
    private readonly bytes: FileBytes,
    likely: CodecName[],
  ) {
    this.codecs = [...new Set([...likely, ...COMPRESSING])].filter((codec) => COMPRESSING.includes(codec));
  }

  async fit(page: FoundPage, leaf: Leaf): Promise<PageFit | undefined> {
    const body = (): Promise<Uint8Array> => this.bytes.read(page.body, page.end - page.body);
    let known = this.known.get(page);
    if (!known) {
      const stored = await body();
      const isDamaged = page.header.crc !== undefined && page.header.crc !== crc32Of([stored]);
      known = { codec: isDamaged ? undefined : await this.detectCodec(page, stored), isDamaged, fits: new Map() };
      this.known.set(page, known);
    }
    const shape = `${leaf.physical} ${leaf.typeLength} ${leaf.maxDef} ${leaf.maxRep}`;
    if (!known.fits.has(shape)) {
      known.fits.set(
        shape,
        known.isDamaged ? byHeader(page, leaf) : await this.decoded(page, await body(), leaf, known.codec),
      );
    }
    return known.fits.get(shape);
  }

  /** A compressed page can be just as long as its contents, so equal sizes prove nothing until every codec has failed. */
  private async detectCodec({ header }: FoundPage, body: Uint8Array): Promise<CodecName | undefined> {
    const { dataV2, uncompressedSize } = header;
    const levels = dataV2 ? dataV2.definitionSize + dataV2.repetitionSize : 0;
    const size = uncompressedSize - levels;
    if (dataV2?.isCompressed === false || size <= 0 || levels < 0 || size > this.bytes.limits.pageSize)
      return undefined;
    const stored = body.subarray(levels);
    for (const codec of this.codecs) {
      const decompress = await loadDecompressor(codec);
      const expands = (): boolean => {
        decompress(copyIn(stored), stored.length, alloc(size), size);
        return true;
      };
      if (tryDecoding(expands)) return codec;
    }
    return 'none';
  }

  private async decoded(
    { header }: FoundPage,
    body: Uint8Array,
    leaf: Leaf,
    codec?: CodecName,
  ): Promise<PageFit | undefined> {
    if (codec === 'none' && header.compressedSize !== header.uncompressedSize) return undefined;
    // With no codec shown, there is nothing to expand: the page is stored as it is, or is empty.
    let decompress: Decompress | undefined;
    if (codec !== 'none') decompress = await loadDecompressor(codec ?? 'snappy');
    const settings = { leaf, decompress, checksums: false, limits: this.bytes.limits };
    const found = tryDecoding(() => pageValues(header, copyIn(body), settings, Infinity));
    if (found?.spare !== 0) return undefined;
    if (header.type === PageType.dictionary)
      return { entries: 0, rows: 0, startsRow: true, needsDictionary: false, codec };
    const { entries, rows, startsRow, isIndices, count } = found;
    const v2 = header.dataV2;
    if (v2 && ((v2.repetitionSize > 0 && leaf.maxRep === 0) || (v2.numNulls > 0 && leaf.maxDef === 0)))
      return undefined;
    return { entries, rows, startsRow, needsDictionary: isIndices && count > 0, codec };
  }
}

/**
 * A page that fails its checksum fits any column for which its header tells its rows. Only those rows are then lost.
 */
function byHeader({ header: { type, data, dataV2 } }: FoundPage, leaf: Leaf): PageFit | undefined {
  if (type === PageType.dictionary) return { entries: 0, rows: 0, startsRow: true, needsDictionary: false };
  const { numValues: entries, encoding } = type === PageType.data ? data! : dataV2!;
  const rows = leaf.maxRep === 0 ? entries : dataV2?.numRows;
  return rows === undefined ? undefined : { entries, rows, startsRow: true, needsDictionary: usesDictionary(encoding) };
}
