// One row group of a file: what its chunks cost, and the tasks by which a thread decodes rows of them.

import { sharesDescriptors } from '#host/files';
import { located } from '../../base/errors.js';
import { keepEmptySpecimen } from '../../base/v8-tuning.js';
import type { Source } from '../../io/store.js';
import { pickedChunk } from '../../metadata/footer.js';
import type { LeafPart } from '../../parquet/decode/assemble.js';
import * as Chunk from '../../parquet/decode/chunk-table.js';
import type { ChunkProgress } from '../../parquet/decode/chunk-task.js';
import { gapsIn, mergeRanges, type Range, type Segment } from '../../parquet/decode/segments.js';
import type { Selection } from '../../parquet/decode/selection.js';
import type { Leaf } from '../../schema/columns.js';
import { ChunkReader } from './chunk-reader.js';
import { type GroupTask, SMALL_CHUNK, sharedRanges } from './decode-leaves.js';
import { releaseSegments } from './fetcher.js';
import { type FileAccess, readableChunk, SPARE_BYTES } from './file-access.js';

/** Some leaves of one row group, checked and measured. */
export interface GroupColumns {
  parts: readonly LeafPart[];
  chunks: Chunk.ChunkTable;
  /** About the bytes that decoding all of their rows works through. */
  cost: number;
  /** The least cost of a window that is worth cutting. Each opens its pages anew, so huge pages must not span many. */
  leastCost: number;
  /** The cost of the costliest chunk, which is decoded without a pause. */
  largestCost: number;
}

/** Each column of a window costs some work of its own, so a wide window is never cut below this for each. */
export const LEAST_BYTES_PER_COLUMN = 2 ** 16;

export class GroupReader implements Chunk.GroupExtent {
  readonly rows: number;
  readonly fileEnd: number;
  /** Set once a scan leaves out some rows of the group, which makes the offset indexes worth loading. */
  skipsRows = false;
  private readonly readers: ChunkReader[] = [];

  constructor(
    readonly access: FileAccess,
    readonly index: number,
  ) {
    this.rows = access.file.meta.rowGroups[index].numRows;
    this.fileEnd = access.file.trailer.footerStart;
  }

  /** The rows of the file before the group. */
  get firstRow(): number {
    return this.access.file.groupStarts[this.index];
  }

  /** Whether any thread can read the file through its descriptor. */
  get sharesDescriptor(): boolean {
    return sharesDescriptors && this.needsDescriptor;
  }

  get needsDescriptor(): boolean {
    const { source, isInMemory } = this.access.file;
    return source.descriptor !== undefined && !isInMemory;
  }

  /** Whether any of its bytes can be had without waiting. */
  get readsWithoutWaiting(): boolean {
    return this.sharesDescriptor || this.access.file.isInMemory;
  }

  chunk(leaf: Leaf): ChunkReader {
    return (this.readers[leaf.index] ??= new ChunkReader(this.access, this.index, leaf, true));
  }

  /** Whether part of the chunk has been fetched already, such as its dictionary for a filter. */
  holdsBytesOf(leaf: Leaf): boolean {
    return this.readers[leaf.index]?.holdsBytes ?? false;
  }

  /** Whether the chunk at this place among `chunks` takes a ChunkReader. */
  needsReader(chunks: Chunk.ChunkTable, place: number, isPartial: boolean): boolean {
    const isCheapFromStart = this.readsWithoutWaiting && chunks[place * Chunk.FIELDS + Chunk.COST] < SMALL_CHUNK;
    return chunks[place * Chunk.FIELDS + Chunk.IS_INDIRECT] !== 0 || (isPartial && !isCheapFromStart);
  }

  columns(parts: readonly LeafPart[]): GroupColumns {
    const { access, index } = this;
    keepEmptySpecimen(GroupReader, access, index);
    const stored = access.file.meta.rowGroups[index].columns;
    const chunks = new Float64Array(parts.length * Chunk.FIELDS);
    const extent = { rows: this.rows, fileEnd: this.fileEnd };
    const columns = { parts, chunks, cost: 0, leastCost: 0, largestCost: 0 };
    keepEmptySpecimen(TaskLoader, this, columns, [0, 0], { from: 0, to: 0, count: 0 });
    let at = 0;
    for (const { leaf } of parts) {
      try {
        const chunk = pickedChunk(stored, leaf.index, SMALL_CHUNK) ?? readableChunk(access, index, leaf, true);
        Chunk.describeChunk(chunks, at, chunk, leaf, extent, access.limits);
      } catch (error) {
        throw located(error, { file: access.file.name, rowGroup: index, column: leaf.name });
      }
      columns.cost += chunks[at + Chunk.COST] + chunks[at + Chunk.GROWTH];
      columns.largestCost = Math.max(columns.largestCost, chunks[at + Chunk.COST]);
      columns.leastCost += Math.max(LEAST_BYTES_PER_COLUMN, chunks[at + Chunk.PAGE_COST] / 2);
      at += Chunk.FIELDS;
    }
    return columns;
  }
}

/** One job's read of a row group. It fetches the bytes that the job is expected to need, and more if the job asks. */
export class TaskLoader {
  private readonly parts: readonly LeafPart[];
  private readonly task: GroupTask;
  /** By their place among `parts`: the chunks that are read in part, or are encrypted or in another file. */
  private readonly readers = new Map<number, ChunkReader>();
  private readonly earlier: (Promise<void> | undefined)[] = [];
  /** How much more than it asked for the decoder was last given of each chunk. */
  private readonly extraBytes = new Map<number, number>();
  private markEnded: (() => void) | undefined;

