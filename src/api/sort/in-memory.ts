// Puts the rows that a sort holds in order, a column at a time and mostly in the buffers that they came in.

import { free } from '#host/memory';
import { indicesUnlessInOrder, rowsIn, type SortColumn } from '../../compute/sort/sort-keys.js';
import { originsOf, takeRows } from '../../compute/sort/take.js';
import { allSettledInOrder } from '../../exec/concurrent.js';
import { type Executor, LONG_JOB } from '../../exec/executor.js';
import type { Job } from '../../exec/job.js';
import { addCopy, finishCopies, startCopies } from '../../parquet/encode/own-copy.js';
import type { StructType, Type } from '../../schema/types.js';
import type { Batch } from '../../vector/batch.js';
import { isOwned, keep } from '../../vector/ownership.js';
import { sizeOfVector } from '../../vector/packed.js';
import { sliceVector } from '../../vector/reshape.js';
import { buffersOf, makeVector, slotAt, startsOf, type Vector } from '../../vector/vector.js';

/** Shorter batches are joined, since each would cost the caller some work of its own. */
const LEAST_BATCH_ROWS = 2 ** 13;
/** A worker takes a column that has this many times the bytes that must be copied for it. */
const WORTH_SENDING = 1.5;

export function buffersOfAll(vectors: readonly Vector[]): Set<ArrayBufferLike> {
  const buffers = new Set<ArrayBufferLike>();
  for (const vector of vectors) buffersOf(vector, buffers);
  return buffers;
}

interface OrderInput {
  keys: SortColumn[];
  limit: number;
  copies?: ArrayBufferLike;
}

export const orderJob: Job<OrderInput, Int32Array | undefined> = {
  name: 'order',
  run: async ({ keys, limit }) => indicesUnlessInOrder(keys, limit),
  forWorker({ keys, limit }) {
    const copies = startCopies({ moved: [] });
    const copied = keys.map((key) => ({ ...key, chunks: key.chunks.map((chunk) => addCopy(copies, key.type, chunk)) }));
    return { keys: copied, limit, copies: finishCopies(copies) };
  },
  givenBuffers: ({ copies }) => [copies!],
  resultBuffers: (indices) => (indices ? [indices.buffer] : []),
};

/** What a row costs to sort, apart from its keys. */
const ROW_COST = 24;

/** The first `limit` rows by their positions, or undefined if all are in order. Only a page leaves this to a worker. */
export function findOrder(keys: SortColumn[], limit: number, executor: Executor): Promise<Int32Array | undefined> {
  const chunks = keys.flatMap((key) => key.chunks);
  const cost = chunks.reduce((total, chunk) => total + sizeOfVector(chunk), rowsIn(keys[0].chunks) * ROW_COST);
  return executor.run(orderJob, { keys, limit }, cost >= LONG_JOB ? cost : 0);
}

export interface TakeInput {
  type: Type;
  chunks: Vector[];
  indices: Int32Array;
  /** Buffers of the chunks that nothing but this job holds. */
  owned: ArrayBufferLike[];
  /** Whether the result may be cut as the chunks are, and so lie in their buffers. */
  keepsCuts: boolean;
}

export const takeJob: Job<TakeInput, Vector[]> = {
  name: 'take',
  async run({ type, chunks, indices, owned, keepsCuts }) {
    const taken = takeRows(type, chunks, indices, keepsCuts ? new Set(owned) : undefined);
    const used = buffersOfAll(taken);
    free(owned.filter((buffer) => !used.has(buffer)));
    return taken;
  },
  forWorker(input) {
    const copies = startCopies({ moved: input.owned });
    const chunks = input.chunks.map((chunk) => addCopy(copies, input.type, chunk));
    // Cloning the indices would copy them twice, and leave both copies to the garbage collector.
    const indices = input.indices.slice();
    return { ...input, chunks, indices, owned: [...input.owned, finishCopies(copies), indices.buffer] };
  },
  givenBuffers: ({ owned }) => owned,
  resultBuffers: buffersOfAll,
};

/** For each column, the buffers of owned batches that no other chunk has a part in. */
function ownedBuffers(type: StructType, batches: readonly Batch[]): ArrayBufferLike[][] {
  const users = new Map<ArrayBufferLike, number | undefined>();
  for (const { vector } of batches) {
    for (const [column, chunk] of vector.children.entries())
      for (const buffer of buffersOf(chunk))
        users.set(buffer, users.has(buffer) || !isOwned(vector) ? undefined : column);
  }
  const owned = type.fields.map((): ArrayBufferLike[] => []);
  for (const [buffer, column] of users) if (column !== undefined) owned[column].push(buffer);
  return owned;
}

/** Cuts the columns wherever a vector of one of them ends. */
function rowsOfColumns(type: StructType, columns: readonly Vector[][]): Vector[] {
  const starts = columns.map(startsOf);
  const cuts = [...new Set(starts.flat())].sort((a, b) => a - b);
  return cuts.slice(1).map((end, i) => {
    const children = columns.map((vectors, column) => {
      const place = slotAt(starts[column], cuts[i]);
      const before = starts[column][place];
      return sliceVector(type.fields[column].type, vectors[place], cuts[i] - before, end - before);
    });
    return makeVector(end - cuts[i], { children });
  });
}

/** The rows at `indices`, where none comes twice. It uses up the batches that are owned. */
export async function reorder(
  type: StructType,
  batches: readonly Batch[],
  indices: Int32Array,
  executor: Executor,
): Promise<Batch[]> {
  const owned = ownedBuffers(type, batches);
  const keepsCuts = indices.length >= batches.length * LEAST_BATCH_ROWS;
  for (const { vector } of batches) keep(vector);
  const chunks = type.fields.map((_, i) => batches.map(({ vector }) => vector.children[i]));
  const sizes = chunks.map((column) => column.reduce((total, chunk) => total + sizeOfVector(chunk), 0));
  const taken = new Array<Promise<Vector[]>>(sizes.length);
  // The largest go first, so that the threads end together.
  for (const i of [...sizes.keys()].sort((a, b) => sizes[b] - sizes[a])) {
    const size = sizes[i];
    const copied = size - owned[i].reduce((total, { byteLength }) => total + byteLength, 0) + indices.byteLength;
    const input = { type: type.fields[i].type, chunks: chunks[i], indices, owned: owned[i], keepsCuts };
    taken[i] = executor.run(takeJob, input, size > WORTH_SENDING * copied || size >= LONG_JOB ? size : 0);
  }
  const columns = await allSettledInOrder(taken);
  let start = 0;
  return rowsOfColumns(type, columns).map((vector) => ({
    ...originsOf(batches, indices.subarray(start, (start += vector.length))),
    vector,
  }));
}
