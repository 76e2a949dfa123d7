// Sorts a stream of rows: in memory while they fit, and else through runs in a temporary file. Every sort of a read, a
// conversion or a write goes through here.
import { free } from '#host/memory';
import { hasTemporaryFiles } from '#host/streams';
import { workerLimit } from '#host/threads';
import { InlayError, throwIfAborted } from '../../base/errors.js';
import { sizeText } from '../../base/wording.js';
import type { SortField } from '../../compute/sort/order-by.js';
import { PART_ROWS } from '../../compute/sort/permute.js';
import { sortColumnsOf, sortedIndices } from '../../compute/sort/sort-keys.js';
import { takeBatches } from '../../compute/sort/take.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import { Executor, type ThreadOptions } from '../../exec/executor.js';
import { narrowed } from '../../schema/paths.js';
import type { StructType } from '../../schema/types.js';
import { type Batch, partOfBatch } from '../../vector/batch.js';
import { release } from '../../vector/ownership.js';
import { sizeOfVector } from '../../vector/packed.js';
import { sliceVector } from '../../vector/reshape.js';
import type { Vector } from '../../vector/vector.js';
import type { Blocks } from './blocks.js';
import { findOrder, reorder } from './in-memory.js';
import type { RunFile } from './runs.js';

export interface SortOptions extends ThreadOptions {
  /** These count the rows in order. */
  offset?: number;
  limit?: number;
  /** The most bytes to hold, where that is less than the default. */
  memory?: number;
  /** All the rows are in memory before the sort, or will be after it, so a temporary file would save little. */
  isInMemory?: boolean;
  /** The rows that will come, where that is known. A sort that cannot fit then never fills its memory first. */
  totalRows?: number;
}

const STREAM_BYTES = 192 * 2 ** 20;
/** For rows that are in memory anyway, and where there are no temporary files. */
const WHOLE_BYTES = 2 ** 30;
const RUN_BYTES = 24 * 2 ** 20;
/** What the kernel needs for each row. */
const ROW_BYTES = 24;
/** Each thread keeps the memory that its largest job took, so only a few sort. */
const MOST_THREADS = 3;
const RUNS_UNDER_WAY = 2;
/** Under a limit, the rows that cannot win are dropped once there are this many. */
const SPARE_ROWS = 2 ** 14;

export const sortingJobs = (jobs: number | undefined): number => Math.min(workerLimit(jobs) + 1, MOST_THREADS);

const weightOf = (rows: Vector): number => sizeOfVector(rows) + rows.length * ROW_BYTES;

/** Call `add` for each batch, one at a time, then `sorted`; and `close` in any case. */
export class Sorter {
  private held: Batch[] = [];
  private heldRows = 0;
  private weight = 0;
  private isSecret = false;
  private readonly memory: number;
  /** The rows that the offset and the limit span. */
  private readonly wanted: number;
  private readonly executor: Executor;
  private spill: RunFile | undefined;
  private readonly underWay: Promise<Blocks[]>[] = [];
  private unsortedRuns = 0;
  private isClosed = false;

  constructor(
    private readonly type: StructType,
    private readonly fields: readonly SortField[],
    private readonly options: SortOptions,
  ) {
    const { offset = 0, limit = Infinity, memory = Infinity, isInMemory, jobs, signal } = options;
    this.wanted = offset + limit;
    this.memory = Math.min(memory, isInMemory || !hasTemporaryFiles ? WHOLE_BYTES : STREAM_BYTES);
    this.executor = new Executor({ jobs: sortingJobs(jobs), signal });
    // Only the memory that is allocated after a first `free` is kept for reuse, as the sorted rows need it to be.
    free([]);
  }

  /** It frees a batch that owns its buffers, once it has no more use for it. */
  async add(batch: Batch): Promise<void> {
    if (batch.vector.length === 0) return;
    this.isSecret ||= batch.isSecret === true;
    this.hold(batch);
    const spare = this.heldRows - this.wanted;
    const isFull = this.weight > this.memory;
    if (spare >= Math.max(this.wanted, isFull ? 0 : SPARE_ROWS)) this.keepBest();
    if (this.spill || this.weight > this.memory || this.willOverflow()) await this.spillRuns(false);
  }

  private willOverflow(): boolean {
    const { totalRows = 0 } = this.options;
    const rows = Math.min(totalRows, this.wanted);
    return hasTemporaryFiles && this.weight > RUN_BYTES / 2 && (this.weight / this.heldRows) * rows > this.memory;
  }

  private hold(batch: Batch): void {
    this.held.push(batch);
    this.heldRows += batch.vector.length;
    this.weight += weightOf(batch.vector);
  }

  private takeHeld(): Batch[] {
    this.heldRows = this.weight = 0;
    return this.held.splice(0);
  }

  private keysOf(batches: readonly Batch[]) {
    return sortColumnsOf(
      this.type,
      batches.map(({ vector }) => vector),
      this.fields,
    );
  }

