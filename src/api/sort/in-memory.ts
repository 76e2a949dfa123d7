// Puts the rows that a sort holds in order, a column at a time and mostly in the memory that they came in.

import { free } from '#host/memory';
import { permuteRows } from '../../compute/sort/permute.js';
import { indicesOfPlaces, placesUnlessInOrder, rowsIn, type SortColumn } from '../../compute/sort/sort-keys.js';
import { originsOf, takeRows } from '../../compute/sort/take.js';
import { allSettledInOrder } from '../../exec/concurrent.js';
import { type Executor, LONG_JOB } from '../../exec/executor.js';
import type { Job } from '../../exec/job.js';
import { addCopy, finishCopies, ownCopy, startCopies } from '../../parquet/encode/own-copy.js';
import { BYTES, type StructType, type Type } from '../../schema/types.js';
import type { Batch } from '../../vector/batch.js';
import { isOwned, keep, own } from '../../vector/ownership.js';
import { sizeOfVector } from '../../vector/packed.js';
import { sliceVector } from '../../vector/reshape.js';
import { buffersOf, makeVector, slotAt, startsOf, type Vector } from '../../vector/vector.js';

/** A worker takes a column that has this many times the bytes that must be copied for it. */
const WORTH_SENDING = 1.5;
/** A batch gets a copy of a dictionary that has no more bytes than this for each of its rows. */
const COPIED_DICTIONARY_BYTES = 2;

export function buffersOfAll(vectors: readonly Vector[]): Set<ArrayBufferLike> {
  const buffers = new Set<ArrayBufferLike>();
  for (const vector of vectors) buffersOf(vector, buffers);
  return buffers;
}

interface OrderInput {
  keys: SortColumn[];
  copies?: ArrayBufferLike;
}

export const orderJob: Job<OrderInput, Int32Array | undefined> = {
  name: 'order',
  run: async ({ keys }) => placesUnlessInOrder(keys),
  forWorker({ keys }) {
    const copies = startCopies({ moved: [] });
    const copied = keys.map((key) => ({ ...key, chunks: key.chunks.map((chunk) => addCopy(copies, key.type, chunk)) }));
    return { keys: copied, copies: finishCopies(copies) };
  },
  givenBuffers: ({ copies }) => [copies!],
  resultBuffers: (places) => (places ? [places.buffer] : []),
};

/** What a row costs to sort, apart from its keys. */
const ROW_COST = 24;

/** The place of each row in order, or undefined if all are in order. Only a page leaves this to a worker. */
export function findOrder(keys: SortColumn[], executor: Executor): Promise<Int32Array | undefined> {
  const chunks = keys.flatMap((key) => key.chunks);
  const cost = chunks.reduce((total, chunk) => total + sizeOfVector(chunk), rowsIn(keys[0].chunks) * ROW_COST);
  return executor.run(orderJob, { keys }, cost >= LONG_JOB ? cost : 0);
}

export interface TakeInput {
  type: Type;
  chunks: Vector[];
  places: Int32Array;
  /** Buffers of the chunks that nothing but this job holds. */
  owned: ArrayBufferLike[];
}

export const takeJob: Job<TakeInput, Vector[]> = {
  name: 'take',
  async run({ type, chunks, places, owned }) {
    function freeAllBut(kept: Vector[]): Vector[] {
      const used = buffersOfAll(kept);
      free(owned.filter((buffer) => !used.has(buffer)));
      return kept;
    }
    return (
      permuteRows(type, chunks, places, (dictionary) => freeAllBut(dictionary ? [dictionary] : [])) ??
      freeAllBut(takeRows(type, chunks, indicesOfPlaces(places)))
    );
  },
  forWorker(input) {
    const copies = startCopies({ moved: input.owned });
    const chunks = input.chunks.map((chunk) => addCopy(copies, input.type, chunk));
    // Cloning the places would copy them twice, and leave both copies to the garbage collector.
    const places = input.places.slice();
    return { ...input, chunks, places, owned: [...input.owned, finishCopies(copies), places.buffer] };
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

/** A small dictionary is copied, so that the vector can be freed on its own. */
function withOwnDictionary(vector: Vector): Vector {
  const { dictionary, length } = vector;
  if (!dictionary || sizeOfVector(dictionary) > length * COPIED_DICTIONARY_BYTES) return vector;
  return makeVector(length, { ...vector, dictionary: ownCopy(BYTES, dictionary) });
}

/** Marks the vectors that share no buffer with each other, nor with those of `others`. */
function ownUnshared(vectors: readonly Vector[], others: ReadonlySet<ArrayBufferLike>): void {
  const users = new Map<ArrayBufferLike, number>();
  for (const vector of vectors) for (const buffer of buffersOf(vector)) users.set(buffer, (users.get(buffer) ?? 0) + 1);
  for (const vector of vectors)
    if ([...buffersOf(vector)].every((buffer) => users.get(buffer) === 1 && !others.has(buffer))) own(vector);
}

/** Gives the row that each slot from `start` came from. Only a message asks, so the places are inverted on first use. */
function indexers(places: Int32Array): (start: number) => (slot: number) => number {
  let indices: Int32Array | undefined;
  return (start) => (slot) => (indices ??= indicesOfPlaces(places))[start + slot];
}

/** The rows at their `places`. It uses up the batches that are owned, and those that it gives mostly are. */
export async function reorder(
  type: StructType,
  batches: readonly Batch[],
  places: Int32Array,
  executor: Executor,
): Promise<Batch[]> {
  const owned = ownedBuffers(type, batches);
  const given = buffersOfAll(batches.map(({ vector }) => vector));
  for (const { vector } of batches) keep(vector);
  const chunks = type.fields.map((_, i) => batches.map(({ vector }) => vector.children[i]));
  const sizes = chunks.map((column) => column.reduce((total, chunk) => total + sizeOfVector(chunk), 0));
  const taken = new Array<Promise<Vector[]>>(sizes.length);
  // The largest go first, so that the threads end together.
  for (const i of [...sizes.keys()].sort((a, b) => sizes[b] - sizes[a])) {
    const size = sizes[i];
    const copied = size - owned[i].reduce((total, { byteLength }) => total + byteLength, 0) + places.byteLength;
    const input = { type: type.fields[i].type, chunks: chunks[i], places, owned: owned[i] };
    taken[i] = executor.run(takeJob, input, size > WORTH_SENDING * copied || size >= LONG_JOB ? size : 0);
  }
  const columns = (await allSettledInOrder(taken)).map((vectors) => vectors.map(withOwnDictionary));
  const vectors = rowsOfColumns(type, columns);
  ownUnshared(vectors, given);
  const [starts, indexerFrom] = [startsOf(vectors), indexers(places)];
  return vectors.map((vector, i) => ({ ...originsOf(batches, indexerFrom(starts[i])), vector }));
}