  /** The job reads the columns from `first` up to `end`. From `narrowsFrom` on, it may find that it needs fewer rows. */
  constructor(
    private readonly group: GroupReader,
    { parts, chunks }: GroupColumns,
    [first, end]: Range,
    selection: Selection,
    private readonly narrowsFrom = Infinity,
  ) {
    const { rows, fileEnd, firstRow, readsWithoutWaiting } = group;
    const { name: file, ownChecksums } = group.access.file;
    this.parts = parts.slice(first, end);
    chunks = chunks.slice(first * Chunk.FIELDS, end * Chunk.FIELDS);
    const hasHeaderChecksums = ownChecksums?.hasHeaderChecksums;
    this.task = {
      file,
      rowGroup: group.index,
      firstRow,
      rows,
      fileEnd,
      hasHeaderChecksums,
      selection,
      chunks,
      chunkReads: new Map(),
      bytes: [],
    };
    let ended: Promise<void> | undefined;
    for (let i = 0; i < this.parts.length && selection.count > 0; i++) {
      const { leaf } = this.parts[i];
      const isPartial = selection.count < rows || (i >= narrowsFrom && leaf.maxRep > 0);
      if (!group.needsReader(chunks, i, isPartial) && (readsWithoutWaiting || !group.holdsBytesOf(leaf))) continue;
      const reader = group.chunk(leaf);
      this.readers.set(i, reader);
      this.earlier[i] = reader.lastRead;
      reader.lastRead = ended ??= new Promise((resolve) => (this.markEnded = resolve));
    }
  }

  async prepare(): Promise<GroupTask> {
    const { group, task } = this;
    const { file, fetcher } = group.access;
    if (task.selection.count === 0) return task;
    // These entries are made before anything is fetched, so that `sharedRanges` leaves their chunks out.
    for (const i of this.readers.keys()) task.chunkReads.set(i, { runs: [], fileEnd: task.fileEnd });
    const own = [...this.readers].map(([i, reader]) =>
      this.prepareChunk(i, reader).catch((error) => Promise.reject(reader.located(error))),
    );
    const ranges = group.sharesDescriptor ? [] : mergeRanges(sharedRanges(task, this.parts, 0, Infinity));
    const shared = ranges.map((range) =>
      fetcher.segments(range).catch((error) => Promise.reject(this.located(error, range))),
    );
    const [fetched] = await Promise.all([Promise.all(shared), Promise.all(own)]);
    task.bytes = group.sharesDescriptor ? file.source.descriptor!() : fetched.flat();
    return task;
  }

  private async prepareChunk(place: number, reader: ChunkReader): Promise<void> {
    const { group, task } = this;
    const { sharesDescriptor, skipsRows } = group;
    const plan = { sharesDescriptor, skipsRows, mayNarrow: place >= this.narrowsFrom, earlier: this.earlier[place] };
    task.chunkReads.set(place, await reader.prepare(task, plan));
  }

  /** Fetches a range that the decoder lacked, and some bytes after it, into the task. */
  async fetchMore(place: number, needed: Range): Promise<void> {
    const { task } = this;
    const access = task.chunkReads.get(place);
    const extra = (this.extraBytes.get(place) ?? SPARE_BYTES / 4) * 4;
    this.extraBytes.set(place, extra);
    const had = access?.segments ?? (task.bytes as Segment[]);
    const inside: Range = [needed[0], Math.min(needed[1] + extra, task.chunks[place * Chunk.FIELDS + Chunk.END])];
    // What follows the chunk is another column's, unless the chunk's size proves to be too small.
    const wanted = gapsIn(had, inside).length > 0 ? inside : needed;
    try {
      if (access) {
        const ranges = had.map(({ offset, bytes }): Range => [offset, offset + bytes.length]);
        access.segments = await this.readers.get(place)!.hold(mergeRanges([...ranges, wanted]));
      } else {
        const fetched = await Promise.all(gapsIn(had, wanted).map((gap) => this.group.access.fetcher.segments(gap)));
        task.bytes = [...(task.bytes as Segment[]), ...fetched.flat()].sort((a, b) => a.offset - b.offset);
      }
    } catch (error) {
      throw this.located(error, needed);
    }
  }

  /**
   * Set where a thread reads through the file's descriptor. The caller must then check that the file was not rewritten
   * meanwhile.
   */
  get sharedSource(): Source | undefined {
    return this.group.sharesDescriptor ? this.group.access.file.source : undefined;
  }

  /** Records where the job stopped in each chunk. */
  advance(progress: ReadonlyMap<number, ChunkProgress>): void {
    for (const [place, own] of progress) this.readers.get(place)!.advance(own);
  }

  /** Lets later reads of the same chunks go on. */
  end(): void {
    if (typeof this.task.bytes !== 'number') releaseSegments(this.task.bytes);
    this.markEnded?.();
  }

  private located(error: unknown, [start]: Range): Error {
    const { file, rowGroup, chunks } = this.task;
    const part = this.parts.find((_, i) => chunks[i * Chunk.FIELDS + Chunk.END] > start);
    return located(error, { file, rowGroup, column: part?.leaf.name });
  }
}
