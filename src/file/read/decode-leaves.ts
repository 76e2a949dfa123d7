// Decodes some columns of some row groups, on any thread. A task holds all that this needs, as plain data. Decryption
// before a chunk is decoded, and Spark's calendar after it, are steps here, so no caller has to remember them.

import { allocateUnset } from '#host/bytes';
import { readDescriptor } from '#host/files';
import { InlayError, located } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { keepEmptySpecimen } from '../../base/v8-tuning.js';
import { isTurnDue, yieldToEventLoop } from '../../exec/event-loop.js';
import { heap } from '../../kernel/memory.js';
import { CODEC_NAMES, type Decompress } from '../../parquet/codec/codec.js';
import { loadDecompressor } from '../../parquet/codec/load.js';
import type { LeafPart } from '../../parquet/decode/assemble.js';
import * as Chunk from '../../parquet/decode/chunk-table.js';
import type {
  ChunkProgress,
  ChunkTask,
  DecodedLeaf,
  EncryptedChunk,
  PageRun,
} from '../../parquet/decode/chunk-task.js';
import { decodeChunks } from '../../parquet/decode/decode-chunk.js';
import type { KernelValues } from '../../parquet/decode/kernel-values.js';
import { type CopyBytes, copierOf, MissingBytes, type PageSource } from '../../parquet/decode/page-bytes.js';
import { joinedRuns } from '../../parquet/decode/page-runs.js';
import type { Range, Segment } from '../../parquet/decode/segments.js';
import type { Selection } from '../../parquet/decode/selection.js';
import type { CalendarRule } from '../../parquet/decode/spark-calendar.js';
import { loadRareDecoders } from '../../parquet/encoding/decode/index.js';
import { VectorOverflow } from '../../vector/scratch.js';
import type { Vector } from '../../vector/vector.js';

/** What holds for every row group of a task. */
export interface DecodeSettings {
  checksums: boolean;
  limits: Limits;
  calendar?: CalendarRule;
}

/** How to read a chunk that is read in part, is encrypted, or lies in another file. */
export interface ChunkRead {
  /** The pages that may hold the selection. */
  runs: PageRun[];
  /** Its own bytes, unless it is read through the descriptor. */
  segments?: Segment[];
  /** Where the pages of its file end. */
  fileEnd: number;
  encrypted?: EncryptedChunk;
}

/** One row group's share of a task. */
export interface GroupTask extends Chunk.GroupExtent {
  file: string;
  rowGroup: number;
  /** The rows of the file before the group. */
  firstRow: number;
  /** Whether every page header is known to hold a checksum of itself. */
  hasHeaderChecksums: boolean | undefined;
  selection: Selection;
  /** These two have an entry for each leaf of the task, in order. */
  chunks: Chunk.ChunkTable;
  chunkReads: Map<number, ChunkRead>;
  /** An open file, which the thread reads straight into kernel memory; or the bytes that were fetched. */
  bytes: number | Segment[];
}

/** Bytes that the decoder asked for and the task did not have. `group` and `leaf` count within the task. */
export interface MissingRange {
  group: number;
  leaf: number;
  range: Range;
}

export class NeedsBytes {
  constructor(readonly missingRanges: MissingRange[]) {}
}

/** Chunks that cost less than this are read together with their neighbours. */
export const SMALL_CHUNK = 48 * 2 ** 10;
/** Some writers repeat a chunk's metadata after its pages. */
const WIDEST_GAP = 2 ** 12;

/**
 * The byte ranges of the chunks from `first` on that have no `ChunkRead` and cost less than `most`. Neighbouring ranges
 * are joined.
 */
export function sharedRanges(
  { chunks, chunkReads }: GroupTask,
  parts: readonly LeafPart[],
  first: number,
  most: number,
): Range[] {
  const ranges: [number, number][] = [];
  let previous = Number.NaN;
  for (let i = 0; i < parts.length; i++) {
    const at = (first + i) * Chunk.FIELDS;
    if (chunkReads.has(first + i) || chunks[at + Chunk.COST] >= most) continue;
    const gap = parts[i].leaf.index === previous + 1 ? chunks[at + Chunk.START] - ranges.at(-1)![1] : -1;
    if (gap >= 0 && gap <= WIDEST_GAP) ranges.at(-1)![1] = chunks[at + Chunk.END];
    else ranges.push([chunks[at + Chunk.START], chunks[at + Chunk.END]]);
    previous = parts[i].leaf.index;
  }
  return ranges;
}

