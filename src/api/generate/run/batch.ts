// A run of rows being made, and what it is told about the rest of the run.

/**
 * Something that no batch can know alone, such as a total. A sweep over the run learns it beforehand: `summarize` runs
 * on any thread, and `fold` takes the summaries in order. The result must not depend on where the batches are cut.
 */
export interface Pass<State = unknown, Summary = unknown> {
  readonly initial: State;
  /** Whether batches need the state that the rows before them left. */
  readonly carries: boolean;
  summarize(batch: Batch, opening: State): Summary;
  fold(state: State, summary: Summary): State;
  /** The state to open another sweep with, if this one did not settle the matter. */
  again?(state: State): State | undefined;
}

/** The state that the rows before a batch left, if the pass `carries` it, and the state after all rows. */
export interface PassResult<State = unknown> {
  before?: State;
  whole: State;
}

export class Batch {
  private readonly made = new Map<unknown, unknown>();

  constructor(
    /** The first row, counting from 0. */
    readonly start: number,
    readonly length: number,
    /**
     * Every producer asks for all that it could need, even for a batch of no rows. Such a batch therefore shows which
     * passes an output depends on.
     */
    readonly known: <State, Summary>(pass: Pass<State, Summary>) => PassResult<State>,
  ) {}

  once<Result>(make: (batch: Batch) => Result): Result {
    if (!this.made.has(make)) this.made.set(make, make(this));
    return this.made.get(make) as Result;
  }
}

/** Makes its result once for each batch. */
export function perBatch<Result>(make: (batch: Batch) => Result): (batch: Batch) => Result {
  return (batch) => batch.once(make);
}
