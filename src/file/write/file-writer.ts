// Writes one file: cuts vectors into row groups, has threads encode them, and hands the bytes to a sink in order.

import { budget, free } from '#host/memory';
import { workerLimit } from '#host/threads';
import { threshold } from '../../base/test-mode.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import { Executor } from '../../exec/executor.js';
import type { Sink } from '../../io/store.js';
import type { EncryptedAssembler } from '../../parquet/crypto/assembler.js';
import { FileAssembler } from '../../parquet/encode/assembler.js';
import { countPages, type EncodedChunk } from '../../parquet/encode/chunk.js';
import type { FilePlan } from '../../parquet/encode/plan.js';
import { RowGroupCutter, type RowGroupData } from '../../parquet/encode/row-groups.js';
import type { EncodedPages } from '../../parquet/encode/serialize-pages.js';
import type { ChunkSettings } from '../../parquet/encode/settings.js';
import { SortCheck } from '../../parquet/encode/sort-check.js';
import { release } from '../../vector/ownership.js';
import { atOuterSlot } from '../../vector/relocate.js';
import type { Vector } from '../../vector/vector.js';
import { keyValuesFor, settingsFor, withDurationUnits } from './carried.js';
import { type EncodeJobState, type JobQueue, LEAST_SENT_BYTES, type Started, startJobs } from './group-jobs.js';
import type { WriteResult } from './options.js';
import type { FileOptions, Output } from './output.js';

/** More rows are taken while those that are not yet written cost less than this for each thread. */
const AHEAD_BYTES = budget(12 * 2 ** 20);
const LEAST_FREED_BYTES = threshold(2 ** 16);

export class FileWriter implements Output {
  private assembler: FileAssembler;
  private encrypted: EncryptedAssembler | undefined;
  private readonly cutter: RowGroupCutter;
  private readonly sortCheck: SortCheck;
  /** The cost of the jobs whose chunks have not reached the sink. */
  private costInHand = 0;
  private onWritten: (() => void) | undefined;
  private settings: ChunkSettings[] | undefined;
  /** For each leaf, no chunk has more distinct values than this. */
  private readonly mostDistinct: number[] = [];
  private groups = 0;
  private lastWritten = Promise.resolve();

  constructor(
    private readonly sink: Sink,
    private readonly plan: FilePlan,
    private readonly options: FileOptions,
    /** The files of a dataset share one. */
    private readonly executor: JobQueue = new Executor(options),
  ) {
    this.assembler = new FileAssembler(plan);
    this.cutter = new RowGroupCutter(plan);
    this.sortCheck = new SortCheck(plan);
    this.executor.expect((options.totalRows ?? 0) * plan.leaves.length * 4);
  }

  /** Loads what only some files need, before any byte is given out. */
  private async prepare(): Promise<ChunkSettings[]> {
    await yieldToEventLoop();
    const settings = await settingsFor(this.plan);
    const { encryption } = this.options;
    if (!encryption) return settings;
    const { EncryptedAssembler } = await import('../../parquet/crypto/assembler.js');
    this.assembler = this.encrypted = new EncryptedAssembler(this.plan, encryption, this.options.partitionBy);
    return this.encrypted.settingsFor(settings);
  }

  async add(rows: Vector): Promise<void> {
    this.settings ??= await this.prepare();
    this.sortCheck.add(rows);
    for (const group of this.cutter.add(rows)) {
      this.start(group);
      // Rows that are in memory anyway cost nothing to hold, so threads need not wait for the sink.
      const held = this.options.isInMemory ? group.size : 0;
      while (this.costInHand > held + AHEAD_BYTES * this.executor.threads)
        await Promise.race([this.lastWritten, new Promise<void>((resolve) => (this.onWritten = resolve))]);
    }
    const { size, sizes } = this.cutter.held;
    if (size >= sizes.length * LEAST_SENT_BYTES) this.executor.expect(size);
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
    const { numRows, firstRow, vectors } = group;
    const jobs = this.encode(group, this.groups++);
    const written = this.lastWritten.then(async () => {
      await this.writeGroup(jobs, numRows, firstRow);
      for (const rows of vectors) release(rows);
    });
    written.catch(() => {});
    this.lastWritten = written;
    for (const { cost } of jobs) this.costInHand += cost;
  }