/**
 * Runs of small chunks are read into one reused block, since fresh memory costs more than the read does. That is safe
 * because a thread runs one job at a time.
 */
const BLOCK_BYTES = 2 ** 22;
let block: Uint8Array | undefined;
let blockUsed = 0;

function roomForRun(size: number): Uint8Array {
  if (blockUsed + size > BLOCK_BYTES) return allocateUnset(size);
  return (block ??= allocateUnset(BLOCK_BYTES)).subarray(blockUsed, (blockUsed += size));
}

/** A system call for each small chunk would cost more than its values, so those are read in runs. */
function descriptorCopier(descriptor: number, runs: Range[]): CopyBytes {
  let held: Segment | undefined;
  return (offset, length, target) => {
    if (!held || offset < held.offset || offset >= held.offset + held.bytes.length) {
      const run = runs.find(([start, end]) => start === offset && end > offset + length);
      held = run && { offset, bytes: roomForRun(run[1] - offset) };
      if (held) readDescriptor(descriptor, offset, held.bytes.length, held.bytes, 0);
    }
    const part = held?.bytes.subarray(offset - held.offset, offset - held.offset + length);
    if (part) heap.set(part, target);
    const copied = part?.length ?? 0;
    readDescriptor(descriptor, offset + copied, length - copied, heap, target + copied);
    return length;
  };
}

// These are kept, since importing a module again costs as much as decoding a page.
let decrypting: typeof import('../../parquet/crypto/decrypt-pages.js') | undefined;
let calendars: typeof import('../../parquet/decode/spark-calendar.js') | undefined;
const decompressors: (Decompress | undefined)[] = [];

export async function decryptedPages(
  chunk: EncryptedChunk,
  runs: PageRun[],
  segments: Segment[] = [],
): Promise<PageSource> {
  decrypting ??= await import('../../parquet/crypto/decrypt-pages.js');
  return decrypting.decryptedPages(chunk, runs, segments);
}

/** Only the pages can be trusted to tell which encodings they use, so the rare decoders load when one is met. */
export function decodeTasks(tasks: ChunkTask[]): DecodedLeaf | Promise<DecodedLeaf> {
  try {
    return decodeChunks(tasks);
  } catch (error) {
    if (!(error instanceof InlayError && error.code === 'unsupported')) throw error;
    return loadRareDecoders().then(() => decodeChunks(tasks));
  }
}

/** One group, ready to give a task for each leaf. */
class GroupChunks {
  readonly place: { file: string; rowGroup: number };
  private readonly copy: CopyBytes;

  constructor(
    readonly group: GroupTask,
    private readonly selection: Selection,
    smallRuns: () => Range[],
  ) {
    const { file, rowGroup, bytes } = group;
    this.place = { file, rowGroup };
    this.copy = typeof bytes === 'number' ? descriptorCopier(bytes, smallRuns()) : copierOf(bytes);
  }

  taskFor(
    { leaf, firstStep }: LeafPart,
    index: number,
    { checksums, limits }: DecodeSettings,
    inKernel?: KernelValues,
  ): ChunkTask {
    const { selection, place } = this;
    const { chunks, rows, fileEnd, hasHeaderChecksums } = this.group;
    const read = this.group.chunkReads.get(index);
    const at = index * Chunk.FIELDS;
    const range: Range = [chunks[at + Chunk.START], chunks[at + Chunk.END]];
    const entries = chunks[at + Chunk.ENTRIES];
    const share = selection.count === rows ? 1 : (selection.count / rows) * 1.1;
    return {
      leaf,
      place,
      copy: read?.segments ? copierOf(read.segments) : this.copy,
      decompress: decompressors[chunks[at + Chunk.CODEC]],
      pageSource: undefined,
      range,
      entries,
      rows,
      fileEnd: read?.fileEnd ?? fileEnd,
      runs: read
        ? joinedRuns(read.runs, selection)
        : [{ start: { offset: range[0], page: 0, row: 0, entries: 0 }, end: range[1], endRow: rows }],
      selection,
      firstStep,
      expected: {
        rows: selection.count,
        entries: leaf.maxRep === 0 ? selection.count : entries * share,
        text: chunks[at + Chunk.TEXT_BYTES] * share,
      },
      inKernel,
      mayKeepDictionary: chunks[at + Chunk.DICTIONARY_PAGES] === Infinity,
      checksums,
      hasHeaderChecksums,
      limits,
    };
  }
}

