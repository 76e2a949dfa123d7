// The part of a partitioned write that threads share: sorting a few megabytes of rows by partition.

import { free } from '#host/memory';
import { withOneDictionary } from '../../compute/sort/dictionaries.js';
import { takeRows } from '../../compute/sort/take.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import type { Job } from '../../exec/job.js';
import { addCopy, finishCopies, startCopies } from '../../parquet/encode/own-copy.js';
import type { StructType, Type } from '../../schema/types.js';
import { spanOf, withoutDictionary } from '../../vector/flatten.js';
import { concatVectors, sliceVector } from '../../vector/reshape.js';
import { buffersOf, makeVector, startsOf, type Vector } from '../../vector/vector.js';
import { groupByKeys, type KeyGroups } from './key-groups.js';

export interface PartitionPlan {
  type: StructType;
  /** The places among the type's fields of the keys, and of the columns that the files store. */
  keyPlaces: number[];
  storedPlaces: number[];
  /** For each stored column, whether the files must list its dictionary's entries even where no row has them. */
  holdsCategories: boolean[];
}

export interface PartitionInput {
  plan: PartitionPlan;
  vectors: Vector[];
  /** Buffers of the vectors that nothing but this job holds. */
  owned: ArrayBufferLike[];
}

export interface SortedRun extends Omit<KeyGroups, 'order'> {
  /** The stored columns, with the rows of one partition after another. They may be cut in the middle of one. */
  rows: Vector[];
  /** Buffers of those that nothing else holds. */
  owned: ArrayBufferLike[];
}

/** Each partition's chunk reads the whole of its dictionary, which is worth this many bytes for each value. */
const DICTIONARY_BYTES_PER_VALUE = 32;

function withoutLargeDictionaries(vector: Vector, partitions: number): Vector {
  const { dictionary, children, length } = vector;
  if (children.length > 0)
    return makeVector(length, { ...vector, children: children.map((c) => withoutLargeDictionaries(c, partitions)) });
  if (!dictionary) return vector;
  const [start, end] = spanOf(dictionary);
  const size = end - start + dictionary.offsets!.byteLength;
  return size * partitions > length * DICTIONARY_BYTES_PER_VALUE ? withoutDictionary(vector) : vector;
}

/** Shorter vectors are joined, since each would cut a partition in two. */
const LEAST_REUSED_ROWS = 2 ** 13;

/** The owned buffers that only one column of one vector uses. Its sorted values can so overwrite them. */
function unsharedAmong(owned: readonly ArrayBufferLike[], vectors: readonly Vector[]): Set<ArrayBufferLike> {
  const [unshared, seen] = [new Set(owned), new Set<ArrayBufferLike>()];
  for (const chunk of vectors.flatMap(({ children }) => children))
    for (const buffer of buffersOf(chunk)) seen.has(buffer) ? unshared.delete(buffer) : seen.add(buffer);
  return unshared;
}

/** The same slots, in a vector from each of the `cuts` to the next. */
function cutAt(cuts: number[], type: Type, chunks: Vector[]): Vector[] {
  if (String(startsOf(chunks)) === String(cuts)) return chunks;
  const whole = concatVectors(type, chunks);
  return cuts.slice(1).map((end, i) => sliceVector(type, whole, cuts[i], end));
}

export const partitionJob: Job<PartitionInput, SortedRun> = {
  name: 'partition',
  async run({ plan, vectors, owned }) {
    const { fields } = plan.type;
    const chunksAt = (place: number): Vector[] => vectors.map(({ children }) => children[place]);
    const keyColumns = plan.keyPlaces.map((place) =>
      concatVectors(fields[place].type, withOneDictionary(chunksAt(place)) ?? chunksAt(place)),
    );
    const keys = plan.keyPlaces.map((place) => fields[place]);
    const { texts, order, ends } = groupByKeys(keys, keyColumns, startsOf(vectors).at(-1)!);
    const spare = order.length >= vectors.length * LEAST_REUSED_ROWS ? unsharedAmong(owned, vectors) : undefined;
    const cuts = spare ? startsOf(vectors) : [0, order.length];
    const columns: Vector[][] = [];
    for (const [i, place] of plan.storedPlaces.entries()) {
      await yieldToEventLoop();
      const { type } = fields[place];
      const chunks = cutAt(cuts, type, takeRows(type, chunksAt(place), order, spare));
      const lean = (chunk: Vector): Vector =>
        withoutLargeDictionaries(chunk, (texts.length * chunk.length) / order.length);
      columns.push(plan.holdsCategories[i] || texts.length === 1 ? chunks : chunks.map(lean));
    }
    const rows = columns[0].map(({ length }, i) =>
      makeVector(length, { children: columns.map((chunks) => chunks[i]) }),
    );
    // The sorted rows may still use a dictionary of the input.
    const used = new Set(rows.flatMap((vector) => [...buffersOf(vector)]));
    const borrowed = new Set(vectors.flatMap((vector) => [...buffersOf(vector)]));
    for (const buffer of owned) borrowed.delete(buffer);
    free(owned.filter((buffer) => !used.has(buffer)));
    return { texts, ends, rows, owned: [...used].filter((buffer) => !borrowed.has(buffer)) };
  },
  forWorker({ plan, vectors, owned }) {
    const copies = startCopies({ moved: owned });
    const sent = vectors.map((vector) => addCopy(copies, plan.type, vector));
    return { plan, vectors: sent, owned: [...owned, finishCopies(copies)] };
  },
  givenBuffers: ({ owned }) => owned,
  resultBuffers: ({ owned }) => owned,
};
