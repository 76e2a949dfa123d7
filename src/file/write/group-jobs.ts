// Cuts the encoding of a row group into jobs that keep every thread busy, and starts them.

import { threshold } from '../../base/test-mode.js';
import { type Executor, LONG_JOB } from '../../exec/executor.js';
import type { ChunkPart, EncodedChunk } from '../../parquet/encode/chunk.js';
import type { RowGroupData } from '../../parquet/encode/row-groups.js';
import type { EncodedPages } from '../../parquet/encode/serialize-pages.js';
import type { Leaf } from '../../schema/columns.js';
import { isOwned } from '../../vector/ownership.js';
import { buffersOf, type Vector } from '../../vector/vector.js';
import { type EncodeTask, encodeJob, type PartRows, partJob } from './job.js';

/** Small chunks share a job, up to about this many bytes. */
const JOB_BYTES = 2 ** 19;
/** The fixed cost of encoding a chunk, in the same unit as its bytes. */
const CHUNK_COST = 4096;
/** What the objects of a chunk and of its job may take in memory. */
const CHUNK_OBJECT_BYTES = 2 ** 13;
/** A smaller chunk takes longer to send to a worker and back than to encode with a quick codec. */
export const LEAST_SENT_BYTES = 2 ** 13;
const QUICK_CODECS = ['none', 'snappy', 'lz4', 'lzo'];
/** How many times as long as a quick codec these take in a page, where gzip and brotli are JavaScript. */
const SLOWNESS_IN_PAGE: Record<string, number> = { zstd: 2, gzip: 12, brotli: 32 };
/** A job is heavy with more than this much of one thread's share of its row group. */
const HEAVY_SHARE = 0.5;
const PART_BYTES = 2 ** 19;
const LEAST_DIVIDED_BYTES = 4 * PART_BYTES;
/** Even with a quick codec, a larger chunk in one piece would keep the event loop waiting too long. */
const MOST_WHOLE_BYTES = Math.min(32 * PART_BYTES, LONG_JOB);
/** A smaller buffer is quicker to copy to a worker than to transfer. */
const LEAST_MOVED_BYTES = threshold(2 ** 15);

/** What a file's writer needs of an executor. */
export type JobQueue = Pick<Executor, 'threads' | 'expect' | 'run' | 'close'>;

/** A job that has started. */
export interface Started<Result> {
  done: Promise<void>;
  result: Result | undefined;
}

export interface EncodeJobState extends Started<EncodedChunk[]> {
  /** About the memory that it takes until its chunks are written. */
  cost: number;
  /** Where the job's one chunk was divided into parts, the job for each part. */
  runs?: Started<EncodedPages>[];
}

interface TaskBatch {
  tasks: EncodeTask[];
  cost: number;
  /** The buffers of its vectors that nothing else needs. */
  owned: ArrayBufferLike[];
}

/** Adds the buffers on the way from a struct of all columns down to one leaf. */
function addLeafBuffers(rows: Vector, { steps }: Leaf, found: Set<ArrayBufferLike>): void {
  let vector = rows;
  for (const { child } of steps) {
    for (const view of [vector.validity, vector.offsets]) if (view) found.add(view.buffer);
    vector = vector.children[child];
  }
  buffersOf(vector, found);
}

/** Gives each buffer of the owned rows to the job that needs it, unless several do, as with the offsets of a list. */
function shareOutBuffers(vectors: readonly Vector[], batches: TaskBatch[]): void {
  const users = new Map<ArrayBufferLike, TaskBatch | undefined>();
  const owned = vectors.filter(isOwned);
  for (const batch of batches) {
    const found = new Set<ArrayBufferLike>();
    for (const rows of owned) for (const { leaf } of batch.tasks) addLeafBuffers(rows, leaf, found);
    for (const buffer of found)
      if (buffer.byteLength > LEAST_MOVED_BYTES) users.set(buffer, users.has(buffer) ? undefined : batch);
  }
  for (const [buffer, batch] of users) batch?.owned.push(buffer);
}

