// Encodes and compresses pages in kernel memory.
import type { Compressor } from '../codec/codec.js';
import { bitWidth } from '../encoding/bit-width.js';
import type { Dictionary } from '../encoding/encode/dictionary.js';
import { type Dense, ENCODERS, encodedBound, plainSize, sizedHybrid, sliceDense } from '../encoding/encode/values.js';
import { Encoding, PageType } from '../format/constants.js';
import type { PageHeader } from '../format/page-header.js';
import { encodeKernel } from '../kernel/generated/encode.js';
import { alloc, heap, type Pointer, withScratch } from '../kernel/memory.js';
import type { PageCut } from './page-cuts.js';
import type { Shredded } from './shred.js';

export interface Page {
  header: PageHeader;
  body: Pointer;
}

export interface PageFormat {
  version: 1 | 2;
  compressor?: Compressor;
  level?: number;
}

const BLOCK_BYTES = 2 ** 18;

/** Makes the pages of one column in one encoding, each once. Their bodies last until the enclosing `withScratch` ends. */
export class PageMaker {
  private free: Pointer = 0;
  private room = 0;
  private readonly made = new Map<PageCut | Dense, Page>();

  /** The dictionary encoding comes with its `dictionary`. */
  constructor(
    private readonly column: Shredded,
    private readonly format: PageFormat,
    readonly encoding: number,
    private readonly dictionary?: Dictionary,
  ) {}

  get compresses(): boolean {
    return this.format.compressor !== undefined;
  }

  withoutCompression(): PageMaker {
    return new PageMaker(this.column, { version: this.format.version }, this.encoding, this.dictionary);
  }

  dictionaryPage(): Page | undefined {
    if (!this.dictionary) return undefined;
    const { entries } = this.dictionary;
    return this.page(entries, plainSize(entries), (raw) => {
      const size = ENCODERS[Encoding.plain](entries, raw);
      const dictionary = { numValues: entries.count, encoding: Encoding.plain };
      return { type: PageType.dictionary, uncompressedSize: size, compressedSize: size, dictionary };
    });
  }

  dataPage(cut: PageCut): Page {
    const { leaf, defs, reps } = this.column;
    const { encoding } = this;
    const dense = this.dictionary?.ids ?? this.column.dense;
    const valuesBound = encodedBound(encoding === Encoding.dictionary ? 0 : cut.plainSize, cut.values);
    return this.page(cut, valuesBound + (defs ? 4 * cut.slots : 0), (raw) => {
      const repetitionSize = this.putLevels(reps, leaf.maxRep, cut, raw);
      const definitionSize = this.putLevels(defs, leaf.maxDef, cut, raw + repetitionSize);
      let size = repetitionSize + definitionSize;
      size += ENCODERS[encoding](sliceDense(dense, cut.firstValue, cut.values), raw + size);
      const numValues = cut.slots;
      if (this.format.version === 1) {
        const data = { numValues, encoding, definitionEncoding: Encoding.rle, repetitionEncoding: Encoding.rle };
        return { type: PageType.data, uncompressedSize: size, compressedSize: size, data };
      }
      const numNulls = numValues - cut.values;
      const dataV2 = {
        numValues,
        numNulls,
        numRows: cut.rows,
        encoding,
        definitionSize,
        repetitionSize,
        isCompressed: false,
      };
      return { type: PageType.dataV2, uncompressedSize: size, compressedSize: size, dataV2 };
    });
  }

  private putLevels(levels: Pointer, most: number, { firstSlot, slots }: PageCut, target: Pointer): number {
    if (most === 0) return 0;
    const put = this.format.version === 1 ? sizedHybrid : encodeKernel().hybridOfBytes;
    return put(levels + firstSlot, slots, bitWidth(most), target);
  }

  /** `fill` writes at most `bound` bytes, and describes them as a page without compression. */
  private page(key: PageCut | Dense, bound: number, fill: (raw: Pointer) => PageHeader): Page {
    if (this.made.has(key)) return this.made.get(key)!;
    const { compressor } = this.format;
    const needed = compressor ? compressor.bound(bound) : bound;
    if (needed > this.room) this.free = alloc((this.room = needed + Math.min(this.column.slots * 8, BLOCK_BYTES)));
    const body = this.free;
    const header = withScratch(() => {
      if (!compressor) return fill(body);
      const raw = alloc(bound);
      return this.compress(fill(raw), raw, body);
    });
    this.free += header.compressedSize;
    this.room -= header.compressedSize;
    const page = { header, body };
    this.made.set(key, page);
    return page;
  }

  /** A version 2 page never compresses its levels, and leaves its values alone unless they shrink. */
  private compress(header: PageHeader, raw: Pointer, body: Pointer): PageHeader {
    const { compressor, level } = this.format;
    const { dataV2, uncompressedSize } = header;
    const levels = dataV2 ? dataV2.repetitionSize + dataV2.definitionSize : 0;
    const size = levels + compressor!.compress(raw + levels, uncompressedSize - levels, body + levels, level);
    const isCompressed = !dataV2 || size < uncompressedSize;
    heap.copyWithin(body, raw, raw + (isCompressed ? levels : uncompressedSize));
    if (isCompressed) header.compressedSize = size;
    if (dataV2) dataV2.isCompressed = isCompressed;
    return header;
  }
}
