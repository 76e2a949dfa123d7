// Keeps a column's numbers for quartiles and a histogram: all of them up to a limit, and past it a uniform sample.
import { bytesOf, concatBytes } from '../../base/bytes.js';
import { aggregateKernel } from '../../kernel/generated/aggregate.js';
import { alloc, copyIn, heap, heapView, type Pointer, withScratch } from '../../kernel/memory.js';
import { Order } from '../compare/order.js';

export interface Bin<Value = number> {
  from: Value;
  /** Only the last bin holds this value itself. */
  to: Value;
  count: number;
}

const BINS = 10;

export class Distribution {
  private chunks: Float64Array[] = [];
  private length = 0;
  /** One value in this many is kept. */
  private stride = 1;
  /** How many values to pass over before the next one that is kept. */
  private gap = 0;
  private randomState = 1;

  constructor(private readonly limit: number) {}

  get isEstimated(): boolean {
    return this.stride > 1;
  }

  /** Gaps of random length keep a cycle in the data from lining up with the sample. The seed is fixed. */
  private randomBelow(end: number): number {
    this.randomState = (Math.imul(this.randomState, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.randomState / 2 ** 32) * end);
  }

  add(numbers: Float64Array): void {
    const kept = this.stride === 1 ? numbers : this.sampleOf(numbers);
    this.chunks.push(kept);
    this.length += kept.length;
    while (this.length > this.limit) this.halve();
  }

  private sampleOf(numbers: Float64Array): Float64Array {
    const kept: number[] = [];
    let at = this.gap;
    for (; at < numbers.length; at += 1 + this.randomBelow(2 * this.stride - 1)) kept.push(numbers[at]);
    this.gap = at - numbers.length;
    return new Float64Array(kept);
  }

  private halve(): void {
    const all = this.all();
    const half = new Float64Array(all.length >> 1);
    for (let i = 0; i < half.length; i++) half[i] = all[2 * i + this.randomBelow(2)];
    [this.chunks, this.length] = [[half], half.length];
    this.stride *= 2;
  }

  private all(): Float64Array {
    if (this.chunks.length !== 1) this.chunks = [new Float64Array(concatBytes(this.chunks).buffer)];
    return this.chunks[0];
  }

  /** The numbers in kernel memory, with no joined copy outside it. */
  private inScratch(): Pointer {
    const start = alloc(this.length * 8);
    let at = start;
    for (const chunk of this.chunks) {
      heap.set(bytesOf(chunk), at);
      at += chunk.byteLength;
    }
    return start;
  }

  /** There must be a value. */
  quartiles(): [number, number, number] {
    return withScratch(() => {
      const kernel = aggregateKernel();
      const [keys, offsets, found] = [this.inScratch(), copyIn(Int32Array.of(0, this.length)), alloc(8)];
      kernel.numberKeys(Order.float, 8, keys, this.length, keys);
      function quantile(fraction: number): number {
        kernel.findQuantiles(keys, 8, 1, offsets, 1, fraction, found);
        return heapView.getFloat64(found, true);
      }
      return [quantile(0.25), quantile(0.5), quantile(0.75)];
    });
  }

  /**
   * Bins of equal width over the finite values, from `least` to `most` where those are finite too. `total` is the
   * number of values that the sample stands for. Whole numbers get bins of a whole width.
   */
  histogram(least: number, most: number, total: number, isWhole: boolean): Bin[] {
    const finite = Number.isFinite(least) && Number.isFinite(most) ? undefined : this.all().filter(Number.isFinite);
    const length = finite?.length ?? this.length;
    if (length === 0) return [];
    if (finite) [least, most] = [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
    const width = isWhole ? Math.ceil((most - least + 1) / BINS) : most / BINS - least / BINS;
    const bins = width === 0 ? 1 : isWhole ? Math.min(BINS, Math.floor((most - least) / width) + 1) : BINS;
    // The range of doubles may be wider than the greatest of them.
    const start = (bin: number): number => (isWhole ? least + bin * width : 2 * (least / 2 + bin * (width / 2)));
    const edges = Float64Array.from({ length: bins + 1 }, (_, bin) => (bin < bins ? Math.min(start(bin), most) : most));
    const reaching = Array.from(edges, (_, bin): number => (bin === 0 ? length : 0));
    for (const chunk of finite ? [finite] : this.chunks) {
      withScratch(() => {
        const at = copyIn(chunk);
        for (let bin = 1; bin < bins; bin++) reaching[bin] += aggregateKernel().countFrom(at, chunk.length, edges[bin]);
      });
    }
    return Array.from({ length: bins }, (_, bin) => ({
      from: edges[bin],
      to: edges[bin + 1],
      count: Math.round(((reaching[bin] - reaching[bin + 1]) * total) / this.length),
    }));
  }
}