  /** Chunks go out as soon as those before them have, so the disk works while the rest are encoded. */
  private async writeGroup(jobs: EncodeJobState[], numRows: number, firstRow: number): Promise<void> {
    let leaf = 0;
    while (jobs.length > 0) {
      // The first failure in the file's order is the one reported, whichever thread meets its own first.
      await jobs[0].done.catch((error) => Promise.reject(atOuterSlot(error, (slot) => firstRow + slot)));
      if (jobs[0].runs) await this.writeParts(jobs[0].result![0], jobs[0].runs);
      const waiting = jobs.findIndex((job, i) => !job.result || (job.runs && i > 0));
      const ready = jobs.splice(0, waiting < 0 ? jobs.length : waiting);
      const chunks = ready.flatMap((job) => job.result!);
      for (const { meta, distinctCount = meta.numValues - (meta.statistics?.nullCount ?? 0) } of chunks) {
        this.mostDistinct[leaf] = Math.max(this.mostDistinct[leaf] ?? 0, distinctCount);
        leaf++;
      }
      await this.sink.write(
        waiting < 0 ? this.assembler.addRowGroup(numRows, chunks) : this.assembler.addChunks(chunks),
      );
      this.freeWritten(chunks);
      for (const { cost } of ready) this.costInHand -= cost;
      this.onWritten?.();
    }
    this.report();
  }

  private async writeParts(chunk: EncodedChunk, runs: Started<EncodedPages>[]): Promise<void> {
    while (runs.length > 0) {
      await runs[0].done;
      const ready: EncodedPages[] = [];
      while (runs[0]?.result) ready.push(runs.shift()!.result!);
      for (const run of ready) countPages(chunk, run, chunk.parts!.shift()!.cuts);
      await this.sink.write(ready.flatMap(({ bytes }) => this.assembler.addPages(bytes)));
      this.freeWritten(ready);
    }
  }

  /** Left to the garbage collector, the pages of a large file would bring on full collections. */
  private freeWritten(written: { bytes: Uint8Array }[]): void {
    const large = written.filter(({ bytes }) => bytes.length > LEAST_FREED_BYTES);
    if (this.sink.keepsNoParts && large.length > 0) free(large.map(({ bytes }) => bytes.buffer));
  }

  private encode(group: RowGroupData, ordinal: number): EncodeJobState[] {
    const { leaves, type } = this.plan;
    const { settings, encrypted } = this;
    const tasks = leaves.map((leaf) => {
      const field = leaf.steps[0].child;
      return {
        leaf,
        settings: settings![leaf.index],
        encryption: encrypted?.encryptionOf(ordinal, leaf.index),
        type: type.fields[field].type,
        vectors: group.vectors.map((rows) => rows.children[field]),
      };
    });
    return startJobs(this.executor, workerLimit(this.options.jobs) + 1, tasks, group);
  }

  private report(): void {
    const { numRows: rows, size: bytes } = this.assembler;
    const { onProgress, totalRows } = this.options;
    onProgress?.(totalRows === undefined ? { rows, bytes } : { rows, totalRows, bytes });
  }

  async close(): Promise<WriteResult> {
    this.settings ??= await this.prepare();
    if (this.groups === 0) this.assembler.checkpoints?.omitArrowSchema();
    await this.flush();
    await yieldToEventLoop();
    const { plan, assembler, encrypted, options } = this;
    const keyValues = await keyValuesFor(plan, assembler, options.keyValues, this.mostDistinct);
    if (encrypted) {
      const open = await withDurationUnits(plan.type, encrypted.openKeyValues(keyValues, options.keyValues));
      await this.sink.write(await encrypted.finishEncrypted(open));
    } else await this.sink.write(assembler.finish(keyValues));
    this.report();
    await this.sink.commit();
    return { rows: this.assembler.numRows, bytes: this.assembler.size };
  }

  async stop(): Promise<void> {
    await this.executor.close();
  }
}
