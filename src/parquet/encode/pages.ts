// Encodes and compresses pages in kernel memory.

import { encodeKernel } from '../../kernel/generated/encode.js';
import { alloc, heap, type Pointer, withScratch } from '../../kernel/memory.js';
import { Encoding, PageType } from '../../metadata/constants.js';
import type { PageHeader } from '../../metadata/page-header.js';
import type { Compressor } from '../codec/codec.js';
import { bitWidth } from '../encoding/bit-width.js';
import type { DenseValues } from '../encoding/encode/dense.js';
import type { Dictionary } from '../encoding/encode/dictionary.js';
import { afterItsSize, ENCODERS, encodedBound, plainSize, sliceDense } from '../encoding/encode/values.js';
import type { PageCut } from './page-cuts.js';
import type { Shredded } from './shred.js';

export interface EncodedPage {
  header: PageHeader;
  body: Pointer;
}

export interface PageFormat {
  version: 1 | 2;
  compressor: Compressor | undefined;
  level: number | undefined;
}

/** Makes the pages of one column in one encoding, each once. Their bodies last until the enclosing `withScratch` ends. */
export interface PageMaker {
  readonly column: Shredded;
  readonly format: PageFormat;
  readonly encoding: number;
  /** Set for the dictionary encoding. */
  readonly dictionary: Dictionary | undefined;
  readonly made: Map<PageCut | DenseValues, EncodedPage>;
  free: Pointer;
  room: number;
}

const BLOCK_BYTES = 2 ** 18;

export function pageMaker(column: Shredded, format: PageFormat, encoding: number, dictionary?: Dictionary): PageMaker {
  return { column, format, encoding, dictionary, made: new Map(), free: 0, room: 0 };
}

export function withoutCompression({ column, format, encoding, dictionary }: PageMaker): PageMaker {
  return pageMaker(column, { version: format.version, compressor: undefined, level: undefined }, encoding, dictionary);
}

export function dictionaryPage(maker: PageMaker): EncodedPage | undefined {
  const entries = maker.dictionary?.entries;
  return entries && (maker.made.get(entries) ?? makePage(maker, entries, plainSize(entries), fillDictionaryPage));
}

export function dataPage(maker: PageMaker, cut: PageCut): EncodedPage {
  const valuesBound = encodedBound(maker.dictionary ? 0 : cut.plainSize, cut.values);
  const bound = valuesBound + (maker.column.defs ? 4 * cut.slots : 0);
  return maker.made.get(cut) ?? makePage(maker, cut, bound, fillDataPage);
}

function headerOf(type: number, size: number): PageHeader {
  return { type, uncompressedSize: size, compressedSize: size };
}

function fillDictionaryPage(_: PageMaker, entries: DenseValues, raw: Pointer): PageHeader {
  const header = headerOf(PageType.dictionary, ENCODERS[Encoding.plain](entries, raw));
  header.dictionary = { numValues: entries.count, encoding: Encoding.plain };
  return header;
}

function fillDataPage({ column, format, encoding, dictionary }: PageMaker, cut: PageCut, raw: Pointer): PageHeader {
  const { leaf, defs, reps, dense } = column;
  const repetitionSize = putLevels(format, reps, leaf.maxRep, cut, raw);
  const definitionSize = putLevels(format, defs, leaf.maxDef, cut, raw + repetitionSize);
  let size = repetitionSize + definitionSize;
  size += ENCODERS[encoding](sliceDense(dictionary?.ids ?? dense, cut.firstValue, cut.values), raw + size);
  const numValues = cut.slots;
  const header = headerOf(format.version === 1 ? PageType.data : PageType.dataV2, size);
  if (format.version === 1) {
    header.data = { numValues, encoding, definitionEncoding: Encoding.rle, repetitionEncoding: Encoding.rle };
  } else {
    const numNulls = numValues - cut.values;
    header.dataV2 = {
      numValues,
      numNulls,
      numRows: cut.rows,
      encoding,
      definitionSize,
      repetitionSize,
      isCompressed: false,
    };
  }
  return header;
}

function putLevels({ version }: PageFormat, levels: Pointer, most: number, cut: PageCut, target: Pointer): number {
  if (most === 0) return 0;
  const put = (at: Pointer): number =>
    levels
      ? encodeKernel().hybridOfBytes(levels + cut.firstSlot, cut.slots, bitWidth(most), at)
      : encodeKernel().hybridOfRun(most, cut.slots, at);
  return version === 1 ? afterItsSize(target, put) : put(target);
}

/** `fill` writes at most `bound` bytes, and describes them as a page without compression. */
function makePage<Content extends PageCut | DenseValues>(
  maker: PageMaker,
  content: Content,
  bound: number,
  fill: (maker: PageMaker, content: Content, raw: Pointer) => PageHeader,
): EncodedPage {
  const { compressor } = maker.format;
  const needed = compressor ? compressor.bound(bound) : bound;
  if (needed > maker.room) maker.free = alloc((maker.room = needed + Math.min(maker.column.slots * 8, BLOCK_BYTES)));
  const body = maker.free;
  const header = withScratch(() => {
    const raw = compressor ? alloc(bound) : body;
    const header = fill(maker, content, raw);
    if (compressor) compress(maker.format, header, raw, body);
    return header;
  });
  maker.free += header.compressedSize;
  maker.room -= header.compressedSize;
  const page = { header, body };
  maker.made.set(content, page);
  return page;
}

/** A version 2 page never compresses its levels, and leaves its values alone unless they shrink. */
function compress({ compressor, level }: PageFormat, header: PageHeader, raw: Pointer, body: Pointer): void {
  const { dataV2, uncompressedSize } = header;
  const levels = dataV2 ? dataV2.repetitionSize + dataV2.definitionSize : 0;
  const size = levels + compressor!.compress(raw + levels, uncompressedSize - levels, body + levels, level);
  const isCompressed = !dataV2 || size < uncompressedSize;
  if (dataV2) {
    heap.copyWithin(body, raw, raw + (isCompressed ? levels : uncompressedSize));
    dataV2.isCompressed = isCompressed;
  }
  if (isCompressed) header.compressedSize = size;
}
