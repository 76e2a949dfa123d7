// Streams row objects. It is written by hand because a generator costs several promises a row.

import { throwIfAborted } from '../base/errors.js';
import { keepEmptySpecimen } from '../base/v8-tuning.js';
import { yieldToEventLoop } from '../exec/event-loop.js';
import { LONGEST_ARRAY } from '../values/memory-guard.js';
import type { RowMaker } from '../values/rows.js';
import type { Batch } from '../vector/batch.js';
import { release } from '../vector/ownership.js';

export class RowStream<Row> implements AsyncIterableIterator<Row> {
  /** @internal A bundler renames the class. */
  static readonly name: string = 'RowStream';
  private rows: Row[] = [];
  private taken = 0;
  private isDone = false;
  private filling: Promise<void> | undefined;

  constructor(private readonly steps: AsyncGenerator<Row[]>) {}

  next(): Promise<IteratorResult<Row, undefined>> {
    if (this.taken < this.rows.length) return Promise.resolve({ value: this.rows[this.taken++], done: false });
    if (this.isDone) return Promise.resolve({ value: undefined, done: true });
    this.filling ??= this.fill();
    return this.filling.then(() => this.next());
  }

  private async fill(): Promise<void> {
    try {
      const { value, done } = await this.steps.next();
      this.isDone ||= done === true;
      this.rows = this.isDone ? [] : value;
      this.taken = 0;
    } finally {
      this.filling = undefined;
    }
  }

  async return(): Promise<IteratorResult<Row, undefined>> {
    this.isDone = true;
    this.rows = [];
    await this.steps.return(undefined);
    return { value: undefined, done: true };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}

export function streamRows<Row>(
  batches: AsyncIterable<Batch>,
  createMaker: () => RowMaker,
  signal: AbortSignal | undefined,
): RowStream<Row> {
  const steps = rowSteps<Row>(batches, createMaker, signal);
  keepEmptySpecimen(RowStream, steps);
  return new RowStream(steps);
}

async function* rowSteps<Row>(
  batches: AsyncIterable<Batch>,
  createMaker: () => RowMaker,
  signal: AbortSignal | undefined,
): AsyncGenerator<Row[]> {
  let maker: RowMaker | undefined;
  for await (const batch of batches) {
    maker ??= createMaker();
    for (let start = 0; start < batch.vector.length; start += maker.step) {
      await yieldToEventLoop();
      throwIfAborted(signal);
      yield maker.makeStep(batch, start);
    }
    release(batch.vector);
  }
}

/** V8 holds a longer new array as a hash table. */
const LONGEST_FAST_ARRAY = 2 ** 25;

/** All the rows, in one array. `expected` is their number, or 0. */
export async function collectRows<Row>(
  batches: AsyncIterable<Batch>,
  createMaker: () => RowMaker,
  signal: AbortSignal | undefined,
  expected: number,
): Promise<Row[]> {
  const rows: Row[] = [];
  let capacity = 0;
  let before = 0;
  let maker: RowMaker | undefined;
  for await (const batch of batches) {
    maker ??= createMaker();
    const { length } = batch.vector;
    // An array that grows is copied, so for a moment there are two.
    if (before + length > capacity) {
      capacity = Math.max(before + length, capacity * 1.5 + 16, Math.min(expected, LONGEST_FAST_ARRAY));
      maker.heap.reserve(capacity > LONGEST_ARRAY ? Infinity : capacity * 8);
    }
    rows.length = Math.max(before + length, Math.min(expected, capacity));
    for (let start = 0; start < length; start += maker.step) {
      if (start > 0) await yieldToEventLoop();
      throwIfAborted(signal);
      maker.make(batch, start, Math.min(start + maker.step, length), rows, before + start);
    }
    before += length;
  }
  rows.length = before;
  return rows;
}
