// The slots that a generator fills: all rows, those that a parent, branch or case keeps, or the elements of a list.

import { generateKernel } from '../../../kernel/generated/generate.js';
import { type BatchArray, batchArray, batchInts, onArrays } from '../cells/arena.js';
import { ascending, countedRows } from '../cells/cells.js';
import { startsOf } from '../cells/combine.js';
import { slotsWhere, takeFloats, takeInts } from '../cells/slots.js';
import { type Batch, type Pass, perBatch } from './batch.js';

export const MAX_REPEAT = 64;

export interface Slots {
  length: number;
  /** Each slot's row, counting from the batch's first. */
  rows: Int32Array;
  /** Each slot's place among those of the enclosing scope. */
  outer: Int32Array;
  /** Numbers that tell the slots of the whole run apart, to key their random draws. */
  ids: Float64Array;
}

/** Of all the scope's slots in the run: how many come before this batch, and how many there are. */
export interface Ranks {
  first: number;
  total: number;
}

export const MAX_REDRAWS = 1000;

/** Some slots of `from`, to be drawn once more. */
export interface Redraw {
  from: Slots;
  slots: Int32Array;
  attempt: number;
}

/** Redrawn slots are not counted. They take their chances in a run so long that all shares are fine. */
const UNCOUNTED: Ranks = { first: 0, total: 2 ** 40 };

export class Scope {
  readonly slots: (batch: Batch) => Slots;
  readonly ranks: (batch: Batch) => Ranks;

  private constructor(
    private readonly passes: Pass[],
    slots: (batch: Batch) => Slots,
    /** Known from the start, or else by adding up each batch's number of slots. */
    ranks: ((batch: Batch) => Ranks) | { countIn(batch: Batch): number },
    /** The slots in the run, where that is known before it starts. */
    readonly total?: number,
    readonly isRedraw = false,
  ) {
    this.slots = perBatch(slots);
    this.ranks = isRedraw ? () => UNCOUNTED : 'countIn' in ranks ? this.tally(ranks.countIn) : ranks;
  }

  static ofRun(count: number, passes: Pass[]): Scope {
    const slots = ({ start, length }: Batch): Slots => {
      const rows = ascending(length);
      return { length, rows, outer: rows, ids: countedRows(rows, start, 0, 1) };
    };
    return new Scope(passes, slots, ({ start }) => ({ first: start, total: count }), count);
  }

  private tally(countIn: (batch: Batch) => number): (batch: Batch) => Ranks {
    const pass: Pass<number, number> = {
      initial: 0,
      carries: true,
      summarize: countIn,
      fold: (count, more) => count + more,
    };
    this.passes.push(pass);
    return (batch) => {
      const { before, whole } = batch.known(pass);
      return { first: before!, total: whole };
    };
  }

  /** The row of the run that a slot is in, counting from 0. */
  rowOf(batch: Batch, slot: number): number {
    return batch.start + this.slots(batch).rows[slot];
  }

  /** The slots whose mark is `wanted`. */
  where(marksOf: (batch: Batch) => BatchArray, wanted: number): Scope {
    const kept = (batch: Batch): Int32Array => slotsWhere(marksOf(batch), wanted);
    const slots = (batch: Batch): Slots => select(this.slots(batch), kept(batch));
    return new Scope(this.passes, slots, { countIn: (batch) => kept(batch).length }, undefined, this.isRedraw);
  }

  /** Slots whose draws differ from one attempt to the next. */
  redrawn(redrawOf: (batch: Batch) => Redraw): Scope {
    const slots = (batch: Batch): Slots => {
      const { from, slots, attempt } = redrawOf(batch);
      const selected = select(from, slots);
      for (let i = 0; i < selected.length; i++) selected.ids[i] = selected.ids[i] * MAX_REDRAWS + attempt;
      return selected;
    };
    return new Scope(this.passes, slots, this.ranks, undefined, true);
  }

  /** So many elements for each slot. `always` is their number, if it never varies. */
  repeated(lengthsOf: (batch: Batch) => Int32Array, always?: number): Scope {
    const slots = (batch: Batch): Slots => expand(this.slots(batch), lengthsOf(batch));
    if (this.isRedraw) return new Scope(this.passes, slots, this.ranks, undefined, true);
    if (always === undefined)
      return new Scope(this.passes, slots, { countIn: (batch) => startsOf(lengthsOf(batch)).at(-1)! });
    const ranks = (batch: Batch): Ranks => {
      const { first, total } = this.ranks(batch);
      return { first: first * always, total: total * always };
    };
    return new Scope(this.passes, slots, ranks, this.total && this.total * always);
  }
}

function select(from: Slots, outer: Int32Array): Slots {
  return { length: outer.length, rows: takeInts(from.rows, outer), outer, ids: takeFloats(from.ids, outer) };
}

function expand(from: Slots, lengths: Int32Array): Slots {
  const starts = startsOf(lengths);
  const length = starts[lengths.length];
  const [lists, ids] = [batchInts(length + 1), batchArray(Float64Array, length)];
  onArrays(generateKernel().expandSlots, starts, lengths.length, from.ids, MAX_REPEAT, lists, ids);
  const outer = lists.subarray(0, length);
  return { length, rows: takeInts(from.rows, outer), outer, ids };
}