async function loadCodecs(
  { chunks, file, rowGroup }: GroupTask,
  parts: readonly LeafPart[],
  first: number,
): Promise<void> {
  for (let i = 0; i < parts.length; i++) {
    const codec = chunks[(first + i) * Chunk.FIELDS + Chunk.CODEC];
    if (decompressors[codec] || CODEC_NAMES[codec] === 'none') continue;
    const place = { file, rowGroup, column: parts[i].leaf.name };
    decompressors[codec] = await loadDecompressor(CODEC_NAMES[codec]).catch((error) =>
      Promise.reject(located(error, place)),
    );
  }
}

/** Decodes the leaves of one task, in one or two stages. */
export class LeafDecoder {
  /**
   * Where decoding stopped, by the leaf's place in the task, for each chunk of the last row group that has a
   * `ChunkRead`.
   */
  readonly progress = new Map<number, ChunkProgress>();

  constructor(
    private readonly groups: readonly GroupTask[],
    private readonly settings: DecodeSettings,
  ) {}

  /**
   * The vectors of `parts`, which are the task's leaves from `first` on, with the selected rows of all groups in each.
   * It throws `NeedsBytes` or `VectorOverflow` where the caller has to fetch more, or ask for less.
   * With `inKernel`, the vectors can only be used through it.
   */
  async decode(
    parts: readonly LeafPart[],
    first: number,
    selections: readonly Selection[],
    inKernel?: KernelValues,
  ): Promise<Vector[]> {
    const { settings } = this;
    const sources: GroupChunks[] = [];
    keepEmptySpecimen(LeafDecoder, [], settings);
    blockUsed = 0;
    for (const [i, group] of this.groups.entries()) {
      if (selections[i].count === 0) continue;
      await loadCodecs(group, parts, first);
      keepEmptySpecimen(GroupChunks, group, selections[i], () => []);
      sources.push(new GroupChunks(group, selections[i], () => sharedRanges(group, parts, first, SMALL_CHUNK)));
    }
    if (settings.calendar) calendars ??= await import('../../parquet/decode/spark-calendar.js');
    const calendar = settings.calendar && calendars!.calendarOf(settings.calendar);
    const vectors: Vector[] = [];
    const missingRanges: MissingRange[] = [];
    for (const [i, part] of parts.entries()) {
      if (isTurnDue()) await yieldToEventLoop();
      const leaf = first + i;
      const isRebased = calendar?.covers(part.leaf);
      const tasks = sources.map((source) => source.taskFor(part, leaf, settings, isRebased ? undefined : inKernel));
      try {
        for (const [j, task] of tasks.entries()) {
          const read = sources[j].group.chunkReads.get(leaf);
          if (read?.encrypted) task.pageSource = await decryptedPages(read.encrypted, task.runs, read.segments);
        }
        const decoded = decodeTasks(tasks);
        const { parts: own, cursor, dictionaryEnd } = decoded instanceof Promise ? await decoded : decoded;
        if (isRebased) own.push(calendar!.rebase(part.leaf, own.pop()!));
        vectors.push(...own);
        const { group } = sources.at(-1)!;
        if (group === this.groups.at(-1) && group.chunkReads.has(leaf))
          this.progress.set(leaf, { cursor, dictionaryEnd });
      } catch (error) {
        if (!(error instanceof MissingBytes)) throw locatedInChunk(error, tasks[0]);
        const { group } = sources.find(({ place }) => place === error.place)!;
        missingRanges.push({ group: this.groups.indexOf(group), leaf, range: [error.start, error.end] });
      }
    }
    if (missingRanges.length > 0) throw new NeedsBytes(missingRanges);
    return vectors;
  }
}

function locatedInChunk(error: unknown, { place, leaf }: ChunkTask): unknown {
  return error instanceof VectorOverflow ? error : located(error, { ...place, column: leaf.name });
}
