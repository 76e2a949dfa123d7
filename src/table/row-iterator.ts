import type { Batch, RowMaker } from './rows.js';

/** Makes rows a step at a time. It is written by hand because a generator cannot be inlined into the caller's loop. */
export class RowIterator<Row> implements IterableIterator<Row> {
  private rows: Row[] = [];
  private taken = 0;
  private batch = 0;
  private start = 0;
  private before = 0;

  constructor(
    private readonly batches: readonly Batch[],
    private readonly maker: RowMaker,
  ) {}

  next(): IteratorResult<Row> {
    const done = this.taken === this.rows.length && !this.fill();
    return { value: done ? undefined : this.rows[this.taken++], done } as IteratorResult<Row>;
  }

  private fill(): boolean {
    for (; this.batch < this.batches.length; this.batch++) {
      const batch = this.batches[this.batch];
      if (this.start < batch.vector.length) {
        this.rows = this.maker.makeStep(batch, this.start, this.before);
        this.taken = 0;
        this.start += this.rows.length;
        return true;
      }
      this.before += this.start;
      this.start = 0;
    }
    return false;
  }

  [Symbol.iterator](): this {
    return this;
  }
}
