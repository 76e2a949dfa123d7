// Counts each value of a column while the values are few. Past that it estimates how many there are, and keeps counting
// only the most frequent ones.
import { aggregateKernel } from '../../kernel/generated/aggregate.js';
import { columnsKernel } from '../../kernel/generated/columns.js';
import { alloc, copyIn, copyOut, type Pointer, withScratch } from '../../kernel/memory.js';
import { VIEW_BYTES } from '../../schema/columns.js';
import type { Type } from '../../schema/types.js';
import { own, release } from '../../vector/ownership.js';
import { takeVector } from '../../vector/reshape.js';
import { viewsOf } from '../../vector/scratch.js';
import { int32sOf, layoutOf, makeVector, type Vector, widthOf } from '../../vector/vector.js';
import { INT64 } from '../aggregate/expression.js';
import { mergePartials, type PartialResult, sizeOfPartial } from '../aggregate/partial.js';
import type { AggregatePlan } from '../aggregate/plan.js';
import { sortedIndices } from '../sort/sort-keys.js';

/** 2^14 registers give a standard error of 0.8%. */
const SKETCH_BITS = 14;
const KEPT_VALUES = 1000;
/** Values that take more than this on average reach the limit sooner. */
const VALUE_BYTES = 256;
const MOST_WAITING = 256;

function viewsOfValues(type: Type, vector: Vector): Pointer {
  if (layoutOf(type) === 'binary') return viewsOf(vector);
  const views = alloc(vector.length * VIEW_BYTES);
  aggregateKernel().viewsOfFixed(copyIn(vector.values), widthOf(type), vector.length, views);
  return views;
}

/** The formulas of Flajolet, Fusy, Gandouet and Meunier, "HyperLogLog" (2007). */
function estimateOf(registers: Uint8Array): number {
  const { length } = registers;
  const [harmonic, unused] = withScratch(() => {
    const at = copyIn(registers);
    return [aggregateKernel().harmonicSum(at, length), length - columnsKernel().countFlags(at, length, 1)];
  });
  const estimate = ((0.7213 / (1 + 1.079 / length)) * length * length) / harmonic;
  return Math.round(estimate <= 2.5 * length && unused > 0 ? length * Math.log(length / unused) : estimate);
}

export class Frequencies {
  private partials: PartialResult[] = [];
  private count = 0;
  private bytes = 0;
  /** Absent while the counts are exact. */
  private sketch: Uint8Array | undefined;

  /** The plan groups by the column and counts rows. Up to `limit` distinct values are counted exactly. */
  constructor(
    private readonly plan: AggregatePlan,
    private readonly limit: number,
  ) {}

  get isEstimated(): boolean {
    return this.sketch !== undefined;
  }

  add(given: PartialResult): void {
    const partial = this.sketch ? this.sketched(given) : given;
    this.partials.push(partial);
    this.count += partial.count;
    this.bytes += sizeOfPartial(partial);
    // Waiting for as many as are merged already keeps the merging linear.
    const isDue = this.exceeds(2) || (this.exceeds(1) && this.count >= 2 * this.partials[0].count);
    if (!isDue && this.partials.length < MOST_WAITING) return;
    this.merged();
    if (this.exceeds(1)) this.hold(this.sketched(this.partials[0]));
  }

  /** Null is a value here, beside those of the limit. */
  private exceeds(factor: number): boolean {
    return this.count - 1 > factor * this.limit || this.bytes > factor * this.limit * VALUE_BYTES;
  }

  private hold(partial: PartialResult): void {
    [this.partials, this.count, this.bytes] = [[partial], partial.count, sizeOfPartial(partial)];
  }

  merged(): PartialResult {
    this.hold(mergePartials(this.plan, this.partials));
    return this.partials[0];
  }

  /** Adds the values to the sketch, and gives the most frequent of them, if they come more than once. It frees the rest. */
  private sketched({ count, keys: [values], states: [counts] }: PartialResult): PartialResult {
    const [{ type }] = this.plan.keys;
    this.sketch = withScratch(() => {
      const registers = copyIn(this.sketch ?? new Uint8Array(2 ** SKETCH_BITS));
      aggregateKernel().addToSketch(viewsOfValues(type, values), count, registers, SKETCH_BITS);
      return copyOut(registers, 2 ** SKETCH_BITS);
    });
    const repeated = withScratch(() => {
      const [flags, groups] = [alloc(count), alloc(count * 4)];
      aggregateKernel().flagCounts(copyIn(counts.values), count, 2, flags);
      return int32sOf(copyOut(groups, columnsKernel().flagPositions(flags, count, 1, groups) * 4));
    });
    const key = { type: INT64, chunks: [takeVector(INT64, counts, repeated)], descending: true, nullsFirst: false };
    const most = Math.min(KEPT_VALUES, this.limit >> 1);
    const kept = repeated.length <= most ? repeated : sortedIndices([key], most).map((place) => repeated[place]);
    const keptCounts = makeVector(kept.length, {
      values: new Uint8Array(takeVector(INT64, counts, kept).values.buffer),
    });
    const keptValues = takeVector(type, values, kept);
    release(own(makeVector(0, { children: [values, counts] })));
    return { count: kept.length, keys: [keptValues], states: [keptCounts] };
  }

  /** Without null. `merged` is what that method gave. */
  distinct(merged: PartialResult): number {
    return this.sketch ? estimateOf(this.sketch) : merged.count - merged.keys[0].nullCount;
  }
}