/** There is a task for each leaf, and the jobs are in their order. */
export function startJobs(
  executor: JobQueue,
  threads: number,
  tasks: EncodeTask[],
  group: RowGroupData,
): EncodeJobState[] {
  const batches: TaskBatch[] = [];
  for (const task of tasks) {
    const size = group.sizes[task.leaf.index];
    if (batches.length === 0 || batches[batches.length - 1].cost + size > JOB_BYTES)
      batches.push({ tasks: [], cost: 0, owned: [] });
    const batch = batches[batches.length - 1];
    batch.tasks.push(task);
    batch.cost += size + CHUNK_COST;
  }
  shareOutBuffers(group.vectors, batches);
  // Heavy jobs start first, so that threads end together; the others keep the file's order.
  const heavy = threads > 1 ? (group.size / threads) * HEAVY_SHARE : Infinity;
  const urgency = (job: number): number => (batches[job].cost > heavy ? batches[job].cost : 0);
  const started = new Array<EncodeJobState>(batches.length);
  const order = [...batches.keys()].sort((a, b) => urgency(b) - urgency(a));
  for (const i of order) {
    const batch = batches[i];
    const least = urgency(i) > 0 || !isQuick(batch) ? LEAST_DIVIDED_BYTES : MOST_WHOLE_BYTES;
    const mayDivide = batch.cost >= least;
    // Copying the heaviest chunk for a worker takes longer than dividing it here, unless the codec is slow.
    const staysHere = mayDivide && urgency(i) > 0 && i === order[0] && isQuick(batch) && batch.owned.length === 0;
    started[i] = start(executor, batch, mayDivide, staysHere);
  }
  return started;
}

function start(executor: JobQueue, batch: TaskBatch, mayDivide: boolean, staysHere: boolean): EncodeJobState {
  const { tasks, cost, owned } = batch;
  if (staysHere) executor.expect(cost);
  const input = { tasks, owned, partBytes: mayDivide ? PART_BYTES : undefined };
  // A cost of 0 keeps a job on the calling thread.
  const job = executor.run(encodeJob, input, staysHere || isTooSmallToSend(batch) ? 0 : workOf(tasks, cost));
  const started = watched(
    job.then(({ chunks, partRows }) => {
      encoding.runs = chunks[0].parts?.map((part, i) => startPart(executor, tasks[0], part, partRows[i]));
      return chunks;
    }),
  );
  const encoding: EncodeJobState = Object.assign(started, { cost: cost + tasks.length * CHUNK_OBJECT_BYTES });
  return encoding;
}

/** A page leaves a job to its workers by how long it takes, so there a slow codec counts. */
function workOf(tasks: EncodeTask[], bytes: number): number {
  if (LONG_JOB === Infinity) return bytes;
  return bytes * tasks.reduce((most, { settings }) => Math.max(most, SLOWNESS_IN_PAGE[settings.codec] ?? 1), 1);
}

function watched<Result>(job: Promise<Result>): Started<Result> {
  const done = job.then((result) => {
    started.result = result;
  });
  done.catch(() => {});
  const started: Started<Result> = { done, result: undefined };
  return started;
}

const isQuick = ({ tasks }: TaskBatch): boolean => tasks.every(({ settings }) => QUICK_CODECS.includes(settings.codec));
const isTooSmallToSend = (batch: TaskBatch): boolean =>
  batch.cost < batch.tasks.length * LEAST_SENT_BYTES && isQuick(batch);

function startPart(executor: JobQueue, task: EncodeTask, part: ChunkPart, rows: PartRows): Started<EncodedPages> {
  const cost = part.cuts.reduce((total, cut) => total + cut.plainSize, 0);
  const input = { tasks: [{ ...task, vectors: rows.vectors }], owned: rows.owned, part };
  return watched(executor.run(partJob, input, workOf([task], cost)));
}
