import type { Batch, RowMaker } from './rows.js';

function* stepsOf<Row>(batches: readonly Batch[], maker: RowMaker): Generator<Row[], undefined> {
  let before = 0;
  for (const batch of batches) {
    for (let start = 0; start < batch.vector.length; start += maker.step) yield maker.makeStep(batch, start, before);
    before += batch.vector.length;
  }
}

/** A generator is never inlined. So this hands out the rows within the caller's loop, and one makes them apart from it. */
export class RowIterator<Row> implements IterableIterator<Row> {
  private rows: Row[] = [];
  private taken = 0;
  private count = 0;
  private readonly steps: Generator<Row[], undefined>;

  constructor(batches: readonly Batch[], maker: RowMaker) {
    this.steps = stepsOf(batches, maker);
  }

  next(): IteratorResult<Row> {
    if (this.taken === this.count) {
      this.rows = this.steps.next().value ?? [];
      this.count = this.rows.length;
      this.taken = 0;
    }
    const done = this.taken === this.count;
    return { value: done ? undefined : this.rows[this.taken++], done } as IteratorResult<Row>;
  }

  [Symbol.iterator](): this {
    return this;
  }
}
