// The part of a partitioned write that threads share: sorting a few megabytes of rows by partition.

import { free } from '#host/memory';
import { withOneDictionary } from '../../compute/sort/dictionaries.js';
import { takeRows } from '../../compute/sort/take.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import type { Job } from '../../exec/job.js';
import { addCopy, finishCopies, startCopies } from '../../parquet/encode/own-copy.js';
import type { StructType } from '../../schema/types.js';
import { spanOf, withoutDictionary } from '../../vector/flatten.js';
import { concatVectors } from '../../vector/reshape.js';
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
  /** The stored columns, with the rows of one partition after another. */
  rows: Vector;
  /** Buffers of those that nothing else holds. */
  owned: ArrayBufferLike[];
}

/** Each partition's chunk reads the whole of its dictionary, which is worth this many bytes for each value. */
const DICTIONARY_BYTES_PER_VALUE = 32;

function withoutLargeDictionaries(vector: Vector, partitions: number): Vector {
  const { dictionary, children, length } = vector;
  if (children.length > 0)
    return makeVector(length, { ...vector, children: children.map((c) => withoutLargeDictionaries(c, partitions)) });
  if (!dictionary || partitions === 1) return vector;
  const [start, end] = spanOf(dictionary);
  const size = end - start + dictionary.offsets!.byteLength;
  return size * partitions > length * DICTIONARY_BYTES_PER_VALUE ? withoutDictionary(vector) : vector;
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
    const children: Vector[] = [];
    for (const [i, place] of plan.storedPlaces.entries()) {
      await yieldToEventLoop();
      const { type } = fields[place];
      const column = concatVectors(type, takeRows(type, chunksAt(place), order));
      children.push(plan.holdsCategories[i] ? column : withoutLargeDictionaries(column, texts.length));
    }
    const rows = makeVector(order.length, { children });
    // The sorted rows may still use a dictionary of the input.
    const used = buffersOf(rows);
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
