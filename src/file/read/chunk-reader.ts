// Reads one column chunk in parts. It keeps the chunk's indexes, the bytes fetched so far, and where earlier parts
// stopped.

import { expectBadInput, type InlayError, located } from '../../base/errors.js';
import { PageType, usesDictionary } from '../../metadata/constants.js';
import { type ColumnChunk, type ColumnMetaData, chunkRange } from '../../metadata/footer.js';
import { OffsetIndex, type PageLocation } from '../../metadata/indexes.js';
import { decode, type ThriftType } from '../../metadata/thrift.js';
import { CODEC_NAMES, type CodecName } from '../../parquet/codec/codec.js';
import * as Chunk from '../../parquet/decode/chunk-table.js';
import type { ChunkProgress, Cursor, EncryptedChunk, PageRun } from '../../parquet/decode/chunk-task.js';
import { isSoundIndex, selectedPages } from '../../parquet/decode/offset-index.js';
import { joinedRuns } from '../../parquet/decode/page-runs.js';
import { clip, gapsIn, mergeRanges, type Range, type Segment } from '../../parquet/decode/segments.js';
import type { Selection } from '../../parquet/decode/selection.js';
import { flawsOf } from '../../parquet/writers.js';
import type { Leaf } from '../../schema/columns.js';
import { readChecked } from './checksums.js';
import type { ChunkRead, GroupTask } from './decode-leaves.js';
import { releaseSegments } from './fetcher.js';
import { type FileAccess, readableChunk, SPARE_BYTES } from './file-access.js';

interface PartPlan {
  sharesDescriptor: boolean;
  /** Whether the scan leaves out some rows of the row group. */
  skipsRows: boolean;
  /** Whether the job may find that it needs fewer rows of this chunk. */
  mayNarrow: boolean;
  /** Settles when the read of the chunk that was started before this one has ended. */
  earlier: Promise<void> | undefined;
}

export class ChunkReader {
  readonly chunk: ColumnChunk;
  readonly meta: ColumnMetaData;
  readonly range: Range;
  readonly codec: CodecName;
  readonly encrypted: EncryptedChunk | undefined;
  /** Settles when the last read that was started has ended. */
  lastRead: Promise<void> | undefined;
  readonly rows: number;
  private readonly dictionaryPages: number;
  /** Pages that earlier reads reached, in order. */
  private readonly cursors: Cursor[];
  private dictionaryEnd: number;
  private held: Segment[] = [];
  /** The segments that `held` was cut from. */
  private fetched: Segment[] = [];
  private pageLocations: Promise<PageLocation[] | undefined> | undefined;

  constructor(
    readonly access: FileAccess,
    private readonly group: number,
    readonly leaf: Leaf,
    isBrief = false,
  ) {
    const { file, limits } = access;
    const table = new Float64Array(Chunk.FIELDS);
    this.rows = file.meta.rowGroups[group].numRows;
    try {
      this.chunk = readableChunk(access, group, leaf, isBrief);
      Chunk.describeChunk(table, 0, this.chunk, leaf, { rows: this.rows, fileEnd: file.trailer.footerStart }, limits);
    } catch (error) {
      throw this.located(error);
    }
    const start = table[Chunk.START];
    const key = file.decryptor?.chunkAt(group, leaf)?.key;
    this.meta = this.chunk.meta!;
    this.range = [start, table[Chunk.END]];
    this.codec = CODEC_NAMES[this.meta.codec];
    this.dictionaryPages = table[Chunk.DICTIONARY_PAGES];
    this.cursors = [{ offset: start, page: 0, row: 0, entries: 0 }];
    this.dictionaryEnd = start;
    this.encrypted = key && { key, dictionaryAt: hasDictionaryPage(this.meta) ? start : undefined };
  }

  get holdsBytes(): boolean {
    return this.held.length > 0;
  }

  /** An index of the chunk, or undefined if it has none that can be read. */
  async index<T>(shape: ThriftType<T>, offset: number | undefined, length: number | undefined): Promise<T | undefined> {
    if (!(offset! >= 4 && length! > 0 && offset! + length! <= this.access.file.trailer.size)) return undefined;
    const key = this.encrypted?.key;
    const type = offset === this.chunk.offsetIndexOffset ? 'offsetIndex' : 'columnIndex';
    const bytes = await readChecked(this.access, offset!, length!, 'the page index')
      .then((stored) => (key ? this.access.file.decryptor!.index(key, type, stored) : stored))
      .catch((error) => Promise.reject(this.located(error)));
    return decodeIndex(shape, bytes);
  }

  decryptedBloomFilter(): Promise<Uint8Array> {
    const { file, fetcher } = this.access;
    return file
      .decryptor!.bloomFilter(this.encrypted!.key, this.meta, file.trailer.footerStart, (...range) =>
        fetcher.bytes(...range),
      )
      .catch((error) => Promise.reject(this.located(error)));
  }