  /** The winners forget their origins, which would otherwise keep a trace of every batch. */
  private keepBest(): void {
    const batches = this.takeHeld();
    const best = takeBatches(this.type, batches, sortedIndices(this.keysOf(batches), this.wanted));
    for (const { vector } of best) this.hold({ vector, isSecret: this.isSecret });
    if (best.length === 1) for (const { vector } of batches) release(vector, best[0].vector);
  }

  private async startSpill(): Promise<RunFile> {
    const { type, fields, memory } = this;
    if (!hasTemporaryFiles) {
      const advice = 'give a limit, or take fewer rows or columns';
      const reason = `the rows to sort take over ${sizeText(memory)}, and there are no temporary files here; ${advice}`;
      throw new InlayError('limit', reason);
    }
    const keyType = narrowed(
      type,
      fields.map(({ path }) => path),
    );
    const settings = { type, keyType, fields, secret: crypto.getRandomValues(new Uint8Array(16)) };
    const { RunFile } = await import('./runs.js');
    this.checkOpen();
    return (this.spill = new RunFile(settings, this.executor, memory));
  }

  /** Takes about `weight` of the rows that are held, from their start. */
  private nextRun(weight: number): Vector[] {
    const run: Vector[] = [];
    for (let left = weight; left > 0 && this.held.length > 0; ) {
      let { vector } = this.held[0];
      const own = weightOf(vector);
      if (own > 2 * weight && vector.length > 1) {
        const cut = Math.min(Math.ceil((vector.length * left) / own), vector.length - 1);
        this.held[0] = { vector: sliceVector(this.type, vector, cut, vector.length) };
        vector = sliceVector(this.type, vector, 0, cut);
        this.weight += weightOf(this.held[0].vector);
        left = 0;
      } else this.held.shift();
      run.push(vector);
      this.heldRows -= vector.length;
      this.weight -= own;
      left -= own;
    }
    return run;
  }

  private async spillRuns(isLast: boolean): Promise<void> {
    const file = this.spill ?? (await this.startSpill());
    const runBytes = Math.min(RUN_BYTES, this.memory);
    while (this.held.length > 0 && (isLast || this.weight >= runBytes)) {
      const chunks = this.nextRun(runBytes);
      // A worker takes this run unless it has one already, so that this thread can gather the next meanwhile.
      this.executor.setCallerBusy(this.unsortedRuns++ === 0);
      const run = file.sortRun(chunks, this.wanted, runBytes).finally(() => {
        this.unsortedRuns--;
        for (const chunk of chunks) release(chunk);
      });
      this.executor.setCallerBusy(false);
      run.catch(() => {});
      this.underWay.push(run);
      while (this.underWay.length >= RUNS_UNDER_WAY) await this.saveRun(file);
    }
    while (isLast && this.underWay.length > 0) await this.saveRun(file);
  }

  private async saveRun(file: RunFile): Promise<void> {
    const blocks = await this.underWay.shift()!;
    this.checkOpen();
    file.addRun(blocks);
  }

  private checkOpen(): void {
    throwIfAborted(this.options.signal);
    if (this.isClosed) throw new InlayError('aborted', 'the sort was ended');
  }

  /** The rows that the offset and the limit leave. */
  async *sorted(): AsyncGenerator<Batch> {
    const { offset = 0 } = this.options;
    let before = 0;
    for await (const batch of this.spill ? this.merged() : await this.sortedInMemory()) {
      const { length } = batch.vector;
      const end = Math.min(length, this.wanted - before);
      const step = this.spill || this.options.isInMemory ? length : PART_ROWS;
      for (let start = Math.max(0, offset - before); start < end; start += step) {
        await yieldToEventLoop();
        this.checkOpen();
        const [from, to] = [start, Math.min(start + step, end)];
        yield partOfBatch(batch, sliceVector(this.type, batch.vector, from, to), (slot) => from + slot);
      }
      if ((before += length) >= this.wanted) return;
    }
  }

  private async *merged(): AsyncGenerator<Batch> {
    await this.spillRuns(true);
    for await (const vector of this.spill!.merged()) yield { vector, isSecret: this.isSecret };
  }

  private async sortedInMemory(): Promise<Batch[]> {
    this.executor.expect(this.weight);
    const batches = this.takeHeld();
    const places = await findOrder(this.keysOf(batches), this.executor);
    return places ? reorder(this.type, batches, places, this.executor) : batches;
  }

  /** Stops the work under way and gives up the temporary file. It may be called more than once. */
  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    this.held = [];
    await this.executor.close();
    this.spill?.close();
  }
}

/** The batches in order. */
export async function* sortBatches(
  type: StructType,
  fields: readonly SortField[],
  batches: AsyncIterable<Batch>,
  options: SortOptions,
): AsyncGenerator<Batch> {
  const sorter = new Sorter(type, fields, options);
  try {
    for await (const batch of batches) await sorter.add(batch);
    yield* sorter.sorted();
  } finally {
    await sorter.close();
  }
}
