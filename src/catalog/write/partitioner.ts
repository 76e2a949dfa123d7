// Has threads sort rows by the values of their partition keys, and tells where each partition's rows then lie.

import { free } from '#host/memory';
import { InlayError } from '../../base/errors.js';
import { optionName } from '../../base/option-hint.js';
import { noSuchColumn } from '../../base/suggest.js';
import { allSettledInOrder } from '../../exec/concurrent.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import type { Executor } from '../../exec/executor.js';
import type { RowGroupData } from '../../parquet/encode/row-groups.js';
import { printRequired } from '../../schema/print.js';
import { type Field, type StructType, structOf } from '../../schema/types.js';
import { isOwned } from '../../vector/ownership.js';
import { atOuterSlot } from '../../vector/relocate.js';
import { sliceVector } from '../../vector/reshape.js';
import { buffersOf, type Vector } from '../../vector/vector.js';
import { canBeKey } from '../hive/keys.js';
import { type KeyTexts, partitionId } from './existing.js';
import { partitionJob, type SortedRun } from './partition-job.js';

/** Past this, a key is most likely the wrong column. */
const MOST_PARTITIONS = 200_000;
const OPTION = optionName('partitionBy');
/** One job sorts about this many bytes of rows. Each run gives every partition a slice, so few runs are better. */
const RUN_BYTES = 2 ** 23;

/** One partition's share of some rows. */
export class Part {
  numRows = 0;
  private readonly ranges: [run: Vector, start: number, end: number][] = [];

  constructor(private readonly type: StructType) {}

  add(run: Vector, start: number, end: number): void {
    this.ranges.push([run, start, end]);
    this.numRows += end - start;
  }

  /** The stored columns of the rows, in their order. There may be very many parts, so these are made only when needed. */
  slices(): Vector[] {
    return this.ranges.map((range) => sliceVector(this.type, ...range));
  }
}

export interface SortedRows {
  /** By each key's value. The array is the same one whenever the values are. */
  parts: Map<KeyTexts, Part>;
  /** Frees the buffers behind the parts. No slice of them may be used afterwards. */
  free(): void;
}

export class Partitioner {
  /** The columns that the files store. */
  readonly stored: StructType;
  readonly keys: Field[];
  private readonly keyPlaces: number[];
  private readonly storedPlaces: number[];
  private readonly partitions = new Map<string, KeyTexts>();

  constructor(
    private readonly type: StructType,
    keys: readonly string[],
  ) {
    const names = type.fields.map(({ name }) => name);
    this.keyPlaces = keys.map((column) => {
      const place = names.indexOf(column);
      if (place < 0) throw noSuchColumn(column, names);
      const { type: own } = type.fields[place];
      if (column !== '' && canBeKey(own)) return place;
      const what = column === '' ? 'a column without a name' : printRequired(own);
      throw new InlayError('invalid-option', `${OPTION} cannot name it: ${what} makes no folder name`, { column });
    });
    this.keys = this.keyPlaces.map((place) => type.fields[place]);
    this.storedPlaces = [...names.keys()].filter((place) => !this.keyPlaces.includes(place));
    if (this.storedPlaces.length === 0) {
      throw new InlayError('invalid-option', `${OPTION} names every column, which leaves none for the files`);
    }
    this.stored = structOf(this.storedPlaces.map((place) => type.fields[place]));
  }

  /** It takes over the vectors. `holdsCategories` has an entry for each stored column. */
  async sort(executor: Executor, gathered: RowGroupData, holdsCategories: boolean[]): Promise<SortedRows> {
    const { type, keyPlaces, storedPlaces } = this;
    const plan = { type, keyPlaces, storedPlaces, holdsCategories };
    const bytesPerRow = Math.max(1, gathered.size / gathered.numRows);
    const started: Promise<SortedRun>[] = [];
    for (let end = gathered.firstRow; gathered.vectors.length > 0; await yieldToEventLoop()) {
      const start = end;
      const vectors: Vector[] = [];
      while (gathered.vectors.length > 0 && (end - start) * bytesPerRow < RUN_BYTES)
        end += vectors[vectors.push(gathered.vectors.shift()!) - 1].length;
      const owned = vectors.filter(isOwned).flatMap((rows) => [...buffersOf(rows)]);
      const run = executor
        .run(partitionJob, { plan, vectors, owned }, (end - start) * bytesPerRow)
        .catch((error) => Promise.reject(atOuterSlot(error, (slot) => start + slot)));
      run.catch(() => {});
      started.push(run);
    }
    const runs = await allSettledInOrder(started);
    const parts = new Map<KeyTexts, Part>();
    for (const { texts, ends, rows } of runs) {
      for (const [i, own] of texts.entries()) {
        const key = this.interned(own);
        if (!parts.has(key)) parts.set(key, new Part(this.stored));
        parts.get(key)!.add(rows, i > 0 ? ends[i - 1] : 0, ends[i]);
      }
      await yieldToEventLoop();
    }
    return { parts, free: () => free(runs.flatMap(({ owned }) => owned)) };
  }

  private interned(texts: KeyTexts): KeyTexts {
    const id = partitionId(texts);
    if (!this.partitions.has(id) && this.partitions.set(id, texts).size > MOST_PARTITIONS)
      throw new InlayError('limit', `${OPTION} makes over ${MOST_PARTITIONS} partitions; name coarser columns`);
    return this.partitions.get(id)!;
  }
}
