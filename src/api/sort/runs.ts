// Sorted runs in a temporary file, and their merge.
//
// The first row of each block is a fence, whose keys stay in memory. Sorted, the fences cut the output into parts. A
// part's rows lie in the blocks whose fences it holds, and in the block of each run that was open where it starts. So
// each part is a small sort of its own, which any thread can do.

import { free } from '#host/memory';
import { lastingSpool } from '#host/streams';
import { sortColumnsOf, sortedIndices } from '../../compute/sort/sort-keys.js';
import type { Executor } from '../../exec/executor.js';
import { withShared } from '../../exec/job.js';
import { mapOrdered } from '../../exec/ordered.js';
import { own, release } from '../../vector/ownership.js';
import { unpackVector } from '../../vector/packed.js';
import type { Vector } from '../../vector/vector.js';
import { type Blocks, blocksOf } from './blocks.js';
import { type MergeInput, mergeJob, type SortSettings, sortRunJob } from './jobs.js';

interface Run {
  blocks: { offset: number; size: number }[];
  fences: Vector[];
}

/** One block of each run is read again for every part, so no more runs are merged at once than keep those below this. */
const OPEN_BYTES = 2 ** 24;
const MOST_RUNS = 128;
/** The least that a part reads for the first time, in bytes, and in blocks for each run. */
const PART_BYTES = 2 ** 22;
const BLOCKS_PER_RUN = 1.5;
/** Parts that are merged while the caller uses an earlier one. */
const PARTS_AHEAD = 2;

export class RunFile {
  private spool = lastingSpool();
  private runs: Run[] = [];

  constructor(
    private readonly settings: SortSettings,
    private readonly executor: Executor,
    /** About how much the sort may hold. */
    private readonly memory: number,
  ) {}

  /** Makes the blocks of a run, of the first `limit` rows in order. */
  sortRun(chunks: Vector[], limit: number, cost: number): Promise<Blocks[]> {
    return this.executor.run(withShared(sortRunJob, this.settings), { type: this.settings.type, chunks, limit }, cost);
  }

  addRun(parts: readonly Blocks[]): void {
    const run: Run = { blocks: [], fences: [] };
    for (const blocks of parts) this.append(this.spool, run, blocks);
    this.runs.push(run);
  }

  private append(spool: RunFile['spool'], run: Run, { bytes, sizes, fences }: Blocks): void {
    let offset = spool.size;
    spool.append(bytes);
    free([bytes.buffer]);
    for (const size of sizes) {
      run.blocks.push({ offset, size });
      offset += size;
    }
    for (const packed of fences) run.fences.push(unpackVector(this.settings.keyType, packed));
  }

  /** All the rows in order. The caller owns each vector that shares nothing with another. */
  async *merged(): AsyncGenerator<Vector> {
    for (;;) {
      const blockBytes = this.spool.size / this.runs.reduce((total, run) => total + run.blocks.length, 0);
      const most = Math.max(4, Math.min(MOST_RUNS, Math.floor(Math.min(OPEN_BYTES, this.memory) / blockBytes)));
      if (this.runs.length <= most) return yield* this.merge(this.runs);
      await this.mergeInGroups(Math.ceil(this.runs.length / Math.ceil(this.runs.length / most)));
    }
  }

  /** Makes fewer and longer runs, in a new file. */
  private async mergeInGroups(size: number): Promise<void> {
    let spare = lastingSpool();
    try {
      const longer: Run[] = [];
      for (let first = 0; first < this.runs.length; first += size) {
        const run: Run = { blocks: [], fences: [] };
        for await (const rows of this.merge(this.runs.slice(first, first + size))) {
          this.append(spare, run, await blocksOf(this.settings, rows));
          release(rows);
        }
        longer.push(run);
      }
      [this.spool, spare, this.runs] = [spare, this.spool, longer];
    } finally {
      spare.close();
    }
  }

  private async *merge(runs: readonly Run[]): AsyncGenerator<Vector> {
    const job = withShared(mergeJob, this.settings);
    const costOf = ({ blocks }: MergeInput): number => blocks.reduce((total, { size }) => total + size, 0);
    const parts = mapOrdered(this.parts(runs), (part) => this.executor.run(job, part, costOf(part)), {
      budget: () => PARTS_AHEAD,
    });
    for await (const vectors of parts) yield* vectors.length === 1 ? vectors.map(own) : vectors;
  }

  private *parts(runs: readonly Run[]): Generator<MergeInput> {
    const { keyType, fields } = this.settings;
    const blocks = runs.flatMap((run, index) => run.blocks.map((block) => ({ ...block, run: index })));
    const fences = runs.flatMap((run) => run.fences);
    const order = sortedIndices(sortColumnsOf(keyType, fences, fields));
    const open = new Map<number, number>();
    for (let start = 0, end = 0; start < order.length; start = end) {
      const needed = [...open.values()];
      const isShort = (bytes: number): boolean =>
        bytes < Math.min(PART_BYTES, this.memory) || end - start < runs.length * BLOCKS_PER_RUN;
      for (let bytes = 0; end < order.length && isShort(bytes); end++) {
        needed.push(order[end]);
        open.set(blocks[order[end]].run, order[end]);
        bytes += blocks[order[end]].size;
      }
      const isLast = end === order.length;
      if (!isLast) needed.push(order[end]);
      needed.sort((a, b) => a - b);
      yield {
        blocks: needed.map((block) => this.spool.range(blocks[block].offset, blocks[block].size)),
        from: needed.indexOf(order[start]),
        to: isLast ? undefined : needed.indexOf(order[end]),
      };
    }
  }

  /** No job may be reading the file. */
  close(): void {
    this.spool.close();
  }
}
