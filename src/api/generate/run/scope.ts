// The slots that a generator fills: all rows, those that a parent, branch or case keeps, or the elements of a list.
import { batchFloats, batchInts } from '../cells/arena.js';
import { countedRows, counting } from '../cells/cells.js';
import { takeFloats, takeInts } from '../cells/combine.js';
import { type Batch, type Pass, shared } from './batch.js';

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
    this.slots = shared(slots);
    this.ranks = isRedraw ? () => UNCOUNTED : 'countIn' in ranks ? this.tally(ranks.countIn) : ranks;
  }

  static ofRun(count: number, passes: Pass[]): Scope {
    const slots = ({ start, length }: Batch): Slots => {
      const rows = counting(length);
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

  /** The slots whose mark is `wanted`. */
  where(marksOf: (batch: Batch) => ArrayLike<number>, wanted: number): Scope {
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
    if (always === undefined) return new Scope(this.passes, slots, { countIn: (batch) => sumOf(lengthsOf(batch)) });
    const ranks = (batch: Batch): Ranks => {
      const { first, total } = this.ranks(batch);
      return { first: first * always, total: total * always };
    };
    return new Scope(this.passes, slots, ranks, this.total && this.total * always);
  }
}

export function slotsWhere(marks: ArrayLike<number>, wanted: number): Int32Array {
  const slots = batchInts(marks.length + 1);
  let count = 0;
  for (let i = 0; i < marks.length; i++) {
    slots[count] = i;
    count += +(marks[i] === wanted);
  }
  return slots.subarray(0, count);
}

function select(from: Slots, outer: Int32Array): Slots {
  return { length: outer.length, rows: takeInts(from.rows, outer), outer, ids: takeFloats(from.ids, outer) };
}

function sumOf(lengths: Int32Array): number {
  let sum = 0;
  for (let i = 0; i < lengths.length; i++) sum += lengths[i];
  return sum;
}

/** Marks where each list starts and then sweeps once, since a loop for each list would be mispredicted at its end. */
function expand(from: Slots, lengths: Int32Array): Slots {
  const length = sumOf(lengths);
  const outer = batchInts(length + 1);
  for (let i = 0, at = 0; i < lengths.length; at += lengths[i++]) outer[at] = i;
  const rows = batchInts(length);
  const ids = batchFloats(length);
  for (let at = 0, owner = 0, first = 0; at < length; at++) {
    const isFirst = -+(outer[at] > owner);
    owner += (outer[at] - owner) & isFirst;
    first += (at - first) & isFirst;
    outer[at] = owner;
    rows[at] = from.rows[owner];
    ids[at] = from.ids[owner] * MAX_REPEAT + at - first;
  }
  return { length, rows, outer: outer.subarray(0, length), ids };
}
