// Writes one file: cuts vectors into row groups, has threads encode them, and hands the bytes to a sink in order.
import type { Sink } from '../../io/store.js';
import { atOuterSlot } from '../../table/relocate.js';
import type { Vector } from '../../table/vector.js';
import { Scheduler } from '../../threads/scheduler.js';
import { FileAssembler } from '../../write/assembler.js';
import type { EncodedChunk } from '../../write/chunk.js';
import type { FilePlan } from '../../write/plan.js';
import { RowGroupCutter, type RowGroupData } from '../../write/row-groups.js';
import type { ChunkSettings } from '../../write/settings.js';
import { SortCheck } from '../../write/sort-check.js';
import { keyValuesFor, settingsFor } from './carried.js';
import { encodeJob } from './job.js';
import type { WriteResult } from './options.js';
import type { Output, OutputOptions } from './output.js';

/** Small chunks share a job, up to about this many bytes. */
const JOB_BYTES = 2 ** 19;
/** What a chunk costs apart from its values, as if in bytes. */
const CHUNK_COST = 4096;
/** More rows are taken while the groups that are not yet written hold less than this. */
const BYTES_UNDER_WAY = 2 ** 24;

export class FileWriter implements Output {
  private readonly assembler: FileAssembler;
  private readonly cutter: RowGroupCutter;
  private readonly sortCheck: SortCheck;
  private readonly scheduler: Scheduler;
  /** Each settles when its group has reached the sink, which is after all before it. */
  private readonly underWay: { cost: number; written: Promise<void> }[] = [];
  private settings: ChunkSettings[] | undefined;
  private lastWritten = Promise.resolve();

  constructor(
    private readonly sink: Sink,
    private readonly plan: FilePlan,
    private readonly options: OutputOptions,
  ) {
    this.assembler = new FileAssembler(plan);
    this.cutter = new RowGroupCutter(plan);
    this.sortCheck = new SortCheck(plan);
    this.scheduler = new Scheduler(options);
  }

  async add(rows: Vector): Promise<void> {
    this.settings ??= await settingsFor(this.plan);
    this.sortCheck.add(rows);
    for (const group of this.cutter.add(rows)) {
      this.start(group);
      // Rows that are in memory anyway cost nothing to hold, so threads need not wait for the sink.
      const kept = this.options.isInMemory ? 1 : 0;
      while (this.underWay.length > kept && this.costUnderWay() > BYTES_UNDER_WAY) await this.underWay[0].written;
    }
    this.scheduler.expect(this.cutter.held.size);
  }

  private costUnderWay(): number {
    return this.underWay.reduce((total, { cost }) => total + cost, 0);
  }

  drain(): Promise<void> {
    return this.lastWritten;
  }

  /** Ends the row group early, which frees the rows that it holds. */
  flush(): Promise<void> {
    const group = this.cutter.flush();
    if (group) this.start(group);
    return this.drain();
  }

  private start(group: RowGroupData): void {
    const { numRows } = group;
    const encoded = this.encode(group);
    // The first failure in the file's order is the one reported, whichever thread meets its own first.
    encoded.catch(() => {});
    const written = this.lastWritten.then(async () => {
      await this.sink.write(this.assembler.addRowGroup(numRows, await encoded));
      this.report();
      this.underWay.shift();
    });
    written.catch(() => {});
    this.lastWritten = written;
    this.underWay.push({ cost: group.size + 4 * CHUNK_COST * group.sizes.length, written });
  }

  private encode({ vectors, sizes, firstRow }: RowGroupData): Promise<EncodedChunk[]> {
    const { leaves, type } = this.plan;
    const jobs: { leaves: number[]; cost: number; chunks?: Promise<EncodedChunk[]> }[] = [];
    for (const [leaf, size] of sizes.entries()) {
      if (leaf === 0 || jobs.at(-1)!.cost + size > JOB_BYTES) jobs.push({ leaves: [], cost: 0 });
      jobs.at(-1)!.leaves.push(leaf);
      jobs.at(-1)!.cost += size + CHUNK_COST;
    }
    // Largest first, so that threads end together.
    for (const job of jobs.toSorted((a, b) => b.cost - a.cost)) {
      const tasks = job.leaves.map((index) => {
        const field = leaves[index].steps[0].child;
        const columns = vectors.map((rows) => rows.children[field]);
        return {
          leaf: leaves[index],
          settings: this.settings![index],
          type: type.fields[field].type,
          vectors: columns,
        };
      });
      job.chunks = this.scheduler.run(encodeJob, { tasks }, job.cost);
    }
    return inOrder(
      jobs.map((job) => job.chunks!),
      firstRow,
    );
  }

  private report(): void {
    const { numRows: rows, size: bytes } = this.assembler;
    const { onProgress, totalRows } = this.options;
    onProgress?.(totalRows === undefined ? { rows, bytes } : { rows, totalRows, bytes });
  }

  async close(): Promise<WriteResult> {
    await this.flush();
    const keyValues = await keyValuesFor(this.plan, this.assembler.numRows, this.options.keyValues);
    await this.sink.write(this.assembler.finish(keyValues));
    this.report();
    await this.sink.commit();
    return { rows: this.assembler.numRows, bytes: this.assembler.size };
  }

  async stop(): Promise<void> {
    await this.scheduler.close();
  }
}

/** Apart from `encode`, so that waiting for the chunks does not keep the group's vectors alive. */
async function inOrder(jobs: Promise<EncodedChunk[]>[], firstRow: number): Promise<EncodedChunk[]> {
  return (await Promise.allSettled(jobs)).flatMap((result) => {
    if (result.status === 'rejected') throw atOuterSlot(result.reason, (slot) => firstRow + slot);
    return result.value;
  });
}