  pages(): Promise<PageLocation[] | undefined> {
    if (flawsOf(this.access.file.meta, this.leaf, this.meta).includes('offsetIndex')) return Promise.resolve(undefined);
    this.pageLocations ??= this.index(OffsetIndex, this.chunk.offsetIndexOffset, this.chunk.offsetIndexLength).then(
      (index) => (index && isSoundIndex(index.pages, this.range, this.rows) ? index.pages : undefined),
    );
    return this.pageLocations;
  }

  /** The pages that hold a selection: those of the offset index, or else all from the last one that a read reached. */
  runsFor(selection: Selection, pages: PageLocation[] | undefined): PageRun[] {
    if (pages) return selectedPages(pages, this.rows, selection);
    const start = this.cursors.findLast((cursor) => cursor.row <= selection.from)!;
    return [{ start, end: this.range[1], endRow: this.rows }];
  }

  /** The bytes that reading a selection is expected to take. */
  rangesFor(selection: Selection, pages: PageLocation[] | undefined): Range[] {
    const [start, end] = this.range;
    const runs = joinedRuns(this.runsFor(selection, pages), selection);
    const dictionary: Range = [start, pages ? pages[0].offset : this.dictionaryEnd];
    const share = start + Math.ceil(((end - start) * selection.to) / this.rows) + SPARE_BYTES;
    const ranges = runs.map(
      (run): Range => [
        run.start.offset,
        pages ? run.end : Math.min(end, Math.max(share, run.start.offset + SPARE_BYTES)),
      ],
    );
    return mergeRanges(runs[0]?.start.page < this.dictionaryPages ? [dictionary, ...ranges] : ranges);
  }

  /** Finds the pages that a task needs of the chunk, and fetches them unless its thread can read the file. */
  async prepare({ selection, hasHeaderChecksums, fileEnd }: GroupTask, plan: PartPlan): Promise<ChunkRead> {
    const isLocal = plan.sharesDescriptor && !this.chunk.filePath;
    const isNested = this.leaf.maxRep > 0;
    // The rows of a list's page are known only by decoding it. Inlay's own index is worth loading to avoid that.
    const wantsIndex = plan.skipsRows || (isNested && (plan.mayNarrow || (isLocal && hasHeaderChecksums)));
    const pages = wantsIndex ? await this.pages() : undefined;
    // The pages of a local file are cheap to reach. Any other read goes on from where the last one stopped.
    if (!isLocal || (isNested && !pages)) await plan.earlier;
    return {
      runs: this.runsFor(selection, pages),
      segments: isLocal ? undefined : await this.hold(this.rangesFor(selection, pages)),
      fileEnd: this.chunk.filePath ? this.range[1] : fileEnd,
      encrypted: this.encrypted,
    };
  }

  async loadRanges(selection: Selection): Promise<Range[]> {
    return this.rangesFor(selection, await this.pages());
  }

  /**
   * Records where a read stopped. A page found through the offset index is no place to resume, as the entries before it
   * are unknown.
   */
  advance({ cursor, dictionaryEnd }: ChunkProgress): void {
    this.dictionaryEnd = dictionaryEnd ?? this.dictionaryEnd;
    if (cursor.entries !== undefined && cursor.offset > this.cursors.at(-1)!.offset) this.cursors.push(cursor);
    if (cursor.row === this.rows) this.keepOnly([]);
  }

  /** The reads of a chunk take turns, so no other is using the rest. */
  private keepOnly(held: Segment[]): void {
    const buffers = new Set(held.map(({ bytes }) => bytes.buffer));
    releaseSegments(this.fetched.filter(({ bytes }) => !buffers.has(bytes.buffer)));
    this.fetched = this.fetched.filter(({ bytes }) => buffers.has(bytes.buffer));
    this.held = held;
  }

  /** Fetches what is not held of `ranges`, and lets go of what lies before them. */
  async hold(ranges: Range[]): Promise<Segment[]> {
    const gaps = ranges.flatMap((range) => gapsIn(this.held, range));
    const { filePath } = this.chunk;
    const fetcher = filePath
      ? await (await import('./external-chunks.js')).fetcherBeside(this.access, filePath)
      : this.access.fetcher;
    const fetched = (await Promise.all(gaps.map((gap) => fetcher.segments(gap)))).flat();
    this.fetched = this.fetched.concat(fetched);
    const all = [...this.held, ...fetched].sort((a, b) => a.offset - b.offset);
    this.keepOnly(ranges.flatMap(([start, end], i) => clip(all, [start, i === ranges.length - 1 ? Infinity : end])));
    return ranges.flatMap((range) => clip(all, range));
  }

  located(error: unknown): InlayError {
    return located(error, { file: this.access.file.name, rowGroup: this.group, column: this.leaf.name });
  }
}

function hasDictionaryPage(meta: ColumnMetaData): boolean {
  if (chunkRange(meta)[0] !== meta.dataPageOffset) return true;
  return (
    meta.encodingCounts?.some(({ pageType }) => pageType === PageType.dictionary) ?? meta.encodings.some(usesDictionary)
  );
}

/** An index that cannot be read is done without. */
export function decodeIndex<T>(shape: ThriftType<T>, bytes: Uint8Array): T | undefined {
  try {
    return decode(shape, bytes);
  } catch (error) {
    return void expectBadInput(error);
  }
}
